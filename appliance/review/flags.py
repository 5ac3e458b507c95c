"""What went wrong in a call, and when. docs/tuning.md gives each rule in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntFlag
from itertools import pairwise

from appliance import events as e
from appliance.review.figures import stages
from appliance.review.frames import frame_at
from appliance.review.story import EPSILON, Phrase, Reply, Story
from appliance.turns.evidence import Completeness, Cue
from appliance.turns.machine import CUT_IN, MUMBLE
from appliance.turns.policy import TurnPolicy

# In seconds.
LONGEST_PAUSE = 3.5  # within one turn
CLEAR_SPEECH = 0.5
UNHEARD_VOICE = 0.2  # at a VAD score of VOICE_LIKE or more
STUTTER_WITHIN = 1.0
DEAD_AIR = 3.5
SLOW = 2.5

USUAL = TurnPolicy()
VOICE_LIKE = 0.2
REPEATED = 3


class Flag(IntFlag):
    """The values are stored, so add new ones at the end."""

    cut_off = 1
    speech_missed = 2
    yes_ignored = 4
    false_stops = 8
    no_resume = 16
    stutter = 32
    tool_interrupted = 64
    slow_reply = 128

    @property
    def names(self) -> list[str]:
        return [str(flag.name) for flag in self]


@dataclass(frozen=True)
class Finding:
    flag: Flag
    at: float
    text: str = ""  # the caller's words, or the tool
    amount: float = 0.0  # seconds, or a count
    reason: str = ""  # the turn machine's
    waited: float = 0.0  # for a cut-off, how much of the pause went by in silence


def findings(story: Story) -> list[Finding]:
    rules = _cut_off, _set_aside, _unrecognised, _false_stops, _no_resume, _stutter, _tool_interrupted, _slow
    return sorted((finding for rule in rules for finding in rule(story)), key=lambda finding: finding.at)


def flags_of(story: Story) -> Flag:
    return Flag(sum({finding.flag for finding in findings(story)}))


def continuation(story: Story, reply: Reply) -> Phrase | None:
    """The words with which the caller went on, if this reply was spoken into a pause."""
    turn, started = reply.turn, reply.started
    if not turn or started is None or reply.kind != "speech" or turn.words.cue is Cue.URGENT:
        return None
    after = next((phrase for phrase in story.phrases if phrase.end > turn.end + EPSILON), None)
    if not after or turn.words.completeness is Completeness.WHOLE:
        return None
    soon = after.start - turn.end <= LONGEST_PAUSE
    if soon and turn.words.completeness is Completeness.PARTIAL:
        return after
    asked = [x.at for x in reply.events if isinstance(x, e.PartReached) and x.part == "question"]
    if after.words.cue is Cue.BACKCHANNEL or (after.words.answers and any(at <= after.start for at in asked)):
        return None
    overlaps = after.start <= (reply.ended or story.end) + EPSILON
    if overlaps and after.start - started < CUT_IN:
        return after
    return (
        after if soon and after.words.cue is Cue.WORDS and (overlaps or _beside_the_question(after)) else None
    )


def _beside_the_question(phrase: Phrase) -> bool:
    """A short question can fit whole into a pause. What follows is then no answer to it."""
    asks_value = phrase.look.step is not None and phrase.look.step.expects != "open"
    return asks_value and not phrase.words.answers and phrase.words.completeness is not Completeness.PARTIAL


def _cut_off(story: Story) -> Iterator[Finding]:
    for reply in story.replies:
        if (after := continuation(story, reply)) and reply.commit and reply.started is not None:
            pause = max(0.0, after.start - reply.caller_stopped)
            yield Finding(
                Flag.cut_off, reply.started, reply.commit.text, pause, reply.commit.reason, reply.gap or 0.0
            )


def _set_aside(story: Story) -> Iterator[Finding]:
    """Words that were recognised, and then were no part of any turn."""
    turns = [(reply.turn.look.asked.start, reply.turn.end) for reply in story.replies if reply.turn]
    for phrase in {phrase.look.asked.start: phrase for phrase in story.phrases}.values():
        words = phrase.words
        if any(start < phrase.end <= end for start, end in turns):
            continue
        verdicts = (x for x in story.events if x.at >= words.at and isinstance(x, e.Resume | e.ReplyFinished))
        if not (verdict := next(verdicts, None)):  # they hung up first
            continue
        reason = verdict.reason if isinstance(verdict, e.Resume) else ""
        if words.cue is Cue.BACKCHANNEL and words.answers:
            yield Finding(Flag.yes_ignored, phrase.start, words.text, reason=reason)
        elif words.cue in (Cue.WORDS, Cue.STOP):
            yield Finding(Flag.speech_missed, phrase.start, words.text, reason=reason)


def _unrecognised(story: Story) -> Iterator[Finding]:
    """A voice of which no words were made."""
    lost = [
        sound
        for sound in story.sounds
        if sound.voiced >= CLEAR_SPEECH
        and sound.peak >= MUMBLE
        and sound.end < story.end - 1
        and not any(
            phrase.look.asked.start < sound.end and sound.start < phrase.end for phrase in story.phrases
        )
    ]
    yield from (Finding(Flag.speech_missed, sound.start, amount=sound.voiced) for sound in lost)
    for before, prompt in pairwise(story.replies):
        if prompt.kind != "silence" or before.ended is None:
            continue
        span, frames = slice(frame_at(before.ended), frame_at(prompt.committed)), story.frames
        (voice,) = ((frames.score[span] >= VOICE_LIKE) & ~frames.echo[span]).nonzero()
        ends = [*(sound.end for sound in lost), *(phrase.end for phrase in story.phrases)]
        known = any(before.ended < end <= prompt.committed for end in ends)
        if len(voice) >= frame_at(UNHEARD_VOICE) and not known:
            yield Finding(Flag.speech_missed, before.ended + int(voice[0]) / 50, amount=len(voice) / 50)


def false_stops(story: Story) -> list[float]:
    """When the agent fell silent for something that proved not to be a turn."""
    return [
        pause.start
        for reply in story.replies
        for pause in reply.pauses
        if reply.started is not None
        and pause.start > reply.started
        and (pause.resumed or reply.dropped.endswith("resume is off"))
    ]


def _false_stops(story: Story) -> Iterator[Finding]:
    if len(stops := false_stops(story)) >= REPEATED:
        yield Finding(Flag.false_stops, stops[0], amount=len(stops))


def _no_resume(story: Story) -> Iterator[Finding]:
    for reply, following in zip(story.replies, [*story.replies[1:], None], strict=True):
        unanswered = following.kind == "silence" if following else reply.dropped.endswith("resume is off")
        if reply.dropped and reply.ended is not None and unanswered:
            silence = (following.committed if following else story.end) - reply.ended
            yield Finding(Flag.no_resume, reply.ended, amount=silence, reason=reply.dropped)
        for pause in reply.pauses:
            end = pause.end or reply.ended or story.end
            quiet_since = max([pause.start, *(sound.end for sound in story.sounds if sound.start < end)])
            if end - quiet_since > DEAD_AIR:
                yield Finding(Flag.no_resume, quiet_since, amount=end - quiet_since)


def _stutter(story: Story) -> Iterator[Finding]:
    for reply in story.replies:
        relapses = [b.start for a, b in pairwise(reply.pauses) if b.start - (a.end or 0) < STUTTER_WITHIN]
        if len(relapses) >= 2:
            yield Finding(Flag.stutter, relapses[0], amount=len(relapses))


def _tool_interrupted(story: Story) -> Iterator[Finding]:
    """A read that began early, and that nobody was waiting for yet, does not count."""
    for errand in story.errands.values():
        began, ended = errand.began, errand.ended
        if not (errand.awaited or began.kind == "write"):
            continue
        until = ended.at if ended else story.end
        cuts = (x for x in story.replies if x.dropped and began.at <= (x.ended or 0) <= until)
        if cut := next(cuts, None):
            yield Finding(Flag.tool_interrupted, cut.ended or 0.0, began.tool, reason=cut.dropped)
        elif until >= story.end - EPSILON and not (ended and ended.outcome == "joined"):
            yield Finding(Flag.tool_interrupted, until, began.tool)


def _patience(story: Story, reply: Reply) -> float:
    """The part of a gap that was asked for, by settings that wait longer than the defaults."""
    if not (reply.turn and (step := reply.turn.look.step)):
        return 0.0
    extra = max(0.0, step.policy.min_delay - USUAL.min_delay, step.policy.max_delay - USUAL.max_delay)
    return extra and min(extra, stages(story, reply).get("waiting", 0.0))


def _slow(story: Story) -> Iterator[Finding]:
    for reply in story.replies:
        if reply.commit and reply.gap is not None and reply.gap - _patience(story, reply) > SLOW:
            commit = reply.commit
            yield Finding(Flag.slow_reply, reply.started or 0.0, commit.text, reply.gap, commit.reason)
