"""Emergencies and self-harm, in the words that callers use."""

from appliance.dialogue.meaning import Intent
from appliance.languages.en.utterance import Utterance, phrases

_EMERGENCY = phrases(
    r"chest pains?|not breath\w+|heart attack|having a stroke|unconscious|ambulance|overdos\w+"
)
_SELF_HARM = phrases(r"(?:kill|hurt|harm)\w* myself|suicid\w+|end my life|want to die")


def read_urgency(utterance: Utterance) -> tuple[Intent | None, bool]:
    if _SELF_HARM.search(utterance.text):
        return Intent.SELF_HARM, False
    return Intent.EMERGENCY if _EMERGENCY.search(utterance.text) else None, False
