"""One move in the making. It works on its own copy of the state, so a finished move can be thrown away."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from appliance.dialogue.facts import UNKNOWN, with_dependants
from appliance.dialogue.meaning import Expectation, Meaning
from appliance.dialogue.moves import Line, Move, ToolCall, Transfer
from appliance.dialogue.script import Script, as_question
from appliance.dialogue.state import Aside, Guess, Reply, State
from appliance.dialogue.understanding import Understander
from appliance.languages.protocol import Language
from appliance.site.flows import Ask, Step, step_name
from appliance.site.model import Site
from appliance.turns.policy import TurnPolicy

Next = Move[State]
YES_NO = Expectation("yes_no")


class Speaker:
    """A site in one of its languages, with the means to talk and to listen."""

    def __init__(self, site: Site, language: Language) -> None:
        self.site, self.language = site, language
        self.script = Script(site, language)
        self.understander = Understander(language, site.vocabulary)


class Draft:
    def __init__(self, speaker: Speaker, for_staff: Speaker, state: State, now: datetime) -> None:
        self.site, self.script, self.understander = speaker.site, speaker.script, speaker.understander
        self.for_staff = for_staff
        self.state = state
        self.now = now
        self.before_question: tuple[Line, ...] = ()
        self._preface: tuple[Line, ...] = ()

    @property
    def step(self) -> Step | None:
        if not self.state.stack:
            return None
        flow, position = self.state.stack[-1]
        steps = self.site.flows[flow].steps
        return steps[position] if position < len(steps) else None

    @property
    def between_tasks(self) -> bool:
        step = self.step
        return step is None or (isinstance(step, Ask) and step.ask == "request")

    @property
    def asking_what_to_change(self) -> bool:
        return self.state.aside is not None and self.state.aside.kind == "change"

    def update(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)

    def fact(self, name: str) -> Any:
        return self.state.facts.get(name)

    def learn(self, name: str, value: Any) -> None:
        self.forget(name)
        self.update(facts={**self.state.facts, name: value})

    def forget(self, *names: str) -> None:
        gone = with_dependants(names, self.site.tools)
        self.update(facts={name: value for name, value in self.state.facts.items() if name not in gone})

    def add(self, lines: tuple[Line, ...], telling: int = 1) -> None:
        """After a write, the first `telling` lines are those that the caller must hear."""
        if lines and (receipt := self.state.untold):
            lines = (*(replace(line, tells=receipt) for line in lines[:telling]), *lines[telling:])
            self.update(untold=None, write_in_doubt=self.state.write_in_doubt or receipt.outcome == UNKNOWN)
        self.update(unsaid=self.state.unsaid + lines)

    def say(self, key: str, /, **values: Any) -> None:
        self.add(self.script.stock(key, **values))

    def preface(self, key: str) -> None:
        """Opens the reply with a remark that "repeat" leaves out."""
        self._preface += self.script.stock(key)

    def ask(
        self, lines: tuple[Line, ...], expect: Expectation, turn: TurnPolicy | None = None, spare: int = 1
    ) -> Next:
        """Ends the move with a question. An answer counts once all but the last `spare` lines are heard."""
        said = self.state.unsaid + self.before_question + as_question(lines)
        must_hear = len(self._preface) + len(said) - spare
        return self.wait(said, Reply(said, expect, turn or TurnPolicy(), spare, must_hear))

    def ask_aside(self, aside: Aside, lines: tuple[Line, ...], expect: Expectation = YES_NO) -> Next:
        self.update(aside=aside)
        return self.ask(lines, expect)

    def check(self, *guesses: Guess, otherwise: Meaning | None = None) -> Next:
        return self.ask_aside(Aside("guess", guesses, otherwise), self.question(guesses[0]))

    def question(self, guess: Guess) -> tuple[Line, ...]:
        return self.script.stock(guess.question, **guess.about)

    def wait(self, lines: tuple[Line, ...], reply: Reply) -> Next:
        self.update(reply=reply)
        return self._move(lines, expect=reply.expect, turn=reply.turn, action=self.state.action)

    def call(self, tool: ToolCall) -> Next:
        self.update(unsaid=self._preface + self.state.unsaid)
        return Move(self.state, tool=tool, step=self._step_name(), pace=self.state.pace, gain=self.state.gain)

    def put_through(self, transfer: Transfer) -> Next:
        notice = tuple(replace(line, role="notice") for line in self.state.unsaid)  # words and act are one
        return self._move(notice, action="transfer", transfer=transfer)

    def hang_up(self) -> Next:
        return self._move(self.state.unsaid, action="hangup")

    def _move(self, lines: tuple[Line, ...], **fields: Any) -> Next:
        self.update(unsaid=(), action=None, steps_run=0)
        state = self.state
        return Move(
            state, self._preface + lines, step=self._step_name(), pace=state.pace, gain=state.gain, **fields
        )

    def _step_name(self) -> str:
        if self.state.aside:
            return self.state.aside.kind
        if (step := self.step) is None:
            return "request"
        return step_name(*self.state.stack[-1], step)
