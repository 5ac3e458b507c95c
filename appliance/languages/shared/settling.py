"""From all that a language's grammars found in a turn to one answer and one intent."""

from collections.abc import Sequence
from dataclasses import replace

from appliance.dialogue.meaning import Expectation, Intent, Kind, Meaning
from appliance.languages.shared.hours import fitting

PLEASANTRIES = frozenset((Intent.GREETING, Intent.THANKS, Intent.WAIT))
TASKS = (Intent.BOOK, Intent.CANCEL, Intent.RESCHEDULE, Intent.LOOK_UP)
DECLINABLE = (*TASKS[:3], Intent.OPERATOR, Intent.REACH, Intent.CALLBACK, Intent.INTERPRETER)
_DOUBTS = {Intent.DONT_KNOW, Intent.STOP, Intent.REPEAT}


def gives_value(meaning: Meaning) -> bool:
    values = (meaning.birth_dates, meaning.name, meaning.digits, meaning.entries, meaning.when)
    return any(values) or meaning.choice is not None


def with_choice(meaning: Meaning, expectation: Expectation) -> Meaning:
    """A day or time that fits just one offer chooses it."""
    fits = fitting(meaning.when, expectation.offers) if meaning.when and meaning.choice is None else []
    return replace(meaning, choice=fits[0]) if len(fits) == 1 else meaning


def settled_yes(
    meaning: Meaning, expectation: Expectation, intents: Sequence[Intent], changes: bool
) -> bool | None:
    """`changes` is true when the words ask for something else: "rather", "instead"."""
    yes, offers = meaning.yes, expectation.offers
    if expectation.kind != "yes_no":
        # In "Monday, no, Tuesday" the "no" belongs to the correction.
        yes = None if yes is False and gives_value(meaning) and not meaning.disputed else yes
    elif meaning.when and offers and not fitting(meaning.when, offers):
        yes = None if yes else False
    elif yes is None and gives_value(meaning) and PLEASANTRIES.issuperset(intents):
        yes = False if changes else None
    return None if yes and _DOUBTS.intersection(intents) else yes


def settled_intent(
    meaning: Meaning, kind: Kind, intents: Sequence[Intent], names_operator: bool
) -> Intent | None:
    """ "Someone in billing" asks for billing, unless the caller `names_operator` outright."""
    asked = [intent for intent in intents if intent not in PLEASANTRIES]
    if asked[:1] == [Intent.DONT_KNOW] and (gives_value(meaning) or meaning.topic):
        asked = asked[1:]
    if asked[:1] == [Intent.OPERATOR] and meaning.entries and not names_operator:
        return Intent.REACH
    if asked:
        return asked[0]
    if meaning.topic:
        return Intent.QUESTION
    if kind == "open" and "when" in meaning.disputed:
        return Intent.RESCHEDULE
    if not meaning.settled:
        return None
    if kind == "open" and (meaning.entries or meaning.when):
        return Intent.BOOK if meaning.when else Intent.REACH
    answers = kind != "open" and gives_value(meaning)
    if answers or (kind == "yes_no" and meaning.yes is not None and Intent.WAIT not in intents):
        return None
    return next(iter(intents), None)


def with_urgency(meaning: Meaning, urgency: Intent | None) -> Meaning:
    if urgency is Intent.MAYBE_URGENT:  # only doubt is worth the wait for a second opinion
        return replace(meaning, intent=urgency, unless_urgent=meaning.intent, settled=False)
    return replace(meaning, intent=urgency, confident=True, settled=True) if urgency else meaning
