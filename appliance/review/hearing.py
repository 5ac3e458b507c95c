"""Stands in for the recogniser and the turn model in a replay, with what they said during the call."""

from collections.abc import Callable
from dataclasses import replace

from appliance import events as e
from appliance.review.frames import frame_at
from appliance.review.script import Script
from appliance.review.story import Phrase
from appliance.turns.endpointing import NO_OPINION
from appliance.turns.evidence import Completeness, Cue

# In frames.
RECOGNITION, SCORING = 8, 3  # where the call did not show how long they take
SLACK = 10  # by which other thresholds may move the end of a phrase

Reader = Callable[[str, e.StepEntered], e.Transcribed]  # the language's rules
NOISE = e.Transcribed(0, 0, "", Completeness.UNSURE, Cue.NOISE, 0)


class Hearing:
    """Each answer comes with the frames that it takes. Times are those of the script."""

    def __init__(self, script: Script, read: Reader) -> None:
        self._phrases, self._read = script.phrases, read
        self._looks = {(frame_at(x.asked.start), frame_at(x.asked.end)): x for x in script.looks}
        self._scores = {
            frame_at(look.asked.end): (frame_at(look.score.at - look.scoring.at), look.score.finished)
            for look in script.looks
            if look.score and look.scoring
        }

    def words(self, start: int, end: int, step: e.StepEntered) -> tuple[int, e.Transcribed]:
        look = self._looks.get((start, end))
        if look and look.words:
            return frame_at(look.words.at - look.asked.at), look.words
        heard = [x for x in self._phrases if start + 2 < frame_at(x.end) and frame_at(x.start) < end]
        if look:  # the next look overtook it
            later = [frame_at(x.asked.at - look.asked.at) for x in self._looks.values()]
            delay = max(RECOGNITION, min((wait + 1 for wait in later if wait > 0), default=0))
        else:
            last = heard[-1] if heard else None
            delay = frame_at(last.words.at - last.look.asked.at) if last else RECOGNITION
        text = " ".join(word for phrase in heard for word in _said_by(phrase, end))
        if not text:
            return delay, NOISE
        latest = heard[-1].look
        if (
            latest.words
            and max(abs(frame_at(latest.asked.start) - start), frame_at(latest.asked.end) - end) <= SLACK
        ):
            return delay, latest.words
        # The turn is cut in other places than it was, so nobody has read these words together yet.
        words = self._read(text, step)
        urgent = any(phrase.words.cue is Cue.URGENT for phrase in heard)  # perhaps only to the LLM
        return delay, replace(words, cue=Cue.URGENT) if urgent else words

    def score(self, end: int) -> tuple[int, float]:
        nearest = min(self._scores, key=lambda frame: abs(frame - end), default=None)
        return self._scores[nearest] if nearest and abs(nearest - end) <= SLACK else (SCORING, NO_OPINION)


def _said_by(phrase: Phrase, frame: int) -> list[str]:
    """Its words are taken to be evenly spaced."""
    first, last, words = frame_at(phrase.start), frame_at(phrase.end), phrase.text.split()
    return words if frame + SLACK >= last else words[: len(words) * (frame - first) // (last - first)]
