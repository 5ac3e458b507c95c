"""The dialogue: a state and an input go in, and the next move comes out."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from appliance.dialogue import keypad, repairs, reprompts, steps, transfers, waiting
from appliance.dialogue.converse import step as converse
from appliance.dialogue.draft import Draft, Next, Speaker
from appliance.dialogue.meaning import URGENT, Meaning
from appliance.dialogue.moves import Heard, Input, Keyed, Line, Overdue, Silence, ToolResult, Wish
from appliance.dialogue.script import Digits, MissingFact
from appliance.dialogue.state import Opening, State
from appliance.languages import Language, load_language
from appliance.site.model import Site

__all__ = ["Dialogue", "Opening"]


class Dialogue:
    """It starts in `language`, and takes a state in any of the site's."""

    def __init__(self, site: Site, language: Language) -> None:
        self.speakers = {
            code: Speaker(site.speaking(code), language if code == language.code else load_language(code))
            for code in site.languages
        }
        first = self.speakers[language.code]
        self.site, self.script, self.understander = first.site, first.script, first.understander

    def start(self, flow: str, now: datetime, opening: Opening) -> Next:
        speaker = self.speakers[opening.language or self.site.language]
        caller_id, closure = opening.caller_id, opening.closure
        facts: dict[str, str] = {"office": "closure" if closure is not None else self._office(now)}
        if caller_id.isdigit():
            facts["caller_id"] = Digits(caller_id)
        if closure is not None:
            usual = " ".join(line.text for line in speaker.script.stock("closure"))
            facts["closure_notice"] = speaker.site.phrases.find(closure) or usual
        notice = speaker.script.stock("recorded") if opening.recorded and not opening.returned else ()
        said = tuple(replace(line, role="notice") for line in notice)
        state = State(caller_id, closure is not None, facts, speaker.site.language, unsaid=said)
        if opening.returned:
            state = replace(state, transfer="emergency" if opening.returned == "urgent" else "ordinary")
            return self._draft(state, now, transfers.after_failure)
        return self._draft(
            replace(state, greeted=(flow, opening)), now, lambda draft: self._greet(draft, flow)
        )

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
        return waiting.reassurance(self._open(move.state, now), move)

    def catch_up(self, move: Next, given: Input, now: datetime) -> Next:
        """Tells how the write ended, and then answers what was said while it ran."""
        telling = tuple(line for line in move.lines if line.tells)
        return self.answer(replace(move.state, unsaid=telling), given, now) if move.expect else move

    def _answer(self, draft: Draft, given: Input) -> Next:
        match given:
            case Heard(meaning, lines_heard):
                patient, language = draft.fact("patient"), draft.understander.language
                if patient and meaning.name and language.names_match(meaning.name, patient.name):
                    meaning = replace(meaning, name=draft.fact("name"))  # said again, spelled another way
                return self._hear(draft, meaning, lines_heard)
            case Keyed(keys, lines_heard):
                return self._hear(draft, keypad.read(draft, keys), lines_heard)
            case Silence(held):
                return reprompts.silence(draft, held)
            case Overdue():
                return transfers.give_up(draft, "handing_over")
        return transfers.after_failure(draft)

    def _greet(self, draft: Draft, flow: str) -> Next:
        others = (speaker for speaker in self.speakers.values() if speaker.site is not draft.site)
        draft.before_question = tuple(line for speaker in others for line in speaker.script.language_offer())
        return steps.begin(draft, flow)

    def _hear(self, draft: Draft, meaning: Meaning, lines_heard: int | None) -> Next:
        state, code = draft.state, meaning.language
        if code not in self.speakers or code == draft.site.language:
            return repairs.hear(draft, meaning, lines_heard)
        assert code
        draft = self._open(replace(state, language=code, silences=0, failures=0), draft.now)
        if meaning.intent in URGENT or state.stalls >= repairs.MOST_STALLS:
            return repairs.hear(draft, meaning, lines_heard)
        if state.greeted:  # they may have understood none of it, the emergency number included
            flow, opening = state.greeted
            return self.start(flow, draft.now, replace(opening, language=code))
        draft.update(stalls=state.stalls + 1)
        draft.preface("language_chosen")
        return reprompts.ask_again(draft)

    def _open(self, state: State, now: datetime) -> Draft:
        speaker = self.speakers[state.language or self.site.language]
        return Draft(speaker, self.speakers[self.site.profile.language], state, now)

    def _draft(self, state: State, now: datetime, write: Callable[[Draft], Next]) -> Next:
        draft = self._open(state, now)
        try:
            return write(draft)
        except MissingFact:  # `check` rules this out, except for a correction to a task already finished
            return transfers.give_up(draft, "trouble")

    def _office(self, now: datetime) -> str:
        calendar = self.site.calendar
        if calendar.is_open(self.site.profile.office_hours, now):
            return "open"
        return "holiday" if now.date() in calendar.holidays else "closed"
