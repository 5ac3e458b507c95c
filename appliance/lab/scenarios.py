"""The lab's trials: scripted ones in a second voice, and ones cut from public recordings."""

import json
import random
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any, Literal

from appliance.errors import Problem
from appliance.lab.clips import Clip, recorded, spoken
from appliance.lab.observer import Span
from models.audio import read_audio
from models.tts import Voice

PAUSES = (1.2, 1.8, 2.4, 2.8)  # seconds
SLOW_PACE = 0.85
YES_NO = "yes_no"  # the lab site's own dialled name
LONGEST_BARGE_IN = 2.0  # seconds

Expect = Literal["turn", "stop", "go on", "pause"]
OVERLAPS: dict[str, Expect] = {"words": "pause", "stop": "stop", "backchannel": "go on"}


@dataclass(frozen=True)
class Scenario:
    group: str
    name: str
    clip: Clip
    dialled: str = "visiting"
    # A turn is said after a question. The others are said over the agent, which should then do as they say.
    expect: Expect = "turn"


def scripts(language: str) -> dict[str, Any]:
    return tomllib.loads(files(f"appliance.languages.{language}").joinpath("lab.toml").read_text("utf-8"))


def scripted(voice: Voice, language: str) -> Iterator[Scenario]:
    script = scripts(language)
    for kind, turns in script["pauses"].items():
        for dialled, turn in turns:
            for pause in PAUSES:
                text = turn.replace("[P]", f"[{pause}]")
                yield Scenario(f"pause {kind}", text, spoken(voice, text), dialled)
    lengths = cycle((1.2, 2.4, 3.0, 1.8, 2.7))
    for dialled, turn in script["slow"]["turns"]:
        first, *rest = turn.split("[P]")
        text = first + "".join(f"[{next(lengths)}]{part}" for part in rest)
        yield Scenario("slow speaker", text, spoken(voice, text, SLOW_PACE), dialled)
    for kind, turns in script["turns"].items():
        for text in turns:
            yield Scenario(kind, text, spoken(voice, text), "main")
    for text in script["short"]["answers"]:
        yield Scenario("short answer", text, spoken(voice, text), YES_NO)
    for kind, texts in script["overlaps"].items():
        for text in texts:
            yield Scenario(kind, text, spoken(voice, text), expect=OVERLAPS[kind])


def from_recordings(data: Path) -> Iterator[Scenario]:
    """`data` holds the public sets that docs/lab.md describes."""

    def rows(name: str) -> list[dict[str, Any]]:
        try:
            lines = (data / name / "manifest.jsonl").read_text("utf-8").splitlines()
        except OSError:
            raise Problem(
                f"{data} has no {name}/manifest.jsonl; docs/lab.md lists what --data needs."
            ) from None
        return [row | {"path": data / name / row["file"]} for row in map(json.loads, lines)]

    def cut(row: dict[str, Any], phrases: list[Span], gain: float = 1.0) -> tuple[str, Clip]:
        return row["path"].stem, recorded(read_audio(row["path"]), phrases, gain)

    for row in rows("hvb_turns"):
        phrases = _phrases(row)
        if not row["overlapped"]:
            yield Scenario("real turn", *cut(row, phrases), "main")
        if len(row["text"].split()) >= 4:
            early = [span for span in phrases if span[0] < phrases[0][0] + LONGEST_BARGE_IN]
            start, end = early[-1]
            early[-1] = start, min(end, phrases[0][0] + LONGEST_BARGE_IN + 0.5)
            yield Scenario("real barge-in", *cut(row, early), expect="pause")
    for row in rows("an4_numbers"):
        if row["kind"] == "birth_date" and row["value"]:
            yield Scenario("real birth date", *cut(row, _phrases(row)), "appointments")
    for row in rows("speech_commands"):
        word = cut(row, _phrases(row))
        if row["text"] != "stop":
            yield Scenario("real short answer", *word, YES_NO)
        if row["text"] != "no":
            yield Scenario(
                f'real "{row["text"]}"', *word, expect="stop" if row["text"] == "stop" else "go on"
            )
    for row in rows("ami_overlaps"):
        if row["label"] == "backchannel":
            span = next(tuple(span) for span in row["segments"] if span[1] > row["onset"])
            yield Scenario("real backchannel", *cut(row, [span], gain=4), expect="go on")
    for row in rows("esc10_noise"):
        if row["segments"]:
            start = row["segments"][0][0]
            end = min(max(last for first, last in row["segments"] if first < start + 2), start + 2)
            yield Scenario("real noise", *cut(row, [(start, end)]), expect="go on")


def _phrases(row: dict[str, Any]) -> list[Span]:
    edges = [
        row["speech_start"],
        *(time for pause in row.get("pauses", ()) for time in pause),
        row["speech_end"],
    ]
    return list(pairwise(edges))[::2]


def choose(scenarios: list[Scenario], groups: list[str], most: int | None, seed: int) -> list[Scenario]:
    """The named groups, or all of them, with at most `most` of each."""
    known = list(dict.fromkeys(scenario.group for scenario in scenarios))
    chosen = []
    for group in groups or known:
        if group not in known:
            raise Problem(f"There is no group {group!r}; choose from: {', '.join(known)}.")
        members = [scenario for scenario in scenarios if scenario.group == group]
        chosen += random.Random(seed).sample(members, len(members))[:most]
    return chosen
