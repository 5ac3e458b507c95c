"""Plays one reply at a time, and owns its position. The reflex pauses it; only core undoes that."""

from bisect import bisect_right
from dataclasses import dataclass, field

import numpy as np

from appliance.events import Event, ReplyFinished, ReplyPaused, ReplyStarted
from appliance.media.hold import HoldSound
from appliance.media.messages import Clause
from models.audio import TELEPHONE_RATE, Samples, from_pcm

FRAME = TELEPHONE_RATE // 50
SILENCE: Samples = np.zeros(FRAME, np.float32)
FADE: Samples = np.linspace(1, 0, 24, dtype=np.float32)  # 3 ms, enough not to click
RELEASE: Samples = np.linspace(1, 0, FRAME, dtype=np.float32)
BLINK = 0.2  # seconds; after a pause this brief, saying the word again would sound like a stutter
PHRASE_RESTART = TELEPHONE_RATE * 4 // 5  # this early in a clause, go back to its start


@dataclass
class _Reply:
    id: int
    clauses: list[Clause] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    pcm: bytearray = field(default_factory=bytearray)
    position: int = 0
    paused_at: float | None = None
    pause_reported: bool = False
    rewound_to: int = -1
    filled: bool = False

    @property
    def waiting(self) -> bool:
        return self.filled and 2 * self.position >= len(self.pcm)

    def clause_here(self) -> tuple[Clause, int]:
        index = bisect_right(self.starts, self.position) - 1
        return self.clauses[index], self.starts[index]


class Playout:
    def __init__(self) -> None:
        self.reply_id = 0
        self.played = 0
        self._reply: _Reply | None = None
        self._cleared_onset = 0
        self._hold = HoldSound(FRAME)

    @property
    def playing(self) -> bool:
        return self._reply is not None and self._reply.paused_at is None

    def add(self, reply_id: int, onset: int, clause: Clause) -> None:
        if reply := self._current(reply_id, onset):
            reply.clauses.append(clause)
            reply.starts.append(len(reply.pcm) // 2)
            reply.pcm += clause.pcm
            reply.filled = False

    def fill(self, reply_id: int, onset: int, name: str, pcm: bytes) -> None:
        if reply := self._current(reply_id, onset):
            self._hold.choose(name, pcm)
            reply.filled = True

    def _current(self, reply_id: int, onset: int) -> _Reply | None:
        """None for a late part of a dropped reply."""
        if reply_id > self.reply_id:
            self.reply_id, self.played, self._reply = reply_id, 0, _Reply(reply_id)
        if not (self._reply and self._reply.id == reply_id):
            return None
        self._cleared_onset = max(self._cleared_onset, onset)
        return self._reply

    def clear(self, onset: int) -> None:
        """Core has judged all speech up to this onset to be no reason to stay silent."""
        self._cleared_onset = max(self._cleared_onset, onset)
        if self._reply:  # if a later onset keeps us paused, core must hear of it afresh
            self._reply.pause_reported = False

    def forget(self, reply_id: int) -> None:
        if reply_id >= self.reply_id:
            self._reply = None
        if reply_id > self.reply_id:
            self.reply_id, self.played = reply_id, 0

    def next_frame(self, at: float, stopping_onset: int, events: list[Event]) -> Samples:
        reply, stopped = self._reply, stopping_onset > self._cleared_onset
        if reply and reply.waiting and not stopped:
            reply.paused_at = None
            return self._hold.next_frame(at, events)
        if self._hold.sounding:
            # Its last frame. Speech starts with the next, so the two are never heard together.
            if reply and stopped:
                self._pause(reply, at, SILENCE, events)
            return self._hold.stop(at, events, FADE if stopped else RELEASE)
        if reply is None:
            return SILENCE
        if reply.waiting:
            return self._pause(reply, at, SILENCE, events)
        clause, _ = reply.clause_here()
        frame = from_pcm(reply.pcm[2 * reply.position : 2 * (reply.position + FRAME)])
        if not len(frame) and clause.last:
            self._reply = None
            events.append(ReplyFinished(at, reply.id))
            return SILENCE
        if stopped and clause.interruptible:
            return self._pause(reply, at, frame, events)
        if reply.paused_at is not None:
            if at - reply.paused_at > BLINK:
                self._rewind(reply)
            reply.paused_at = None
            return self.next_frame(at, stopping_onset, events)
        if not self.played and len(frame):
            events.append(ReplyStarted(at, reply.id))
        reply.position += len(frame)
        self.played = max(self.played, reply.position)
        return _padded(frame)

    def _pause(self, reply: _Reply, at: float, frame: Samples, events: list[Event]) -> Samples:
        if reply.paused_at is None or not reply.pause_reported:
            reply.pause_reported = True
            events.append(ReplyPaused(at, reply.id))
        if reply.paused_at is not None:
            return SILENCE
        reply.paused_at = at
        return _padded(_padded(frame)[: len(FADE)] * FADE) if reply.position else SILENCE

    def _rewind(self, reply: _Reply) -> None:
        """To the start of the cut phrase or word, but never twice to one place: the reply must advance."""
        clause, start = reply.clause_here()
        into = reply.position - start
        word = start + max(offset for offset in clause.word_starts if offset <= into)
        choices = [
            place for place in ([start] if into < PHRASE_RESTART else []) + [word] if place > reply.rewound_to
        ]
        if choices:
            reply.position = reply.rewound_to = choices[0]


def _padded(frame: Samples) -> Samples:
    return frame if len(frame) == FRAME else np.concatenate([frame, SILENCE[len(frame) :]])
