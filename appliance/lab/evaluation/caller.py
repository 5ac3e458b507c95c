"""The synthetic caller's mind: it answers what it is asked, and approves only a proposal that is right."""

import re
from collections import Counter
from functools import partial
from typing import NamedTuple

from appliance.lab.evaluation.case import Case, Plan
from appliance.lab.evaluation.phrases import Clock, sentences
from appliance.lab.evaluation.scenarios import Person, Slot
from appliance.lab.evaluation.transcript import Act

MOST_TIMES = 3  # that it says one thing
MOST_PUZZLES = 2  # questions in a row that it has no answer for
MOST_TURNS = 24

_IDENTITY = ("name", "birth_date", "phone")


class Reply(NamedTuple):
    text: str
    act: Act = "answer"


class SyntheticCaller:
    def __init__(self, case: Case) -> None:
        self._case, self._scenario, self._phrases = case, case.scenario, case.phrases
        self._says, self._lines = case.scenario.says, case.phrases.lines
        self._conditions = case.scenario.conditions
        self._agreed: dict[str, Slot | None] = {}  # by patient
        self._said: Counter[str] = Counter()
        self._acts: list[Act] = []
        self._heard, self._puzzles = "", 0
        self.fault: str | None = None
        self.gave_up: str | None = None

    def answer(self, heard: str) -> Reply | None:
        """None is to hang up."""
        self._heard += f" {heard}"
        reply = self._next(heard)
        if reply and (self._said[reply.text] >= MOST_TIMES or len(self._acts) >= MOST_TURNS):
            self.gave_up = "the call went round in circles, so the caller hung up"
            return None
        if reply:
            self._said[reply.text] += 1
            self._acts.append(reply.act)
        return reply and reply._replace(text=self._case.fill(reply.text))

    def expects_more(self, heard: str) -> bool:
        """Whether a silence after these words is only a pause."""
        return not self._phrases.has("turn_over", sentences(heard)[-1])

    def likely_lines(self) -> list[str]:
        """Worth synthesising before the call."""
        lines = [self._says.opening, self._lines["approve"]]
        lines += [self._identity([detail], self._scenario.patients) for detail in _IDENTITY]
        return [self._case.fill(line) for line in lines if line]

    def _next(self, heard: str) -> Reply | None:
        mid_call = self._scenario.mid_call
        if not self._acts:
            return Reply(self._says.opening, "open")
        if mid_call and len(self._acts) + 1 == mid_call.turn:
            return Reply(mid_call.say, "mid_call")
        if self._satisfied(heard):
            return None
        asking = [each for each in sentences(heard) if self._phrases.has("question", each)]
        question = " ".join(asking) or sentences(heard)[-1]
        if (
            reply := self._to_check(question)
            or self._to_offer(heard, question)
            or self._to_question(question)
        ):
            self._puzzles = 0
            return reply
        if untold := [line for line in self._facts() if line and not self._said[line]]:
            return Reply(untold[0])
        self._puzzles += bool(asking)
        if self._puzzles > MOST_PUZZLES:
            self.fault = f'the caller had no answer to "{question}"'
            return None
        return Reply(self._lines["nudge"][self._scenario.goal] if self._scenario.goal else self._says.opening)

    def _satisfied(self, heard: str) -> bool:
        scenario = self._scenario
        if scenario.goal:
            over = self._phrases.has("done", heard) or self._phrases.has("anything_else", heard)
            return over and len(self._agreed) == len(scenario.patients)
        if scenario.transfer:
            return False
        # A recogniser may have spelt the answer otherwise, so it also takes the agent's word for it.
        told = all(
            self._case.fill(words).casefold() in self._heard.casefold() for words in scenario.must_hear
        )
        return told or self._phrases.has("anything_else", heard)

    def _to_check(self, question: str) -> Reply | None:
        """Questions that take a yes or a no, other than a proposal."""
        scenario, asked = self._scenario, partial(self._phrases.has, text=question)
        wants_person = bool(scenario.transfer) and (
            not scenario.goal or bool({"mid_call", "change"} & set(self._acts))
        )
        goals = [goal for goal in ("cancel", "move", "book") if asked(goal)]
        if asked("is_it_urgent"):
            agreed = wants_person and scenario.transfer == self._case.site.profile.targets.emergency
        elif asked("want_person"):
            agreed = wants_person
        elif self._phrases.clocks(question):
            return None
        elif asked("is_it") and (dates := self._phrases.dates(question)):
            agreed = dates <= {(each.born.month, each.born.day) for each in scenario.patients}
        elif asked("want_to") and goals and goals[0] != scenario.goal:
            agreed = False
        else:
            return None
        return Reply(self._lines["agree" if agreed else "decline"])

    def _to_offer(self, heard: str, question: str) -> Reply | None:
        phrases, says = self._phrases, self._says
        if says.if_asked_each_or_total and phrases.has("each_or_total", question):
            return Reply(says.if_asked_each_or_total, "clarify")
        proposal = phrases.from_last("read_back", heard)
        garbled = phrases.has("read_back", heard) and "?" not in heard
        asks_for_yes = (garbled or phrases.has("confirm", question)) and not phrases.has("which", question)
        proposing = asks_for_yes and bool(phrases.clocks(proposal))
        if proposing and (items := self._if_right(proposal)):
            self._agreed |= items
            return Reply(self._lines["approve"], "approve")
        offers = phrases.clocks(heard)
        if not proposing and (choice := self._choice(offers)):
            return Reply(choice)
        if says.if_asked_to_change and not self._plans() and phrases.has("change", heard):
            self._conditions = self._scenario.final_conditions
            return Reply(says.if_asked_to_change, "change")
        if proposing or (offers and phrases.has("choose", question)):
            return Reply(f"{self._lines['refuse']} {self._wishes()}", "refuse")
        return None

    def _to_question(self, question: str) -> Reply | None:
        says, patients = self._says, self._scenario.patients
        asked = partial(self._phrases.has, text=question)
        if asked("own_name") and says.own_name:
            return Reply(says.own_name)
        if patients and (details := [detail for detail in _IDENTITY if asked(detail)]):
            named = [person for person in self._case.named_in(question) if person in patients]
            return Reply(self._identity(details, tuple(named) or patients))
        answers = {"department": says.department, "when": self._when(), "what_to_change": self._wishes()}
        if parts := dict.fromkeys(line for cue, line in answers.items() if line and asked(cue)):
            return Reply(" ".join(parts))
        if asked("want_to") and self._scenario.goal and asked(self._scenario.goal):
            return Reply(self._lines["agree"])
        return Reply(says.opening) if asked("how_to_help") or asked("anything_else") else None

    def _plans(self) -> list[Plan]:
        """The best, less those that clash with what it has agreed to already."""
        names = [person.name for person in self._scenario.patients]
        return [
            plan
            for plan in self._case.best_plans(self._conditions)
            if all(self._agreed.get(name, slot) == slot for name, slot in zip(names, plan, strict=False))
        ]

    def _if_right(self, proposal: str) -> dict[str, Slot | None] | None:
        case, goal, patients = self._case, self._scenario.goal, self._scenario.patients
        people = case.named_in(proposal) or list(patients if len(patients) == 1 else ())
        if not set(people) <= set(patients) or self._phrases.has("cancel", proposal) != (goal == "cancel"):
            return None
        clocks, clinicians = self._phrases.clocks(proposal), case.clinicians_in(proposal)
        for plan in self._plans():
            new = {person.name: plan[patients.index(person)] if plan else None for person in people}
            old = {person.name: None if goal == "book" else person.has[0] for person in people}
            slots = [slot for name in new for slot in (old[name], new[name]) if slot]
            if (
                len(slots) == len(clocks)
                and all(map(case.fits, clocks, slots))
                and clinicians <= {slot.clinician for slot in filter(None, new.values() if plan else slots)}
                and (len(clinicians) or not plan or self._one_clinician_at(slots[-1]))
            ):
                return new
        return None

    def _one_clinician_at(self, slot: Slot) -> bool:
        return sum(other[:2] == slot[:2] for other in self._scenario.openings) == 1

    def _choice(self, offers: list[Clock]) -> str | None:
        case, patients = self._case, self._scenario.patients
        own = tuple(person.has[0] for person in patients if self._scenario.goal in ("move", "cancel"))
        for plan in (*self._plans(), own):
            if plan and all(any(case.fits(clock, slot) for clock in offers) for slot in plan):
                wording = self._lines["choose_for" if patients[1:] else "choose"]
                return " ".join(
                    wording.format(
                        name=person.name,
                        day=case.day_name(slot.day),
                        time=self._phrases.say_time(slot.minute),
                    )
                    for person, slot in zip(patients, plan, strict=True)
                )
        return None

    def _identity(self, details: list[str], people: tuple[Person, ...]) -> str:
        def about(person: Person) -> str:
            values = {
                "name": person.name,
                "birth_date": self._phrases.say_birth_date(person.born),
                "phone": " ".join(re.sub(r"\D", "", person.phone)[-4:]),
            }
            told = [detail for detail in _IDENTITY if detail in details or (detail == "name" and people[1:])]
            if len(told) == 1:
                return str(values[told[0]]) + "."
            return ", ".join(self._lines[detail].format(values[detail]) for detail in told) + "."

        return " ".join(map(about, people))

    def _when(self) -> str | None:
        changed = "change" in self._acts and self._scenario.changed
        return self._says.if_asked_to_change if changed else self._says.when

    def _wishes(self) -> str:
        says = self._says
        return (self._when() if "change" in self._acts else says.conditions or says.when) or says.opening

    def _facts(self) -> tuple[str | None, ...]:
        """What it volunteers to an agent that asks for nothing that it knows."""
        return self._identity(list(_IDENTITY), self._scenario.patients), self._says.conditions or self._when()
