"""Joins the rules and the LLM for one utterance."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime

from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.dialogue.understanding import Understander
from appliance.dialogue.understanding.weighing import weigh
from appliance.languages import Language
from models.llm import Answer, Prompt, Question


def prompts(language: Language) -> tuple[Prompt]:
    """The prefixes to prepare. They hold nothing of a site, so they are saved once."""
    lesson = language.lesson
    foremost = (Intent.EMERGENCY.value, Intent.SELF_HARM.value)
    return (Prompt(lesson.instructions, lesson.shown, lesson.taught, foremost),)


async def understand(
    understander: Understander,
    text: str,
    expectation: Expectation,
    now: datetime,
    ask: Callable[[Question], Awaitable[Answer]],
) -> Meaning:
    """Has no side effects, so it may run at every pause."""
    meaning = understander.read(text, expectation, now)
    if meaning.settled:
        return meaning
    (prompt,) = prompts(understander.language)
    answer = await ask(Question(prompt, text))
    return weigh(meaning, expectation, answer.chances) if answer.chances else replace(meaning, settled=True)
