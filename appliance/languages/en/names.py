"""People's names, said or spelled, and who is calling for whom."""

import re
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from appliance.languages.en.calendar import MONTHS
from appliance.languages.en.sounds import TITLES, sound
from appliance.languages.en.utterance import Utterance, fold_accents, phrases
from appliance.languages.en.words import COMMON, GLUE

_RELATIVE = (
    r"(?:(?:grand|step) ?)?(?:son|daughter|mother|father|mom|mum|dad|child|kid)|wife|husband|partner|spouse|baby|"
    r"toddler|brother|sister|grandma|grandpa|aunt|uncle|niece|nephew|cousin|friend|neighbou?r|boy|girl|client"
)
_WHOSE = rf"my (?:little |elderly |\d+ (?:year|month) old )?(?P<relation>{_RELATIVE})(?: in law)?"
_FOR_SOMEONE = [
    phrases(rf"(?:for|about|behalf of|book|bring|it is|patient is) {_WHOSE}(?:'s)?"),
    phrases(
        rf"{_WHOSE}(?:'s(?= (?:\w+ )?(?:name|app|birth|date|visit))|(?= needs| wants| would like| has an? app| was born))"
    ),
]
_FOR_ANYONE = phrases(
    rf"(?:for|behalf of) (?:some(?:one|body) else|another person)|i am (?:his|her|their) (?:{_RELATIVE}|carer|caregiver)"
)
_OWN_CUE = re.compile(r"\b(?:(my (?:full |1st |last |sur)?name(?: is)?)|this is|i am) $")
_PATIENT_CUE = re.compile(
    rf"\b(?:((?:sur)?name(?: is| of)?|named|called|patient is)|(?:{_RELATIVE})(?: is)?|behalf of|calling for|"
    r"(?:appointment|it is) for|under|it is) $"
)
_CORRECTION = phrases("no|sorry|mean|meant|actually|rather|wait")
_SPELLING_WORDS = phrases(
    r"(?:that is )?spel(?:l|t|led|ling)|capital|space|hyphen|apostrophe|speaking|surname|1st name"
)
_EXAMPLE = phrases(r"(?<=\b[a-z] )(?:as in|for|like(?: in)?) [a-z]{2,}")
_ALPHABET = frozenset(
    "alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa "
    "quebec romeo sierra tango uniform victor whiskey xray yankee zulu".split()
)
_LONGEST = 5  # words


@dataclass(frozen=True)
class People:
    patient: str | None = None
    caller: str | None = None
    relation: str | None = None
    doubtful: bool = False  # bare words that nothing but the question marks as a name
    spelling: bool = False  # the turn ends in a letter, so more may follow


def take_people(utterance: Utterance, expected: bool) -> People:
    relation = None
    for pattern in _FOR_SOMEONE:
        for match in pattern.finditer(utterance.text):
            relation = match["relation"]
            utterance.blank(*match.span())
    if utterance.take(_FOR_ANYONE):
        relation = relation or "someone else"
    about_name = expected or "name" in utterance.text or "spel" in utterance.text
    spelled, spelling = _take_spelled(utterance) if about_name else ([], False)
    if about_name:
        utterance.take(_SPELLING_WORDS)

    capitals = {w.lower() for w in re.findall(r"\b[A-Z][\w']*", fold_accents(utterance.written))}
    runs = _runs(utterance, capitals)
    names: dict[bool, list[str]] = {True: [], False: []}  # by whether it is the speaker's own
    sentence = any(word in COMMON - GLUE or word in _QUESTION_WORDS for word in utterance.free_words())
    doubtful, own, end = False, False, 0
    for run in runs:
        words = [utterance.words[at] for at in run if utterance.words[at] not in TITLES]
        start, stop = utterance.span(run[0])[0], utterance.span(run[-1])[1]
        before = utterance.text[end:start]
        own_cue = _OWN_CUE.search(before)
        cue = own_cue or _PATIENT_CUE.search(before)
        corrects = bool(end and _CORRECTION.search(before) and len(before.split()) < 5)
        written_as_name = capitals.issuperset(words)
        if not words or len(words) > _LONGEST or before.endswith(("doctor ", "nurse ")):
            continue
        if not (
            (cue and cue[1])
            or ((cue or corrects) and written_as_name and words[1:])
            or (expected and not sentence)
        ):
            if not (cue and written_as_name and (expected or relation or own_cue)):
                continue
        utterance.blank(start, stop)
        if not before.endswith("not "):
            own = bool(own_cue) if cue or not end else own
            names[own] = _joined(names[own], words, before, corrects)
            doubtful = doubtful or not (written_as_name or (cue and cue[1] and len(words) < 3))
        end = stop
    for letters in spelled:
        names[own] = _respelled(names[own], letters)

    theirs, mine = (" ".join(names[key]).title() or None for key in (False, True))
    if relation or (theirs and mine and re.search(r"\b(?:for|behalf|patient|his|her)\b", utterance.text)):
        return People(theirs, mine, relation or "someone else", doubtful, spelling)
    return People((mine if own else theirs) or mine or theirs, None, None, doubtful, spelling)


