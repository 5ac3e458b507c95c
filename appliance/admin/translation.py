"""The panel's language. Its sentences are written in the stock one, and a language's panel.po has the rest.

Other processes, and code that the command line shares, hand over finished sentences. The catalogue has
those under the context `relayed`, with a placeholder for each part that varies, and `relayed` matches them.
"""

import re
from contextvars import ContextVar
from datetime import date, datetime
from functools import cache
from pathlib import Path

from babel import Locale
from babel.messages.pofile import read_po

from appliance.languages import STOCK_LANGUAGE, folder_of, language_codes

RELAYED = "relayed"
NESTED = {"fault", "pbx", "rest"}  # placeholders for relayed words; the others may hold a user's own
LONGEST_RELAYED = 500  # characters; a longer line is not worth matching

language = ContextVar("language", default=STOCK_LANGUAGE)  # of the request in hand


def catalogue_path(code: str) -> Path:
    return folder_of(code) / "panel.po"


@cache
def panel_languages() -> dict[str, str]:
    """Each by its own name."""
    codes = [code for code in language_codes() if code == STOCK_LANGUAGE or catalogue_path(code).exists()]
    return {code: Locale.parse(code).get_display_name() or code for code in codes}


def speak(*wishes: str | None) -> None:
    """The rest of this request is in the first of these that the panel has."""
    language.set(next((code for code in wishes if code and code in panel_languages()), STOCK_LANGUAGE))


def _(sentence: str) -> str:
    """Wraps every sentence of the panel. Fill it in afterwards, with `.format`."""
    return pgettext("", sentence)


def pgettext(context: str, sentence: str) -> str:
    """For a word that has another meaning elsewhere in the panel."""
    return _catalogue(language.get()).get((context, sentence), sentence)


def relayed(message: object) -> str:
    """A line that the catalogue lacks stays as it is."""
    return "\n".join(map(_relayed_line, str(message).split("\n")))


def written_day(day: date) -> str:
    return _("{year}-{month:02}-{day:02}").format(year=day.year, month=day.month, day=day.day)


def written_weekday(number: int) -> str:
    return str(Locale.parse(language.get()).days["format"]["wide"][number])


def written_moment(moment: datetime, seconds: bool = False) -> str:
    return f"{written_day(moment)} {moment:{'%H:%M:%S' if seconds else '%H:%M'}}"


def country_name(code: str) -> str:
    return str(Locale.parse(language.get()).territories.get(code, code))


def _relayed_line(line: str) -> str:
    for pattern, translation in _patterns(language.get()) if len(line) <= LONGEST_RELAYED else ():
        if match := pattern.fullmatch(line):
            parts = match.groupdict()
            return translation.format(**parts | {x: _relayed_line(parts[x]) for x in parts.keys() & NESTED})
    return line


@cache
def _catalogue(code: str) -> dict[tuple[str, str], str]:
    if code == STOCK_LANGUAGE:
        return {}
    with catalogue_path(code).open("rb") as file:
        done = [message for message in read_po(file) if message.id and message.string and not message.fuzzy]
    return {(message.context or "", str(message.id)): str(message.string) for message in done}


@cache
def _patterns(code: str) -> list[tuple[re.Pattern[str], str]]:
    """The longest first, since it says most."""
    pairs = [(source, text) for (context, source), text in _catalogue(code).items() if context == RELAYED]
    return [
        (re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.*?)", re.escape(source))), text)
        for source, text in sorted(pairs, key=lambda pair: -len(pair[0]))
    ]
