"""The dialogue: a state and an input go in, and the next move comes out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from appliance.dialogue import keypad, repairs, reprompts, steps, transfers, waiting
from appliance.dialogue.converse import step as converse
from appliance.dialogue.draft import Draft, Next
from appliance.dialogue.moves import Heard, Input, Keyed, Line, Overdue, Returned, Silence, ToolResult, Wish
from appliance.dialogue.script import Digits, MissingFact, Script
from appliance.dialogue.state import State
from appliance.dialogue.understanding import Understander
from appliance.languages.protocol import Language
from appliance.site.model import Site


@dataclass(frozen=True)
class Opening:
    caller_id: str = ""
    closure: str | None = None  # the notice to give while the closure switch is on, which may be empty
    recorded: bool = False
    returned: Returned | None = None


class Dialogue:
    def __init__(self, site: Site, language: Language) -> None:
        self.site = site
        self.script = Script(site, language)
        self.understander = Understander(language, site.vocabulary)
        self._language = language

    def start(self, flow: str, now: datetime, opening: Opening) -> Next:
        caller_id, closure = opening.caller_id, opening.closure
        facts: dict[str, str] = {"office": "closure" if closure is not None else self._office(now)}
        if caller_id.isdigit():
            facts["caller_id"] = Digits(caller_id)
        if closure is not None:
            facts["closure_notice"] = closure or " ".join(line.text for line in self.script.stock("closure"))
        notice = self.script.stock("recorded") if opening.recorded and not opening.returned else ()
        said = tuple(replace(line, role="notice") for line in notice)
        state = State(caller_id, closure is not None, facts, unsaid=said)
        if opening.returned:
            state = replace(state, transfer="emergency" if opening.returned == "urgent" else "ordinary")
            return self._draft(state, now, transfers.after_failure)
        return self._draft(state, now, lambda draft: steps.begin(draft, flow))

    def answer(self, state: State, given: Input, now: datetime) -> Next:
        return self._draft(state, now, lambda draft: self._answer(draft, given))

    def resume(self, state: State, result: ToolResult, now: datetime) -> Next:
        return self._draft(state, now, lambda draft: steps.resume(draft, result))

    def consider(self, move: Next, part: str | Wish | None, now: datetime) -> Next:
        """Takes the next part of the LLM's answer: a clause, a tool that it wants, or None at its end."""
        thought = move.thought
        assert thought
        return self._draft(move.state, now, lambda draft: converse.consider(draft, thought, part))

    def waiting(self, move: Next, again: bool, now: datetime) -> Next:
        """For a tool that proves slow. Resume from this move's state, or its lines are said twice."""
        return self._draft(move.state, now, lambda draft: waiting.begin(draft, move, again))

    def reassurance(self, move: Next, now: datetime) -> tuple[Line, ...]:
        return waiting.reassurance(Draft(self.site, self.script, self.understander, move.state, now), move)

    def catch_up(self, move: Next, given: Input, now: datetime) -> Next:
        """Tells how the write ended, and then answers what was said while it ran."""
        telling = tuple(line for line in move.lines if line.tells)
        return self.answer(replace(move.state, unsaid=telling), given, now) if move.expect else move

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
            case Overdue():
                return transfers.give_up(draft, "handing_over")
        return transfers.after_failure(draft)

    def _draft(self, state: State, now: datetime, write: Callable[[Draft], Next]) -> Next:
        draft = Draft(self.site, self.script, self.understander, state, now)
        try:
            return write(draft)
        except MissingFact:  # `check` rules this out, except for a correction to a task already finished
            return transfers.give_up(draft, "trouble")

    def _office(self, now: datetime) -> str:
        calendar = self.site.calendar
        if calendar.is_open(self.site.profile.office_hours, now):
            return "open"
        return "holiday" if now.date() in calendar.holidays else "closed"
