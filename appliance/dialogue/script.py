"""Turns a site's sentences, with their {placeholders}, into lines to speak."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from appliance.dialogue.facts import Patient, Visit
from appliance.dialogue.meaning import When
from appliance.dialogue.moves import Line
from appliance.languages.protocol import Language
from appliance.site.flows import texts_of
from appliance.site.model import Entry, Site

PLACEHOLDER = re.compile(r"\{(\w+)(?:\.(\w+))?\}")
CONSTANTS = ("hospital", "emergency_number", "crisis_line")
PARTS = {
    "slot": ("day", "time", "who"),
    "appointment": ("day", "time", "who"),
    "openings": ("day", "times"),
}
RENDERED_AHEAD = 40  # departments and answers; a large site's others are synthesised when first needed


class Digits(str):
    """Read out one by one."""


class Phrase(str):
    """The site's own words, such as a flow's title, which are said in the caller's language."""


class MissingFact(Exception):
    """A step used a value that the call does not have."""


class Script:
    def __init__(self, site: Site, language: Language) -> None:
        self._site = site
        self._language = language
        profile = site.profile
        self._constants = dict(
            zip(
                CONSTANTS,
                (site.name_of(profile.name), profile.emergency_number, profile.crisis_line),
                strict=True,
            )
        )
        # Only the site's own sentences are cached: the others may hold patient details.
        self._fixed = lru_cache(maxsize=None)(self._split)

    def lines(self, texts: Iterable[str], values: Mapping[str, Any]) -> tuple[Line, ...]:
        """A flow's sentences."""
        return self._lines(map(self._site.phrases.say, texts), values)

    def stock(self, key: str, /, **values: Any) -> tuple[Line, ...]:
        """A shared line from the language's wording."""
        return self._lines(self._site.wording[key], values)

    def verbatim(self, text: str) -> tuple[Line, ...]:
        """An approved answer or a notice, in which braces mean nothing."""
        return self._fixed(text)

    def unscripted(self, text: str) -> tuple[Line, ...]:
        """The LLM's words, which may hold a patient's details. Markup and emoji are not for saying."""
        plain = re.sub(r"[*_#`~|]", " ", text)
        return tuple(line for line in self._split(plain) if any(map(str.isalnum, line.spoken)))

    def price(self, amount: Decimal | int) -> str:
        return self._phrase("price", amount=f"{amount:,.0f}" if amount == int(amount) else f"{amount:,.2f}")

    def menu(self) -> tuple[Line, ...]:
        flows = (self._site.flows[name] for name in self._site.services.values())
        items = (
            self.stock("menu_item", title=Phrase(flow.title), key=flow.key) for flow in flows if flow.key
        )
        return tuple(line for item in items for line in item)

    def language_offer(self) -> tuple[Line, ...]:
        keys = (key for key, code in self._site.language_keys.items() if code == self._site.language)
        return tuple(line for key in keys for line in self.stock("language_offer", key=key))

    def fixed_lines(self) -> Iterator[Line]:
        site = self._site
        first = [*site.profile.numbers.values(), *site.flows]
        steps = [step for name in first for step in site.flows[name].steps]
        texts = [text for step in steps for field in texts_of(step).values() for text in field]
        texts += [text for tool in site.tool_files.values() for text in tool.while_running]
        yield from self.lines(filter(_is_fixed, texts), {})
        yield from self.language_offer()
        yield from self._lines(
            (text for lines in site.wording.values() for text in lines if _is_fixed(text)), {}
        )
        yield from self.menu()
        for name in site.services.values():
            yield from self.stock("check_request", title=Phrase(site.flows[name].title))
        for answer in list(site.answers.values())[:RENDERED_AHEAD]:
            yield from self.verbatim(site.phrases.find(answer.text) or "")
        for entry in [entry for entry in site.directory.values() if not entry.person][:RENDERED_AHEAD]:
            yield from self.stock("transferring", target=entry)

    def _lines(self, texts: Iterable[str], values: Mapping[str, Any]) -> tuple[Line, ...]:
        lines: list[Line] = []
        for text in texts:
            lines += (self._fixed if _is_fixed(text) else self._split)(self._fill(text, values))
        return tuple(lines)

    def _split(self, text: str) -> tuple[Line, ...]:
        pronunciations = self._site.pronunciations
        return tuple(
            Line(clause, self._language.speak(clause, pronunciations), language=self._language.code)
            for clause in self._language.clauses(text)
        )

    def _fill(self, text: str, values: Mapping[str, Any]) -> str:
        def fill(match: re.Match[str]) -> str:
            value = self._constants.get(match[1], values.get(match[1]))
            if value is None:
                raise MissingFact(match[1])
            return self.describe(value, match[2])

        return PLACEHOLDER.sub(fill, text)

    def _phrase(self, key: str, **values: Any) -> str:
        return self._fill(" ".join(self._site.wording[key]), values)

    def describe(self, value: Any, part: str | None = None) -> str:
        language = self._language
        match value, part:
            case (Visit() as first, *_), "day":
                return language.format_day(first.start.date())
            case tuple(), "times":
                return language.format_list([language.format_time(v.start.time()) for v in value], "or")
            case tuple(), _:
                return " ".join(self._phrase("visit_in_list", visit=visit) for visit in value)
            case Visit(), "who":
                department, clinician = (self._name(value.department), self._name(value.clinician))
                return (
                    self._phrase("who", department=department, clinician=clinician)
                    if clinician
                    else department
                )
            case Visit(), None:
                return self._phrase("visit", who=self.describe(value, "who"), moment=value.start)
            case Visit(), _:
                return self.describe(value.start, part)
            case datetime(), "day":
                return language.format_day(value.date())
            case datetime(), "time":
                return language.format_time(value.time())
            case datetime(), _:
                day, time = (self.describe(value, part) for part in ("day", "time"))
                return self._phrase("moment", day=day, time=time)
            case date(), _:
                return language.format_birth_date(value)
            case When(), _:
                return self._stretch(value)
            case Patient(), _:
                return value.name
            case Entry(), _:
                return self._site.name_of(value.name)
            case Phrase(), _:
                return self._site.name_of(self._site.phrases.say(value))
            case Digits(), _:
                return language.format_digits(value)
            case bool(), _:
                return self._phrase("word_yes" if value else "word_no")
        return str(value)

    def _stretch(self, when: When) -> str:
        first, last = when.start.date(), (when.end - timedelta(minutes=1)).date()
        hours = when.hours
        if first == last and when.end - when.start <= timedelta(hours=1):
            return self.describe(when.start)
        if first == last and not hours and when.start.time() != time.min != when.end.time():
            hours = when.start.time(), when.end.time()
        days = self._language.format_day(first)
        if first != last:
            key = "days_from" if (last - first).days > 62 else "days_between"
            days = self._phrase(key, first=days, last=self._language.format_day(last))
        if not hours:
            return days
        start, end = map(self._language.format_time, hours)
        return self._phrase("hours_between", days=days, start=start, end=end)

    def _name(self, entry_id: str) -> str:
        entry = self._site.directory.get(entry_id)  # an appointment can outlive its directory entry
        return self.describe(entry) if entry else entry_id.replace("_", " ")


def as_question(lines: tuple[Line, ...]) -> tuple[Line, ...]:
    return (*lines[:-1], replace(lines[-1], role="question"))


def _is_fixed(text: str) -> bool:
    return all(name in CONSTANTS for name, _ in PLACEHOLDER.findall(text))
