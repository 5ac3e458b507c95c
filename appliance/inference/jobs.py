"""What core asks of the models, and the answers."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from models.audio import Audio
from models.llm import Question
from models.stt import Transcribe as Transcribe
from models.talker import Talk

PULSE = 0.2  # seconds


class Priority(IntEnum):
    COMMITTED = 0  # a caller is waiting in silence
    SPECULATIVE = 1
    AHEAD = 2  # a later clause, with audio still to play before it
    BACKGROUND = 3


@dataclass(frozen=True)
class Score:
    audio: Audio


@dataclass(frozen=True)
class Synthesise:
    text: str
    pace: float = 1.0
    language: str = field(kw_only=True)


Work = Transcribe | Score | Question | Synthesise | Talk


@dataclass
class Job:
    id: int
    call: str
    priority: Priority
    work: Any  # the kind of Work that its worker takes
    aborted: bool = False

    def promote(self, call: str) -> None:
        if self.call == call and self.priority is Priority.SPECULATIVE:
            self.priority = Priority.COMMITTED


@dataclass(frozen=True)
class Abort:
    id: int


@dataclass(frozen=True)
class Promote:
    """The call's turn is committed, so its speculative jobs are now being waited for."""

    call: str


@dataclass(frozen=True)
class Pulse:
    """Sent for as long as every worker is idle or making progress."""

    pid: int


@dataclass(frozen=True)
class Result:
    id: int
    value: object
    failure: str | None = None  # the kind of error alone: its message could quote the caller
    last: bool = True  # a job that streams ends with a result of no value
