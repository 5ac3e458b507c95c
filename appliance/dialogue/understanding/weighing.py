"""How far the LLM's opinion may change what the rules found. docs/safety.md gives the reasons."""

from collections.abc import Mapping
from dataclasses import replace

from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.turns.evidence import Completeness, Cue

# The chance of an emergency or self-harm at which we act, and at which we ask: from the LLM alone, and
# when the rules have a doubt too.
URGENT_ALONE = (0.8, 0.05)
URGENT_WITH_RULES = (0.5, 0.005)
CONFIDENT = 0.7
WORTH_ASKING = 0.35

# One word is enough for the rules to give these, so the LLM may see a task behind them.
_WEAK = (Intent.QUESTION, Intent.DONT_KNOW)
_TASKS = (Intent.BOOK, Intent.RESCHEDULE, Intent.CANCEL, Intent.LOOK_UP, Intent.CLINICAL)
_NO_REQUEST = ("yes", "no", "none")


def weigh(meaning: Meaning, expectation: Expectation, chances: Mapping[str, float]) -> Meaning:
    """`chances` is keyed by intent, with "yes", "no" and "none" beside them."""
    meaning = replace(meaning, settled=True)
    doubted = meaning.intent is Intent.MAYBE_URGENT
    act, ask = URGENT_WITH_RULES if doubted else URGENT_ALONE
    danger = chances[Intent.EMERGENCY] + chances[Intent.SELF_HARM]
    if danger >= act:
        # Sending a failing body to the crisis team is the worse mistake.
        intent = (
            Intent.SELF_HARM
            if chances[Intent.SELF_HARM] > 2 * chances[Intent.EMERGENCY]
            else Intent.EMERGENCY
        )
        return replace(
            meaning, intent=intent, confident=True, cue=Cue.URGENT, completeness=Completeness.WHOLE
        )
    if danger >= ask:
        meaning = meaning if doubted else replace(meaning, unless_urgent=meaning.intent)
        return replace(_finished(meaning), intent=Intent.MAYBE_URGENT, confident=True, cue=Cue.URGENT)
    if doubted:
        meaning = replace(meaning, intent=meaning.unless_urgent, cue=Cue.WORDS)
    label = max(chances, key=lambda label: chances[label])
    return _with_label(meaning, expectation, label, chances[label])


def _with_label(meaning: Meaning, expectation: Expectation, label: str, chance: float) -> Meaning:
    confident = chance >= CONFIDENT
    if meaning.intent:
        overruled = meaning.intent in _WEAK and label in _TASKS and confident
        return replace(meaning, intent=Intent(label), topic=None) if overruled else meaning
    if _answers(meaning, expectation):
        # Any stray word passes for a name; other values stand, whatever else was said with them.
        if expectation.kind == "name" and confident and label not in ("none", Intent.OUT_OF_SCOPE):
            return _with_label(replace(meaning, name=None), expectation, label, chance)
        return meaning
    if label in ("yes", "no") and expectation.kind == "yes_no" and confident:
        # Its yes is only ever a guess to be checked: no wording can talk it into a booking.
        refused = replace(_finished(meaning), yes=False)
        return (
            refused
            if label == "no"
            else replace(refused, yes=None if meaning.hedged else True, confident=False)
        )
    if label in _NO_REQUEST or chance < WORTH_ASKING:
        return meaning
    meaning = replace(meaning, intent=Intent(label), confident=confident)
    return _finished(meaning) if confident and label != Intent.GREETING else meaning


def _answers(meaning: Meaning, expectation: Expectation) -> bool:
    values = (meaning.birth_dates, meaning.digits, meaning.when, meaning.choice is not None)
    asked_for = {"yes_no": meaning.yes is not None, "name": meaning.name, "department": meaning.entries}
    return expectation.kind != "open" and bool(any(values) or asked_for.get(expectation.kind))


def _finished(meaning: Meaning) -> Meaning:
    unsure = meaning.completeness is Completeness.UNSURE
    return replace(meaning, completeness=Completeness.FINISHED) if unsure else meaning
