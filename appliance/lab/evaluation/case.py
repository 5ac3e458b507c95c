"""A scenario at a site on a date, and its right outcome, found by trying every choice of slots."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise, permutations
from typing import NamedTuple

from appliance.lab.evaluation.phrases import Clock, Phrases, phrases_of
from appliance.lab.evaluation.scenarios import Conditions, Person, Scenario, Slot
from appliance.site.faults import suggest
from appliance.site.model import Site


class Visit(NamedTuple):
    patient: str  # by name
    slot: Slot

    def __str__(self) -> str:
        return f"{self.patient}, {self.slot}"


Plan = tuple[Slot, ...]  # a new slot for each of the caller's patients, in their order


@dataclass(frozen=True)
class Case:
    name: str
    scenario: Scenario
    site: Site
    today: date

    @property
    def phrases(self) -> Phrases:
        return phrases_of(self.scenario.language)

    def date_of(self, day: int) -> date:
        return self.today + timedelta(days=day)

    def day_name(self, day: int) -> str:
        return self.phrases.weekdays[self.date_of(day).weekday()]

    def fill(self, line: str) -> str:
        return re.sub(r"\{day ?(\d)\}", lambda found: self.day_name(int(found[1])), line)

    def fits(self, clock: Clock, slot: Slot) -> bool:
        return clock.is_at(slot.minute) and clock.weekday in (None, self.date_of(slot.day).weekday())

    def named_in(self, text: str) -> list[Person]:
        """In the order in which they are first named. A family shares a surname, so that does not count."""
        words = [word for person in self.scenario.people for word in person.name.split()]
        places = []
        for person in self.scenario.people:
            own = [re.escape(word) for word in person.name.split() if words.count(word) == 1]
            if found := re.search(rf"(?<!\w)({'|'.join(own) or re.escape(person.name)})(?![a-z])", text):
                places.append((found.start(), person))
        return [person for _, person in sorted(places, key=lambda place: place[0])]

    def clinicians_in(self, text: str) -> set[str]:
        ids = {slot.clinician for slot in self.scenario.slots}
        return {each for each in ids if self.site.directory[each].name.casefold() in text.casefold()}

    def department(self, slot: Slot) -> str:
        return self.site.directory[slot.clinician].department or slot.clinician

    def price(self, slot: Slot) -> float:
        booking = self.site.profile.booking
        rules = (
            booking.departments.get(slot.clinician),
            booking.departments.get(self.department(slot)),
            booking,
        )
        return next((float(each.price) for each in rules if each and each.price), 0.0)

    @cached_property
    def diary_before(self) -> frozenset[Visit]:
        return frozenset(Visit(person.name, slot) for person in self.scenario.people for slot in person.has)

    def diary_after(self, plan: Plan) -> frozenset[Visit]:
        scenario = self.scenario
        old = {Visit(each.name, each.has[0]) for each in scenario.patients if scenario.goal != "book"}
        return self.diary_before - old | set(map(Visit, (each.name for each in scenario.patients), plan))

    def best_plans(self, conditions: Conditions) -> list[Plan]:
        """All that are equally good; none if the conditions cannot be met."""
        if self.scenario.goal in (None, "cancel"):
            return [()] if self.scenario.goal else []

        def rank(plan: Plan) -> tuple[float, ...]:
            if conditions.prefer == "earliest":
                return max(plan)[:2]
            return (sum(map(self.price, plan)),) if conditions.prefer else ()

        usable = [slot for slot in self.scenario.openings if self._suits(slot, conditions)]
        plans = [
            p for p in permutations(usable, len(self.scenario.patients)) if self._go_together(p, conditions)
        ]
        best = min(map(rank, plans), default=())
        return [plan for plan in plans if rank(plan) == best]

    def _suits(self, slot: Slot, wanted: Conditions) -> bool:
        return (
            wanted.department in (None, self.department(slot))
            and wanted.clinician in (None, slot.clinician)
            and (not wanted.days or slot.day in wanted.days)
            and wanted.earliest <= slot.minute <= wanted.until - self.scenario.minutes
            and (not wanted.budget_each or self.price(slot) <= wanted.budget_each)
        )

    def _go_together(self, plan: Plan, wanted: Conditions) -> bool:
        length = self.scenario.minutes
        adjoining = all(a.day == b.day and a.minute + length == b.minute for a, b in pairwise(sorted(plan)))
        return (
            (adjoining or not wanted.back_to_back)
            and (len({slot.clinician for slot in plan}) == 1 or not wanted.same_clinician)
            and (not wanted.budget or sum(map(self.price, plan)) <= wanted.budget)
        )

    def faults(self) -> Iterator[str]:
        """What keeps it from running at this site."""
        scenario, directory = self.scenario, self.site.directory
        both = (scenario.conditions, scenario.final_conditions)
        ids = [scenario.transfer, *(slot.clinician for slot in scenario.slots)]
        ids += [entry for each in both for entry in (each.department, each.clinician)]
        if unknown := [entry for entry in ids if entry and entry not in directory]:
            yield f"the site's directory has no id {unknown[0]}; {suggest(unknown[0], directory)}"
        elif any(each.budget or each.budget_each or each.prefer == "cheapest" for each in both) and not all(
            map(self.price, scenario.openings)
        ):
            yield "a condition is about money, but an opening has no price; set booking's price in site.yaml"
        elif scenario.changed and self.best_plans(scenario.conditions):
            yield "the first conditions can be met, so nobody would ask for a change; remove changed"
        elif scenario.goal and not scenario.transfer and not self.best_plans(scenario.final_conditions):
            yield "no opening meets the conditions; add one, or add transfer: operator if that is the point"