_QUESTION_WORDS = ("what", "when", "where", "how", "which", "who", "need", "want", "have", "has", "can")


def _runs(utterance: Utterance, capitals: set[str]) -> list[list[int]]:
    """Stretches of words that could be a name."""
    words = utterance.free_words()
    runs: list[list[int]] = []
    for at, word in enumerate(words):
        following = " ".join(words[at + 1 : at + 3])
        dated = word in MONTHS and (
            re.match(r"(the )?\d", following) or re.search(r"\d\w*( of)?$", " ".join(words[:at]))
        )
        ordinary = word in GLUE and not (word in capitals and following.partition(" ")[0] not in ("i", "you"))
        if (
            len(word) < 2
            or word[0].isdigit()
            or word in COMMON
            or dated
            or (ordinary and word in ("so", "an", "do"))
        ):
            continue
        if ordinary and capitals:
            continue
        offset = utterance.span(at)[0] - 1
        joins = runs and (
            runs[-1][-1] == at - 1
            or (runs[-1][-1] == at - 2 and len(words[at - 1]) == 1 and words[at - 1] not in "ai")
        )
        if joins and not (utterance.marks.get(offset) and len(runs[-1]) > 1):
            runs[-1].append(at)
        else:
            runs.append([at])
    return runs


def _joined(name: list[str], words: list[str], before: str, corrects: bool) -> list[str]:
    if len(words) > 1 or not name:
        return words
    if corrects:
        return _respelled(name, words[0], replace=True)
    return [*words, *name] if "1st name" in before else name if words[0] in name else [*name, *words]


def _respelled(name: list[str], letters: str, *, replace: bool = False) -> list[str]:
    """The spelling takes the place of the word or words that it sounds like."""
    spans = [(start, end) for start in range(len(name)) for end in range(start + 1, len(name) + 1)]
    fits = {
        span: Indel.normalized_similarity(sound("".join(name[slice(*span)])), sound(letters))
        for span in spans
    }
    start, end = max(fits, key=lambda span: fits[span], default=(0, 0))
    if fits.get((start, end), 0) < 0.5:
        return [*name[: -1 if replace or name[1:] else None], letters]
    if "".join(name[start:end]) == letters:
        return name
    return [*name[:start], letters, *name[end:]]


def _take_spelled(utterance: Utterance) -> tuple[list[str], bool]:
    examples = {match.start() for match in utterance.take(_EXAMPLE)}
    words = utterance.free_words()
    phonetic = sum(word in _ALPHABET for word in words) > 2
    hyphenated = bool(re.search(r"\b\w-\w-\w\b", utterance.written))
    groups: list[list[tuple[int, str]]] = [[]]
    for at, word in enumerate(words):
        if (len(word) == 1 and word.isalpha()) or (phonetic and word in _ALPHABET):
            groups[-1].append((at, word[0] * (2 if at and words[at - 1] == "double" else 1)))
            if hyphenated and utterance.span(at)[1] in utterance.marks:
                groups.append([])
        elif word != "double" and (word or not examples):
            groups.append([])
    spelled, last = [], -1
    for group in groups:
        if (
            len(group) > 2
            or (len(group) == 2 and examples)
            or "".join(letter for _, letter in group).isalpha()
            and len(group) == 2
            and len(group[1][1]) == 2
        ):
            spelled.append("".join(letter for _, letter in group))
            last = group[-1][0]
            utterance.blank(utterance.span(group[0][0])[0], utterance.span(last)[1])
    return spelled, bool(spelled) and not any(words[last + 1 :])
