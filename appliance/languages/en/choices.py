"""Which of the times on offer the caller means."""

from datetime import datetime

from appliance.dialogue.meaning import When
from appliance.languages.en.calendar import MONTH, MONTHS
from appliance.languages.en.utterance import Utterance, phrases
from appliance.languages.shared.hours import beside_offers, numbered_offer

_PLACE = phrases(
    r"(?<!not )(?<!not the )(?<!on the )(?<!day the )"
    rf"(?:(?P<nth>[1-5])(?:st|nd|rd|th)(?! (?:of|thing|week|name|{MONTH})\b)"
    r"|(?:option|number|choice) (?P<number>[1-5])"
    r"|(?P<first>earliest|soonest|former|(?:earlier|sooner|early)(?= one)|(?<=the )earlier|either|whichever|"
    r"any one)"
    r"|(?P<last>latest|latter|(?:last|later|late|final)(?= one| option| slot| time)|(?<=the )(?:last|later)$)"
    r"|(?P<middle>middle(?! of)))(?: one| option| choice| slot| time)?"
)
_OTHER_TIMES = phrases(r"(?<!you )(?<!back )(?P<later>later|after that|too early)|earlier|sooner|too late")
_BARE_NUMBER = phrases(r"^[1-5](?: please)?$")


def take_place(utterance: Utterance, offers: tuple[datetime, ...]) -> int | None:
    """A choice by its place in the list. A number that is an offer's hour is left to be read as a time."""
    choice = None
    for match in _PLACE.finditer(utterance.rest):
        before = utterance.text[: match.start()].split()[-2:]
        if match["nth"] and any(word in MONTHS for word in before):
            continue
        numbered = match["nth"] or match["number"]
        place = int(numbered) - 1 if numbered else 0 if match["first"] else len(offers) - 1
        place = len(offers) // 2 if match["middle"] else place
        if place < len(offers):
            choice = place
            utterance.blank(*match.span())
    bare = _BARE_NUMBER.search(utterance.rest)
    if bare and (offer := numbered_offer(int(bare[0][0]), offers)) is not None:
        utterance.blank(*bare.span())
        return offer
    return choice


def take_other_times(utterance: Utterance, offers: tuple[datetime, ...], now: datetime) -> When | None:
    asked = utterance.take(_OTHER_TIMES)
    return beside_offers(bool(asked[0]["later"]), offers, now) if asked else None
