"""The lab's scripts for a replay. No voice says them: each word takes a set time, and is heard right."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from appliance import events as e
from appliance.review.frames import Frames, pack
from appliance.review.hearing import NOISE, RECOGNITION
from appliance.review.script import FIRM_AFTER, WORD, Part, Script, Wait
from appliance.review.story import Look, Phrase

VOICE, QUIET = pack(0.95, -25.0), pack(0.0, -90.0)
# In frames.
QUESTION, SPEECH, BEFORE_SPEAKING, AFTERWARDS = 50, 400, 25, 15

ASKS = {"main": "open", "appointments": "birth_date", "yes_no": "yes_no"}  # by the name that the lab dials


def lab_scripts(
    lab: Mapping[str, Any], pauses: Sequence[float], steps: Mapping[str, e.StepEntered]
) -> Iterator[tuple[str, Script]]:
    """Each with its group. `lab` is a language's lab.toml, and `steps` has a step for each value of ASKS."""
    paused = {f"pause {kind}": turns for kind, turns in lab["pauses"].items()}
    for group, turns in (paused | {"slow speaker": lab["slow"]["turns"]}).items():
        for dialled, text in turns:
            yield from ((group, script_from_text(text, steps[ASKS[dialled]], pause)) for pause in pauses)
    for group, texts in lab["turns"].items():
        yield from ((group, script_from_text(text, steps["open"])) for text in texts)
    yield from (("short answer", script_from_text(text, steps["yes_no"])) for text in lab["short"]["answers"])
    for group, texts in lab["overlaps"].items():
        yield from ((group, script_from_text(text, steps["open"], over_agent=True)) for text in texts)


def script_from_text(text: str, step: e.StepEntered, pause: float = 0.0, over_agent: bool = False) -> Script:
    first = QUESTION + BEFORE_SPEAKING
    frames = QUIET * first
    phrases: list[Phrase] = []
    for words in text.split("[P]"):
        frames += QUIET * round(pause * 50) if phrases else b""
        start = len(frames) // len(VOICE)
        end = start + WORD * len(words.split())
        frames += VOICE * (end - start)
        look = Look(e.Recognise(-RECOGNITION / 50, 0, start / 50, end / 50), None)
        phrases.append(Phrase(start / 50, end / 50, words.strip(), look, NOISE))
    opening: tuple[tuple[int, e.Event], ...] = ((1, e.ReplyStarted(0, 1)),)
    if not over_agent:
        opening += ((FIRM_AFTER, e.PartReached(0, "question")),)
    length = SPEECH if over_agent else QUESTION
    greeting = Part("greeting", length=length, early=((0, step),), cues=opening, enters_step=True)
    waits = [] if over_agent else [Wait(end + AFTERWARDS, "speech", len(phrases))]
    frames += QUIET * (SPEECH if over_agent else 2 * AFTERWARDS)
    return Script(Frames(frames), len(frames) // len(VOICE), step, [greeting], waits, phrases, [(first, end)])
