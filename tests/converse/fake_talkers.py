"""Stand-ins for the LLM. Unlike a real one under its grammar, they may ask for anything."""

import asyncio
import re

from models.talker import Spent, Use


class FakeTalker:
    """Gives its scripted answers in turn: text, a `Use`, or both."""

    def __init__(self, *answers, seconds_a_word=0.0):
        self.answers, self.talks, self.words_written = list(answers), [], 0
        self._delay = seconds_a_word

    def next_answer(self):
        return self.answers.pop(0)

    async def __call__(self, talk):
        self.talks.append(talk)
        answer = self.next_answer()
        for part in answer if isinstance(answer, tuple) else (answer,):
            for piece in re.findall(r" ?\S+", part) if isinstance(part, str) else (part,):
                await asyncio.sleep(self._delay)
                self.words_written += 1
                yield piece
        yield Spent(1, 1)


def use(tool, **arguments):
    return Use(tool, arguments)


def verify(name, born, ending):
    return use("verify_identity", name=name, birth_date=born, phone_ending=ending)


def book(*pairs):
    return use("book", bookings=[{"patient": patient, "slot": slot} for patient, slot in pairs])
