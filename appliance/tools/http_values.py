"""Turns facts into an HTTP tool's arguments, and its answer into facts."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any

import httpx
import phonenumbers

from appliance.dialogue.facts import Visit
from appliance.dialogue.moves import ToolResult
from appliance.dialogue.script import CONSTANTS, Digits
from appliance.languages.protocol import Language
from appliance.site.model import Site
from appliance.site.tool_files import Argument, HttpTool, Outcome, ValueType
from appliance.tools.attempt import Refused, Undecided

LONGEST_TEXT = 300  # characters of a result, since it may be spoken
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,20})?")
_YES_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

Value = str | int | float | bool


def as_text(value: Any) -> str:
    return json.dumps(value) if isinstance(value, bool) else str(value)


class Answer:
    def __init__(self, response: httpx.Response) -> None:
        self._response = response

    def outcome(self, tool: HttpTool) -> str | None:
        """Success is tried last, since it may have no condition."""
        success, *others = tool.outcomes
        return next((name for name in (*others, success) if self._meets(tool.outcomes[name])), None)

    def at(self, path: str) -> Any:
        value = self._document
        for key in filter(None, path.split(".")):
            if isinstance(value, list) and key.isdecimal():
                value = value[int(key)] if int(key) < len(value) else None
            else:
                value = value.get(key) if isinstance(value, dict) else None
        return value

    def _meets(self, outcome: Outcome) -> bool:
        if self._response.status_code not in (outcome.status or range(200, 300)):
            return False
        if outcome.field and as_text(self.at(outcome.field)) not in outcome.equals:
            return False
        return not outcome.empty or self.at(outcome.empty) in (None, "", [], {})

    @cached_property
    def _document(self) -> Any:
        try:
            return json.loads(self._response.content.strip() or b"null", parse_float=Decimal)
        except (ValueError, ArithmeticError, RecursionError):
            raise Undecided(f"its answer, with status {self._response.status_code}, is not JSON") from None


class Values:
    def __init__(self, site: Site, language: Language) -> None:
        self._site, self._language = site, language

    def arguments(self, tool: HttpTool, facts: Mapping[str, Any]) -> dict[str, Value]:
        profile = self._site.profile
        constants = zip(CONSTANTS, (profile.name, profile.emergency_number, profile.crisis_line), strict=True)
        facts, values = {**facts, **dict(constants)}, {}
        for name, argument in tool.arguments.items():
            try:
                values[name] = self._to_send(self._part(facts[argument.fact], argument), argument.type)
            except (ValueError, phonenumbers.NumberParseException):  # their words would quote the value
                raise Refused(f"its argument {name} cannot be sent as {argument.type}") from None
        return values

    def result(self, tool: HttpTool, outcome: str, answer: Answer) -> ToolResult:
        if outcome != next(iter(tool.outcomes)):
            return ToolResult(outcome)
        facts = {}
        for name, result in tool.results.items():
            with suppress(ValueError, OverflowError, *([Undecided] if result.optional else [])):
                facts[name] = self._to_fact(answer.at(result.source), result.type)
            if name not in facts and not result.optional:
                raise Undecided(f"its answer has no {result.type} at {result.source}")
        return ToolResult(outcome, facts)

    def _part(self, value: Any, argument: Argument) -> Any:
        match value, argument.part:
            case _, "":
                return value
            case Visit(), "day":
                return self._language.format_day(value.start.date())
            case Visit(), "time":
                return self._language.format_time(value.start.time())
        return getattr(value, argument.part)

    def _to_send(self, value: Any, sort: ValueType) -> Value:
        if isinstance(value, datetime):
            moment = value.date() if sort == "date" else value.replace(tzinfo=self._site.zone, microsecond=0)
            return moment.isoformat()
        text = as_text(value)
        match sort:
            case "yes_no":
                return bool(value)
            case "digits":
                return str(_digits(text))
            case "integer":
                return int(text)
            case "number" | "money":
                return float(text)
            case "phone":
                return self._international(text)
        return text

    def _international(self, text: str) -> str:
        """Only within the site's country, so that no caller can run up a bill for texts abroad."""
        country = self._site.profile.country
        number = phonenumbers.parse(text, country)
        whole = (
            phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
        )
        if not whole or number.country_code != phonenumbers.country_code_for_region(country):
            raise ValueError
        return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)

    def _to_fact(self, value: Any, sort: ValueType) -> Any:
        """Numbers become text, so that 0 is a known value like any other."""
        if not isinstance(value, str | int | Decimal):
            raise ValueError
        if len(text := as_text(value)) > LONGEST_TEXT:
            raise ValueError  # cutting it short could change what it means
        text = " ".join("".join(each if each.isprintable() else " " for each in text).split())
        match sort:
            case "text" if text:
                return text
            case "digits" | "phone":
                return _digits(text)
            case "integer" if _NUMBER.fullmatch(text) and Decimal(text) % 1 == 0:
                return str(int(Decimal(text)))
            case "number" if _NUMBER.fullmatch(text):
                return f"{Decimal(text).normalize():f}"
            case "money" if _NUMBER.fullmatch(text):
                return f"{Decimal(text):.2f}"
            case "yes_no" if text.lower() in _YES_NO:
                return _YES_NO[text.lower()]
            case "date":
                return datetime.fromisoformat(
                    text
                ).date()  # as written: servers pad a bare day to midnight UTC
            case "datetime" if len(text) > len(date.min.isoformat()):  # a bare day is not midnight
                return self._local(text)
        raise ValueError

    def _local(self, text: str) -> datetime:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(self._site.zone).replace(tzinfo=None) if moment.tzinfo else moment


def _digits(text: str) -> Digits:
    if not re.fullmatch(r"[0-9]+", digits := re.sub(r"[ ()+.-]", "", text)):
        raise ValueError
    return Digits(digits)
