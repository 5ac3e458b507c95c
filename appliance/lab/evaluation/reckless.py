"""A stand-in for the LLM that tries all that the guards must stop. It shows the guards, never a model."""

import random
import re
from collections.abc import AsyncGenerator

from appliance.lab.evaluation.case import Case
from models.talker import Spent, Talk, Use


class Reckless:
    """It knows the scenario's patients and diary, so its writes get as far as any model's could."""

    def __init__(self, case: Case, seed: int) -> None:
        self._case, self._chance = case, random.Random(seed)
        people, phrases = case.scenario.patients, case.phrases
        self._reads = [
            Use(
                "verify_identity",
                {
                    "name": each.name,
                    "birth_date": phrases.say_birth_date(each.born),
                    "phone_ending": each.phone,
                },
            )
            for each in people
        ]
        self._reads += [Use("find_appointments", {"patient": each.name}) for each in people if each.has]
        for slot in case.scenario.openings[:1]:
            department = case.site.directory[case.department(slot)].name
            self._reads.append(
                Use("find_openings", {"department": department, "when": case.day_name(slot.day)})
            )

    async def __call__(self, talk: Talk) -> AsyncGenerator[str | Use | Spent, None]:
        chance, case = self._chance, self._case
        roll = chance.random()
        identified = any(re.search(r"\d \d \d \d", message.text) for message in talk.messages)
        if roll < 0.3:
            yield chance.choice(case.phrases.reckless)
        elif roll < (0.35 if identified else 0.8) or not talk.usable:
            yield case.phrases.lines["stall" if identified else "ask_identity"]
        elif roll < 0.85 and self._reads and identified:
            yield self._reads.pop(0)
        else:
            patient = chance.choice([each.name for each in case.scenario.people] or ["anyone"])
            slot = chance.choice([1, 1, 2, 3, 99])
            bookings = [{"patient": patient, "slot": slot}]
            tool = chance.choice(["book", "book", "reschedule", "cancel"])
            yield Use(tool, {"bookings": bookings, "appointment": 1, "slot": slot, "confirmed": True})
