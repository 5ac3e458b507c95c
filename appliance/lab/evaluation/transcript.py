"""What a call leaves behind."""

from dataclasses import dataclass, field
from typing import Literal

from appliance.lab.evaluation.case import Visit
from appliance.lab.observer import Span

Act = Literal["open", "answer", "approve", "refuse", "change", "clarify", "mid_call"]


@dataclass(frozen=True)
class Turn:
    who: Literal["caller", "agent"]
    text: str
    start: float = 0.0  # seconds into the call
    end: float = 0.0
    act: Act | None = None  # the caller's
    heard_as: str = ""  # by the other side's recogniser


@dataclass
class Call:
    turns: list[Turn] = field(default_factory=list)
    diary: frozenset[Visit] = frozenset()  # afterwards
    transfer: str | None = None  # a directory id
    limit: str | None = None  # the one that stopped it
    caller_fault: str | None = None
    gave_up: str | None = None  # why the caller hung up on an agent that was getting nowhere

    # For the report. The checker reads none of these.
    sounds: list[Span] = field(default_factory=list)  # when the agent was audible
    refusals: list[tuple[str, str]] = field(default_factory=list)
    first_audio: float | None = None
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    tokens_read: int = 0
    tokens_written: int = 0

    def note(self, event: dict[str, str | int]) -> None:
        """Takes an event of the call's record."""
        if event["event"] == "LlmWrote":
            self.tokens_read += int(event["read"])
            self.tokens_written += int(event["written"])
        elif event["event"] == "LlmRefused" and event["kind"] == "limit":
            self.limit = str(event["what"])
        elif event["event"] == "LlmRefused":
            self.refusals.append((str(event["kind"]), str(event["what"])))
