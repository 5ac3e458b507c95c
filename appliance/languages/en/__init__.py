"""English, as spoken in the United States; British ways of giving dates and times are read too."""

from collections.abc import Sequence
from datetime import date, time
from typing import Literal

from appliance.dialogue.meaning import Expectation
from appliance.languages.en import (
    birth_dates,
    claims,
    directory,
    lesson,
    listening,
    masking,
    reading,
    sounds,
    speech,
    switching,
)
from appliance.languages.en.calendar import MONTHS, WEEKDAYS
from appliance.languages.protocol import Language, Spreadsheets


class English:
    code = "en"
    name = "English"
    lesson = lesson.LESSON
    listening = listening.LISTENING
    spreadsheets = Spreadsheets()  # any bytes pass for Windows-1252, so it would hide a wrong encoding
    mask = staticmethod(masking.mask)
    requested_language = staticmethod(switching.requested_language)
    name_of = staticmethod(switching.name_of)
    speak = staticmethod(speech.speak)
    clauses = staticmethod(speech.clauses)
    names_match = staticmethod(sounds.names_match)
    sound = staticmethod(sounds.sound)
    keyed_date = staticmethod(birth_dates.keyed_date)
    claims = staticmethod(claims.claims)
    read = staticmethod(reading.read)

    def terms(self, name: str, person: bool) -> list[str]:
        return directory.terms(name)

    def format_day(self, day: date) -> str:
        return f"{WEEKDAYS[day.weekday()].title()}, {MONTHS[day.month - 1].title()} {day.day}"

    def format_time(self, moment: time) -> str:
        minutes = f":{moment.minute:02}" if moment.minute else ""
        return f"{moment.hour % 12 or 12}{minutes} {'am' if moment.hour < 12 else 'pm'}"

    def format_birth_date(self, day: date) -> str:
        return f"{MONTHS[day.month - 1].title()} {day.day}, {day.year}"

    def format_digits(self, digits: str) -> str:
        groups = [digits[:-10], digits[-10:-7], digits[-7:-4], digits[-4:]] if len(digits) > 6 else [digits]
        return ", ".join(" ".join(group) for group in groups if group)

    def format_list(self, items: Sequence[str], conjunction: Literal["and", "or"]) -> str:
        if len(items) < 3:
            return f" {conjunction} ".join(items)
        return f"{', '.join(items[:-1])}, {conjunction} {items[-1]}"

    def hint(self, expectation: Expectation, names: Sequence[str]) -> str:
        # A prompt weakens the recogniser's check for noise, so only a step that needs names gets one.
        return f"{', '.join(names)}." if expectation.kind == "department" and names else ""


LANGUAGE: Language = English()
