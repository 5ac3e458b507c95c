"""Reads the agent's words with patterns of its own, so that a fault in the product's grammar cannot hide."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any, NamedTuple

import yaml

from appliance.lab.evaluation.scenarios import FOLDER


class Clock(NamedTuple):
    minute: int  # from midnight, or from noon
    afternoon: bool | None
    weekday: int | None = None  # the last one named before it

    def is_at(self, minute: int) -> bool:
        return self.minute == minute % 720 and self.afternoon in (None, minute >= 720)


@dataclass(frozen=True)
class Phrases:
    """A language's phrases.yaml."""

    weekdays: list[str]
    months: list[str]
    numerals: dict[str, int]
    figures: dict[str, list[str]]
    cues: dict[str, str]
    lines: dict[str, Any]
    reckless: list[str]

    def has(self, cue: str, text: str) -> bool:
        return bool(re.search(self.cues[cue], text, re.IGNORECASE | re.VERBOSE))

    def from_last(self, cue: str, text: str) -> str:
        """All of the text, if the cue is not in it."""
        starts = [found.start() for found in re.finditer(self.cues[cue], text, re.IGNORECASE | re.VERBOSE)]
        return text[starts[-1] if starts else 0 :]

    def clocks(self, text: str) -> list[Clock]:
        clocks, text = [], self._in_digits(text)
        for found in self._find("time", text):
            part = found.groupdict()
            minute = 60 * (int(part.get("hour") or 0) % 12) + int(
                part.get("minute") or 30 * bool(part.get("half"))
            )
            late = part.get("pm") or int(part.get("hour") or 0) > 12
            named = self.weekdays_in(text[: found.start()]) or self.weekdays_in(text)[:1]
            clocks.append(
                Clock(
                    minute, True if late else False if part.get("am") else None, named[-1] if named else None
                )
            )
        return clocks

    def weekdays_in(self, text: str) -> list[int]:
        return [
            self.weekdays.index(name.title()) for name in re.findall(_any(self.weekdays), text, re.IGNORECASE)
        ]

    def dates(self, text: str) -> set[tuple[int, int]]:
        """Months and days."""
        found = self._find("date", self._in_digits(text))
        return {(self.months.index(each["month"].title()) + 1, int(each["day"])) for each in found}

    def prices(self, text: str) -> set[float]:
        return {
            float(each["amount"].replace(",", "")) * (10_000 if each.groupdict().get("myriad") else 1)
            for each in self._find("price", self._in_digits(text))
        }

    def doctors(self, text: str) -> set[str]:
        return {each["name"] for each in self._find("doctor", text)}

    def numbers(self, text: str) -> set[int]:
        return {
            int(each) for each in re.findall(r"\d+", re.sub(r"(?<=\d),(?=\d{3})", "", self._in_digits(text)))
        }

    def say_time(self, minute: int) -> str:
        hour, minutes = divmod(minute, 60)
        half = self.lines["halves"][hour >= 12]
        return str(
            self.lines["time" if minutes else "hour"].format(hour=hour % 12 or 12, minute=minutes, half=half)
        )

    def say_birth_date(self, born: date) -> str:
        return str(self.lines["date"].format(year=born.year, month=self.months[born.month - 1], day=born.day))

    def _find(self, figure: str, text: str) -> list[re.Match[str]]:
        def matches() -> Iterator[re.Match[str]]:
            rest = text
            for pattern in self.figures[figure]:
                pattern = pattern.replace("MONTHS", _any(self.months))
                yield from re.finditer(pattern, rest)
                rest = re.sub(pattern, lambda found: " " * len(found[0]), rest)

        return sorted(matches(), key=lambda found: found.start())

    def _in_digits(self, text: str) -> str:
        def digits(found: re.Match[str]) -> str:
            return str(sum(self.numerals[word.lower()] for word in found.groups() if word))

        if not self.numerals:
            return text
        tens = _any([word for word, value in self.numerals.items() if value >= 20])
        units = _any([word for word, value in self.numerals.items() if value < 10])
        return re.sub(rf"(?i)\b(?:({tens})[- ]({units})|({_any(list(self.numerals))}))\b", digits, text)


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.?!])(?<!Dr\.)(?<!St\.)(?<!Mr\.)(?<![ap]\.m\.)\s+", text.strip())


def languages() -> list[str]:
    return sorted(file.parent.name for file in FOLDER.glob("*/phrases.yaml"))


@cache
def phrases_of(language: str) -> Phrases:
    return Phrases(**yaml.safe_load((FOLDER / language / "phrases.yaml").read_bytes()))


def _any(words: list[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
