"""What other settings would have made of some calls."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from appliance import events as e
from appliance.review.figures import Spread, spread
from appliance.review.flags import false_stops
from appliance.review.frames import frame_at
from appliance.review.hearing import SLACK, Reader
from appliance.review.replay import replay
from appliance.review.script import Script
from appliance.review.story import Story
from appliance.turns.policy import TurnPolicy

Policies = Callable[[e.StepEntered], TurnPolicy]


@dataclass(frozen=True)
class Tally:
    cut_ins: int = 0
    gaps: list[float] = field(default_factory=list)  # of the replies that did not cut in
    false_stops: int = 0
    interrupted: int = 0  # replies that the caller's words ended
    prompts: int = 0  # after silence

    @property
    def gap(self) -> Spread | None:
        return spread(self.gaps)


def total(tallies: Iterable[Tally]) -> Tally:
    all_of = list(tallies)
    return Tally(
        sum(tally.cut_ins for tally in all_of),
        [gap for tally in all_of for gap in tally.gaps],
        sum(tally.false_stops for tally in all_of),
        sum(tally.interrupted for tally in all_of),
        sum(tally.prompts for tally in all_of),
    )


def as_it_happened(script: Script, story: Story) -> Tally:
    return _tally(script, story, range(frame_at(story.end) + 1))


def as_it_would_be(script: Script, policy_at: Policies, read: Reader) -> Tally:
    replayed = replay(script, policy_at, read)
    return _tally(script, Story(replayed.events), replayed.positions)


def _tally(script: Script, story: Story, positions: Sequence[int]) -> Tally:
    cut_ins, gaps = 0, []
    for reply in story.replies:
        if reply.gap is not None:
            answered = positions[frame_at(reply.caller_stopped)]
            if any(first < answered < last - SLACK for first, last in script.turns):
                cut_ins += 1
            else:
                gaps.append(round(reply.gap, 2))
    interrupted = sum(bool(reply.dropped) and reply.started is not None for reply in story.replies)
    prompts = sum(reply.kind == "silence" for reply in story.replies)
    return Tally(cut_ins, gaps, len(false_stops(story)), interrupted, prompts)
