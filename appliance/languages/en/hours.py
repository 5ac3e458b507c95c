"""Times and parts of a day: "a quarter to four", "between two and five", "late morning"."""

import re

from appliance.languages.en.utterance import Utterance, phrases
from appliance.languages.shared.hours import HOUR, Clock, Half, Part

_PARTS = {
    r"(?:1st thing|early)(?: in the)? mornings?|1st thing": (6, 10),
    r"mid ?mornings?": (9, 11),
    r"later?(?: in the)? mornings?": (10, 12),
    r"early(?: in the)? afternoons?": (12, 15),
    r"mid ?afternoons?": (14, 16),
    r"later?(?: in the)? afternoons?|after school|(?:later? in|end of) the day": (15, 18),
    r"mornings?|before (?:lunch|noon)|in the am": (6, 12),
    r"afternoons?|after (?:lunch|noon)|in the pm": (12, 18),
    r"lunch(?: ?time| hour| break)?": (12, 14),
    r"evenings?|after work|tonight|night": (17, 22),
}
_PART_FORMS = [(phrases(rf"(?:this )?(?:{pattern})"), hours) for pattern, hours in _PARTS.items()]

_HOUR = r"(?P<hour>2[0-3]|[01]?\d|noon|midday|midnight)"
_HALF = r"(?: oclock)?(?: (?P<half>[ap]m))?"
_RELATIVE = phrases(
    r"(?:an? )?(?P<by>half|quarter|(?<!from )(?<!between )(?:5|10|15|20|25)|\d\d? minutes?) "
    rf"(?P<way>past|after|to|till?|before|of) {_HOUR}(?::00)?{_HALF}",
)
_BRITISH_HALF = phrases(rf"half {_HOUR}{_HALF}")
_PLAIN = phrases(rf"{_HOUR}(?:[: ]?(?P<minute>[0-5]\d|0 \d))?{_HALF}(?: ?ish)?")
_LEAD = re.compile(
    r"\b(?:at|by|around|about|approximately|before|after|from|between|until|till|than|for|make it|say|"
    r"morning|afternoon|evening|tonight|tomorrow|\w+day|\d+(?::\d\d| [ap]m)? (?:to|and|or))(?: the)? $"
)
_TAIL = re.compile(r" (?:in (?:the )?|this |tomorrow |at )?(?:morning|afternoon|evening|(?:to)?night|am)\b")
_COUNTS = re.compile(
    r" (?:years?|months?|weeks?|days?|hours?|minutes?|times?|of|people|kids|children|appointments?|dollars|"
    r"pills|tablets|mg|more|digits?|things?|questions?)\b"
)


def take_clocks(utterance: Utterance, expected: bool) -> list[Clock]:
    """A bare number is a time only where one is expected, or the words beside it say so."""
    clocks = []
    for match in utterance.take(_RELATIVE):
        minutes = {"half": 30, "quarter": 15}.get(match["by"]) or int(match["by"].split()[0])
        clocks.append(_clock(match, minutes if match["way"] in ("past", "after") else -minutes))
    clocks += [_clock(match, 30) for match in utterance.take(_BRITISH_HALF)]
    for match in _PLAIN.finditer(utterance.rest):
        before, after = utterance.text[: match.start()], utterance.text[match.end() :]
        plain = re.search("[a-z:]", match[0]) or _TAIL.match(after)
        likely = (expected or _LEAD.search(before)) and not _COUNTS.match(after) and match[0] != "0"
        if plain or (likely and (match["minute"] or int(match["hour"]) <= 12 or before.endswith("at "))):
            clocks.append(_clock(match, int((match["minute"] or "0").replace(" ", ""))))
            utterance.blank(*match.span())
    return sorted(clocks, key=lambda clock: clock.span)


def take_parts(utterance: Utterance) -> list[Part]:
    parts = [
        Part(match.span(), start * HOUR, end * HOUR, match[0].startswith(("this ", "tonight")))
        for pattern, (start, end) in _PART_FORMS
        for match in utterance.take(pattern)
    ]
    return sorted(parts, key=lambda part: part.span)


def _clock(match: re.Match[str], minutes: int) -> Clock:
    if not match["hour"].isdigit():
        return Clock(match.span(), 12, minutes, "am" if match["hour"] == "midnight" else "pm")
    half: Half | None = "am" if match["half"] == "am" else "pm" if match["half"] else None
    return Clock(match.span(), int(match["hour"]), minutes, half)
