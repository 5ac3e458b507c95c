"""Everything that happened in a call, in order, as things to draw and to read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from appliance import events as e
from appliance.review.figures import stages
from appliance.review.frames import frame_at
from appliance.review.story import Phrase, Reply, Story

Span = tuple[float, float]
BREATH = 0.3  # seconds; a shorter pause is not shown
UNSPOKEN = ("advice", "claim", "figure")  # the LLM's refusals that are of words
STALL = 50  # frames without a new word; a resume goes back less far than this


@dataclass(frozen=True)
class Entry:
    """`kind` is caller, sound, key, agent, delay, tool, hold_sound, target, step, wrote, or a decision."""

    kind: str
    start: float
    end: float
    text: str = ""
    reason: str = ""  # a decision's, or the outcome of a tool or a transfer
    unheard: str = ""
    spans: tuple[Span, ...] = ()  # when the agent was speaking
    stages: Mapping[str, float] = field(default_factory=dict)


def timeline(story: Story) -> list[Entry]:
    replies = (entry for reply in story.replies for entry in _reply(story, reply))
    entries = [*_caller(story), *replies, *_work(story), *_notes(story)]
    # A reply is read after what led to it, and what led to it may share its moment.
    return sorted(
        entries, key=lambda x: (round(x.end if x.kind == "delay" else x.start, 2), x.kind == "agent")
    )


def _caller(story: Story) -> Iterator[Entry]:
    breaths: list[list[Phrase]] = []
    for phrase in story.phrases:
        before = breaths[-1][-1] if breaths else None
        if (
            before
            and before.look.asked.start == phrase.look.asked.start
            and phrase.start - before.end < BREATH
        ):
            breaths[-1].append(phrase)
        else:
            breaths.append([phrase])
    for breath in breaths:
        first, last = breath[0], breath[-1]
        earlier = len(first.words.text.split()) - len(first.text.split())
        # The last look heard most, and may have corrected the others.
        yield Entry(
            "caller", first.start, last.end, " ".join(last.words.text.split()[earlier:]) or first.text
        )
    for sound in story.sounds:
        if sound.peak and not any(x.start < sound.end and sound.start < x.end for x in story.phrases):
            yield Entry("sound", sound.start, sound.end)
    for event in story.events:
        if isinstance(event, e.KeyPressed):
            yield Entry("key", event.at, event.at, event.key)


def _reply(story: Story, reply: Reply) -> Iterator[Entry]:
    if commit := reply.commit:
        yield Entry(
            "turn" if reply.turn or commit.text else "prompt", commit.at, commit.at, "", commit.reason
        )
    if reply.started is not None and (parts := stages(story, reply)):
        yield Entry("delay", reply.caller_stopped, reply.started, stages=parts)
    end = story.end if reply.ended is None else reply.ended
    if reply.said:
        spans = _speaking(story, reply, end)
        first, last = (spans[0][0], spans[-1][1]) if spans else (end, end)
        yield Entry("agent", first, last, reply.said.heard, unheard=reply.said.unheard, spans=spans)
    for pause in reply.pauses:
        yield Entry("paused", pause.start, pause.end or end)
        if pause.end is not None:
            yield Entry("resumed", pause.end, pause.end, reason=pause.resumed)
    for event in reply.events:
        unpaused = isinstance(event, e.Resume) and all(event.at != pause.end for pause in reply.pauses)
        if unpaused and isinstance(event, e.Resume) and event.reason not in ("noise", "nothing to wait for"):
            yield Entry("ignored", event.at, event.at, reason=event.reason)
    if reply.dropped:
        yield Entry("dropped", end, end, reason=reply.dropped)


def _speaking(story: Story, reply: Reply, end: float) -> tuple[Span, ...]:
    if reply.started is None:
        return ()
    first = frame_at(reply.started)
    sounding = [True] * (frame_at(end) - first)
    silences = [(frame_at(pause.start), frame_at(pause.end or end)) for pause in reply.pauses]
    idle = _runs((~story.frames.advancing[first : frame_at(end)]).tolist(), first)
    for start, stop in silences + [(a, b) for a, b in idle if b - a > STALL]:
        for frame in range(max(start - first, 0), min(stop - first, len(sounding))):
            sounding[frame] = False
    return tuple((start / 50, stop / 50) for start, stop in _runs(sounding, first))


def _runs(marks: list[bool], first: int) -> Iterator[tuple[int, int]]:
    for mark, run in groupby(marks):
        length = len(list(run))
        if mark:
            yield first, first + length
        first += length


def _work(story: Story) -> Iterator[Entry]:
    for errand in story.errands.values():
        began, ended = errand.began, errand.ended
        yield Entry(
            "tool", began.at, ended.at if ended else story.end, began.tool, ended.outcome if ended else ""
        )
    changes = [event for event in story.events if isinstance(event, e.SoundStarted | e.SoundStopped)]
    for change, following in zip(changes, [*changes[1:], e.Event(story.end)], strict=False):
        if isinstance(change, e.SoundStarted):
            yield Entry("hold_sound", change.at, following.at, change.sound)


def _notes(story: Story) -> Iterator[Entry]:
    step = None
    for event in story.events:
        at = event.at
        match event:
            case e.StepEntered() if event.step != step:
                step = event.step
                yield from [Entry("step", at, at, step)] if step else []
            case e.TargetTried():
                yield Entry("target", at, at, event.target, event.outcome)
            case e.LlmWrote():
                yield Entry("wrote", at, at, str(event.written))
            case e.LlmRefused() if event.kind in UNSPOKEN:
                yield Entry("refused", at, at, reason=event.kind, unheard=event.what)
            case e.LlmRefused():
                yield Entry("refused", at, at, event.what, event.kind)
            case e.GuardChanged():
                yield Entry("guard", at, at, reason=event.guard.name.lower())
            case e.EchoFound():
                yield Entry("line", at, at, reason="echo")
            case e.HoldChanged():
                yield Entry("line", at, at, reason="held" if event.held else "unheld")
            case e.Identified():
                yield Entry("line", at, at, reason="identified")
            case e.Acted() if event.action != "transfer":
                yield Entry("acted", at, at, reason=event.action)
