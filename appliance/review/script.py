"""A call as a part to be played again: what the caller did, and how each reply ran. Times are frames."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from appliance import events as e
from appliance.review.figures import last_before_start
from appliance.review.flags import continuation
from appliance.review.frames import Frames, frame_at
from appliance.review.story import Look, Phrase, Reply, Story

WORD = 17  # frames, for words that were never played
FIRM_AFTER = 20
STOCK_LENGTH = 120
_CUES = (e.ReplyStarted, e.SoundStarted, e.StepEntered, e.PartReached, e.ToolAwaited)


@dataclass(frozen=True)
class Part:
    """How one reply ran. The defaults are for a reply that the real call never made."""

    kind: str = "speech"
    committed: int = 0
    work: int = 0  # from when it was prepared; a longer wait hides this
    rest: int = 1  # after both the work and the commit
    length: int = STOCK_LENGTH  # frames of playing
    early: tuple[tuple[int, e.Event], ...] = ()  # by frames since the commit
    cues: tuple[tuple[int, e.Event], ...] = ((1, e.ReplyStarted(0, 0)),)  # by frames played
    enters_step: bool = False


@dataclass(frozen=True)
class Wait:
    """The caller waited for this reply, so what they did next is timed from its start."""

    frame: int
    kind: str
    inputs: int  # how many phrases and keys came before it


@dataclass
class Script:
    frames: Frames
    end: int
    first_step: e.StepEntered
    parts: list[Part]  # the greeting first
    waits: list[Wait]
    phrases: list[Phrase]
    turns: list[tuple[int, int]]  # to answer between a turn's first word and its last is to cut in
    looks: list[Look] = field(default_factory=list)
    keys: list[tuple[int, str]] = field(default_factory=list)

    @cached_property
    def _inputs(self) -> list[int]:
        return sorted([*(frame_at(phrase.end) for phrase in self.phrases), *(at - 1 for at, _ in self.keys)])

    def inputs_by(self, frame: int) -> int:
        return bisect_right(self._inputs, frame)


def script_of(story: Story) -> Script | None:
    """None for a call whose record has no frames."""
    step = next((event for event in story.events if isinstance(event, e.StepEntered)), None)
    if not (step and len(story.frames)):
        return None
    over = (x.at for x in story.events if isinstance(x, e.Acted) and x.action in ("hangup", "fault"))
    end = min(frame_at(next(over, story.end)), len(story.frames))
    keys = [(frame_at(x.at) + 1, x.key) for x in story.events if isinstance(x, e.KeyPressed)]
    parts = [_part(reply, story.frames, end) for reply in story.replies]
    script = Script(story.frames, end, step, parts, [], story.phrases, [], list(story.looks.values()), keys)
    for reply in story.replies[1:]:
        went_on = continuation(story, reply)
        if reply.turn:
            script.turns.append(
                (frame_at(reply.turn.look.asked.start), frame_at((went_on or reply.turn).end))
            )
        if reply.started is not None and not went_on:
            inputs = script.inputs_by(frame_at(reply.committed))
            script.waits.append(Wait(frame_at(reply.started), reply.kind, inputs))
    return script


def _part(reply: Reply, frames: Frames, call_end: int) -> Part:
    committed = frame_at(reply.committed)
    end = call_end if reply.ended is None else frame_at(reply.ended)
    # Media reports a reply that it cannot start, because the caller is making a sound, as paused.
    arrivals = [at for at in (reply.started, *(pause.start for pause in reply.pauses)) if at is not None]
    arrived = frame_at(min(arrivals)) if arrivals else end + 1
    worked = max(last_before_start(reply, e.LlmAnswered), last_before_start(reply, e.Synthesised))
    done = min(frame_at(max(worked, reply.prepared)), arrived)
    played = np.concatenate([[0], np.cumsum(frames.playing[arrived : end + 1])])
    early, cues = [], []
    for event in reply.events:
        if isinstance(event, _CUES) and event.at >= reply.committed:
            # Media stamps its events with the start of their frame, and core with its end.
            frame = frame_at(event.at) + isinstance(event, e.ReplyStarted | e.SoundStarted)
            if frame <= arrived:
                early.append((frame - committed, event))
            else:
                cues.append((int(played[min(frame - arrived, len(played) - 1)]), event))
    length = int(played[-1])
    if reply.dropped or reply.ended is None:
        length += WORD * len(reply.said.unheard.split()) + WORD if reply.said else STOCK_LENGTH
    return Part(
        reply.kind,
        committed,
        done - frame_at(reply.prepared),
        arrived - max(done, committed),
        length,
        tuple(early),
        tuple(cues) if reply.started is not None else Part().cues,
        any(isinstance(event, e.StepEntered) for _, event in early + cues),
    )
