"""Which of the times on offer the caller means."""

from datetime import datetime

from appliance.dialogue.meaning import When
from appliance.languages.ko.utterance import Utterance, phrases
from appliance.languages.shared.hours import beside_offers, numbered_offer

_THING = "(?:거|걸|것|게|건|시간|타임|쪽)"
_PLACE = phrases(
    r"(?:(?<!\d)(?P<number>[1-5])번(?!호|만|더)째?|(?P<nth>[둘셋넷])째|"
    f"(?P<first>첫번?째|첫{_THING}|(?:맨|제일)?(?:처음|앞)(?:에|의)?(?:말한|말씀하신)?{_THING}|"
    f"맨(?:처음|앞)|먼저(?:말한|말씀하신)?{_THING}|전자|"
    f"(?:제일|가장|젤)(?:빠른|이른)|(?<!더)(?:빠른|이른){_THING}|아무거나|둘다(?:괜찮|좋))|"
    f"(?P<last>마지막(?!날)|(?:맨|제일)?(?:뒤|나중|끝)(?:에|의)?(?:말한|말씀하신)?{_THING}|맨(?:뒤|끝)|"
    f"후자|(?:제일|가장|젤)늦은|(?<!더)늦은{_THING})|"
    f"(?P<middle>가운데|중간))(?!째?(?:주(?![세시])|[월화수목금토일]요일)){_THING}?(?P<refused>@(?:말고|"
    "아니[라고]|빼고|안[돼되]))?"
)
_OTHER_TIMES = phrases(
    "(?P<later>더(?:늦|뒤|나중)|늦게|그(?:이?후|뒤|다음)|너무(?:일러|이르|이른))|더(?:일찍|빠른|이른|"
    "빨리|앞)|일찍|그이?전|너무늦"
)
_BARE_NUMBER = phrases("^[1-5](?=이?요$|$)")


def take_place(utterance: Utterance, offers: tuple[datetime, ...]) -> int | None:
    choice = None
    for match in _PLACE.finditer(utterance.rest):
        place = 0 if match["first"] else len(offers) // 2 if match["middle"] else len(offers) - 1
        if match["number"] or match["nth"]:
            place = int(match["number"]) - 1 if match["number"] else "첫둘셋넷".index(match["nth"])
        if place < len(offers):
            utterance.blank(*match.span())
            choice = choice if match["refused"] else place
    bare = _BARE_NUMBER.search(utterance.rest)
    if bare and (choice := numbered_offer(int(bare[0]), offers)) is not None:
        utterance.blank(*bare.span())
    return choice


def take_other_times(utterance: Utterance, offers: tuple[datetime, ...], now: datetime) -> When | None:
    asked = utterance.take(_OTHER_TIMES)
    return beside_offers(bool(asked[-1]["later"]), offers, now) if asked else None
