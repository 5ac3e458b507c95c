"""How far the LLM's opinion may change what the rules found. docs/safety.md gives the reasons."""

from collections.abc import Mapping
from dataclasses import replace

from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.turns.evidence import Completeness, Cue

SURELY_URGENT = 0.8
PERHAPS_URGENT = 0.25
CONFIDENT = 0.6
WORTH_ASKING = 0.3


def weigh(meaning: Meaning, expectation: Expectation, chances: Mapping[str, float]) -> Meaning:
    """`chances` is keyed by intent, with "yes", "no" and "none" beside them."""
    meaning = replace(meaning, settled=True)
    danger = chances[Intent.EMERGENCY] + chances[Intent.SELF_HARM]
    if danger >= SURELY_URGENT:
        intent = max(Intent.EMERGENCY, Intent.SELF_HARM, key=lambda intent: chances[intent])
        return replace(meaning, intent=intent, cue=Cue.URGENT, completeness=Completeness.FINISHED)
    if danger >= PERHAPS_URGENT:
        return replace(meaning, intent=Intent.MAYBE_URGENT, cue=Cue.URGENT)
    sense = max(chances, key=lambda sense: chances[sense])
    if meaning.intent or sense not in set(Intent) or chances[sense] < WORTH_ASKING:
        return meaning
    return replace(meaning, intent=Intent(sense), confident=chances[sense] >= CONFIDENT)
