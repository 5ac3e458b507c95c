"""The dialogue: a state and an input go in, and the next move comes out."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from appliance.dialogue import keypad, repairs, reprompts, steps, transfers
from appliance.dialogue.draft import Draft, Next
from appliance.dialogue.moves import Heard, Input, Keyed, Silence, ToolResult
from appliance.dialogue.script import Digits, MissingFact, Script
from appliance.dialogue.state import State
from appliance.languages.protocol import Language
from appliance.site.model import Site


class Dialogue:
    def __init__(self, site: Site, language: Language) -> None:
        self.site = site
        self.script = Script(site, language)
        self._language = language

    def start(self, flow: str, now: datetime, caller_id: str = "", closure: str | None = None) -> Next:
        """`closure` is the notice to give while the closure switch is on, which may be empty."""
        facts: dict[str, str] = {"office": "closure" if closure is not None else self._office(now)}
        if caller_id.isdigit():
            facts["caller_id"] = Digits(caller_id)
        if closure is not None:
            facts["closure_notice"] = closure or " ".join(line.text for line in self.script.stock("closure"))
        state = State(caller_id, closure is not None, facts)
        return self._draft(state, now, lambda draft: steps.begin(draft, flow))

    def answer(self, state: State, given: Input, now: datetime) -> Next:
        return self._draft(state, now, lambda draft: self._answer(draft, given))

    def resume(self, state: State, result: ToolResult, now: datetime) -> Next:
        return self._draft(state, now, lambda draft: steps.resume(draft, result))

    def _answer(self, draft: Draft, given: Input) -> Next:
        match given:
            case Heard(meaning, lines_heard):
                patient = draft.fact("patient")
                if patient and meaning.name and self._language.names_match(meaning.name, patient.name):
                    meaning = replace(meaning, name=draft.fact("name"))  # said again, spelled another way
                return repairs.hear(draft, meaning, lines_heard)
            case Keyed(keys, lines_heard):
                return repairs.hear(draft, keypad.read(draft, self._language, keys), lines_heard)
            case Silence(held):
                return reprompts.silence(draft, held)
        return transfers.after_failure(draft)

    def _draft(self, state: State, now: datetime, write: Callable[[Draft], Next]) -> Next:
        draft = Draft(self.site, self.script, state, now)
        try:
            return write(draft)
        except MissingFact:  # `check` rules this out, except for a correction to a task already finished
            return transfers.give_up(draft, "trouble")

    def _office(self, now: datetime) -> str:
        calendar = self.site.calendar
        if calendar.is_open(self.site.profile.office_hours, now):
            return "open"
        return "holiday" if now.date() in calendar.holidays else "closed"
