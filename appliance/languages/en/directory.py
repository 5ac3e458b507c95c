"""Which mentions of a site's directory and approved answers to believe."""

import re

from appliance.languages.en.calendar import MONTHS
from appliance.languages.en.sounds import TITLES
from appliance.languages.en.utterance import Utterance
from appliance.languages.en.words import COMMON, GLUE, listed
from appliance.languages.protocol import Index, Mention

_EMPTY = TITLES - {"nurse"} | frozenset(
    listed("a an the of and to for in on at is are do does can i my your department dept clinic unit office")
)
_ENDINGS = [
    (re.compile(ending), stem)
    for ending, stem in (
        (r"'s$|(?<=\w{3})(?<![sui])s$", ""),
        (r"(?<=olog)(?:ist|ical)$|(?<=iatr)ist$|(?<=therap)ist$|(?<=pharmac)ist$", "y"),
        (r"(?<=tric)ian$", ""),
        (r"(?<=p)aed", "ed"),
        (r"(?<=oped)ist$", "ic"),
    )
]
_TITLED = re.compile(r"\b(?:doctor|nurse|professor|prof|mr|mrs|ms|miss) $")
_SOUGHT = re.compile(r"\b(?:with|see|(?:speak|talk|me|through) to|reach) $")
_REFUSED = re.compile(r"\b(?:not|instead of|rather than)(?: (?:the|a|with|for|in|doctor))* $")


# Each is one sound from another, so a specialty that the site lacks must not be taken as misheard.
_SPECIALTY = re.compile(
    r"(?:ur|neur|nephr|hemat|haemat|hepat|rheumat|dermat|radi|cardi|audi|onc|path|gyna?ec|psych|vir)ology|"
    r"(?:pod|psych|phys)iatry|(?:ped|ger|bar)iatric"
)


def terms(name: str) -> list[str]:
    words = Utterance(name).words
    telling = [_stem(word) for word in words if word not in _EMPTY]
    if len(words) <= 3 and COMMON.issuperset(telling) and TITLES.isdisjoint(words):
        return ["".join(map(_stem, words))] if words else []  # "get to" counts only word for word
    return telling


def find_entries(utterance: Utterance, directory: Index, sought: bool) -> list[Mention]:
    """`sought` is true when the caller is known to be naming a department or doctor."""
    return [found for found in directory.find(_terms_of(utterance)) if _believable(utterance, found, sought)]


def _believable(utterance: Utterance, mention: Mention, sought: bool) -> bool:
    said = [utterance.words[at] for at in mention.positions]
    common = all(word in COMMON or word in GLUE for word in said)
    if not mention.exact and (common or any(_SPECIALTY.fullmatch(_stem(word)) for word in said)):
        return False
    if not mention.person:
        return mention.whole or (sought and not common)
    # "Dr. Anita Smith" is not Dr. Anita Patel.
    following = " ".join(utterance.free_words()[mention.positions[-1] + 1 :][:1])
    is_surname = following.isalpha() and following not in COMMON and following not in MONTHS
    if is_surname and not mention.whole and f"{said[-1]} {following}".title() in utterance.written:
        return False
    before = utterance.text[: utterance.span(mention.positions[0])[0]]
    in_full = mention.whole and mention.exact and len(said) > 1
    return bool(_TITLED.search(before) or ((sought or in_full or _SOUGHT.search(before)) and not common))


def choose_entry(utterance: Utterance, mentions: list[Mention]) -> Mention | None:
    """The last one named, but "Dr. Patel in cardiology" is the doctor."""
    chosen: Mention | None = None
    for mention in mentions:
        start = utterance.span(mention.positions[0])[0]
        between = utterance.text[utterance.span(chosen.positions[-1])[1] : start] if chosen else ""
        qualifies = chosen and chosen.person and re.fullmatch(r"(?: (?:in|from|of|at|the|a))* ", between)
        weaker = (
            chosen and (mention.exact, mention.whole) < (chosen.exact, chosen.whole) and not mention.person
        )
        if not (_REFUSED.search(utterance.text, 0, start) or (qualifies and not mention.person) or weaker):
            chosen = mention
    return chosen


def find_topic(utterance: Utterance, topics: Index) -> Mention | None:
    """The most specific: "visiting hours" rather than "hours"."""
    whole = [mention for mention in topics.find(_terms_of(utterance)) if mention.whole and mention.exact]
    telling = {at for at, word in enumerate(utterance.words) if word not in COMMON}
    return max(whole, key=lambda m: (len(telling.intersection(m.positions)), len(m.positions)), default=None)


def _terms_of(utterance: Utterance) -> list[str]:
    return [_stem(word) if word not in TITLES - {"nurse"} else "" for word in utterance.free_words()]


def _stem(word: str) -> str:
    for ending, stem in _ENDINGS:
        word = ending.sub(stem, word)
    return word
