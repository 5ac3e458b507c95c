"""People's names, said or spelled, and who is calling for whom."""

import re
from dataclasses import dataclass
from itertools import combinations

from rapidfuzz.distance import Indel

from appliance.languages.en.calendar import MONTHS
from appliance.languages.en.sounds import TITLES, sound
from appliance.languages.en.utterance import Utterance, fold_accents, phrases
from appliance.languages.en.words import COMMON, GLUE, listed

_RELATIVE = (
    r"(?:(?:grand|step) ?)?(?:son|daughter|mother|father|mom|mum|dad|child|kid)|wife|husband|partner|spouse|"
    r"baby|"
    r"toddler|brother|sister|grandma|grandpa|aunt|uncle|niece|nephew|cousin|friend|neighbou?r|boy|girl|client"
)
_FOR_RELATIVE = phrases(
    r"(?P<lead>(?:for|about|behalf of|book|bring|it is|patient is) )?"
    rf"my (?:little |elderly |\d+ (?:year|month) old )?(?P<relation>{_RELATIVE})(?: in law)?(?:'s)?"
)
_IS_PATIENT = re.compile(
    r"(?<='s) (?:\w+ )?(?:name|app|birth|date|visit)|(?: \w+){0,2} (?:needs|wants|would like|has|was born)\b"
)
_UNNAMED_RELATION = "someone else"
_SENTENCE_WORDS = (COMMON - GLUE) | {
    "what",
    "when",
    "where",
    "how",
    "which",
    "who",
    "need",
    "want",
    "have",
    "can",
}
_FOR_ANYONE = phrases(
    r"(?:for|behalf of) (?:some(?:one|body) else|another person)|"
    rf"i am (?:his|her|their) (?:{_RELATIVE}|carer|caregiver)"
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
    listed(
        "alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar "
        "papa quebec romeo sierra tango uniform victor whiskey xray yankee zulu"
    )
)
_LONGEST = 5  # words
_SAME_START = 0.2
_LEAST_FIT = 0.75


@dataclass(frozen=True)
class People:
    patient: str | None = None
    caller: str | None = None
    relation: str | None = None
    doubtful: bool = False  # bare words that nothing but the question marks as a name
    spelling: bool = False  # the turn ends in a letter, so more may follow


def take_people(utterance: Utterance, expected: bool, likely: bool) -> People:
    """`expected` when a name was asked for; `likely` when another of the patient's details was."""
    relation = _take_relation(utterance)
    spelled: list[str] = []
    spelling = False
    if expected or re.search("name|spel", utterance.text):
        spelled, spelling = _take_spelled(utterance)
        utterance.take(_SPELLING_WORDS)

    capitals = {word.lower() for word in re.findall(r"\b[A-Z][\w']*", fold_accents(utterance.written))}
    sentence = any(word in _SENTENCE_WORDS for word in utterance.free_words())
    names: dict[bool, list[str]] = {True: [], False: []}  # by whether it is the speaker's own
    doubtful, own, end = False, False, 0
    for run in _runs(utterance, capitals):
        words = [utterance.words[at] for at in run if utterance.words[at] not in TITLES]
        start, stop = utterance.span(run[0])[0], utterance.span(run[-1])[1]
        before = utterance.text[end:start]
        if not 0 < len(words) <= _LONGEST or before.endswith(("doctor ", "nurse ")):
            continue
        own_cue = _OWN_CUE.search(before)
        cue = own_cue or _PATIENT_CUE.search(before)
        announced = bool(cue and cue[1])
        corrects = bool(end and _CORRECTION.search(before) and len(before.split()) < 5)
        # The recogniser's capitals are all that tells "I'm Maria Garcia" from "I'm feeling poorly".
        capitalised = capitals.issuperset(words)
        if words[1:]:
            introduced = bool(cue or corrects or (likely and not sentence))
        else:
            introduced = bool(cue and (expected or relation or cue[0] == "this is "))
        if not (announced or (capitalised and introduced) or (expected and not sentence)):
            continue
        utterance.blank(start, stop)
        if not before.endswith("not "):
            own = bool(own_cue) if cue or not end else own
            names[own] = _joined(names[own], words, before, corrects)
            doubtful = doubtful or not (capitalised or (announced and len(words) < 3))
        end = stop
    for letters in spelled:
        names[own] = _respelled(names[own], letters)

    theirs, mine = (" ".join(names[key]).title() or None for key in (False, True))
    if relation or (theirs and mine and re.search(r"\b(?:for|behalf|patient|his|her)\b", utterance.text)):
        return People(theirs, mine, relation or _UNNAMED_RELATION, doubtful, spelling)
    return People((mine if own else theirs) or mine or theirs, None, None, doubtful, spelling)


def _take_relation(utterance: Utterance) -> str | None:
    relation = None
    for match in _FOR_RELATIVE.finditer(utterance.text):
        if match["lead"] or _IS_PATIENT.match(utterance.text, match.end()):
            relation = match["relation"]
            utterance.blank(*match.span())
    return relation or (_UNNAMED_RELATION if utterance.take(_FOR_ANYONE) else None)


def _runs(utterance: Utterance, capitals: set[str]) -> list[list[int]]:
    """Stretches of words that could be a name."""
    words = utterance.free_words()
    runs: list[list[int]] = []
    for at in range(len(words)):
        if not _could_be_name(words, at, capitals):
            continue
        gap = words[runs[-1][-1] + 1 : at] if runs else None
        adjoins = gap == [] or (gap is not None and re.fullmatch("[b-hj-z]", " ".join(gap)))
        if adjoins and not (not gap and runs[-1][1:] and utterance.span(at)[0] - 1 in utterance.marks):
            runs[-1].append(at)
        else:
            runs.append([at])
    return runs


def _could_be_name(words: list[str], at: int, capitals: set[str]) -> bool:
    word, before, after = words[at], " ".join(words[:at]), " ".join(words[at + 1 : at + 3])
    if len(word) < 2 or word[0].isdigit() or word in COMMON:
        return False
    if word in MONTHS and (re.match(r"(the )?\d", after) or re.search(r"\d\w*( of)?$", before)):
        return False
    if word in GLUE:  # Will, May, Day, Do
        written_so = word in capitals if capitals else len(word) > 2
        return written_so and not re.match(r"(i|you|it)\b", after) and (at > 0 or len(word) > 2)
    return True


def _joined(name: list[str], words: list[str], before: str, corrects: bool) -> list[str]:
    if len(words) > 1 or not name:
        return words
    if corrects:
        return _respelled(name, words[0], replace=True)
    return [*words, *name] if "1st name" in before else name if words[0] in name else [*name, *words]


def _respelled(name: list[str], letters: str, *, replace: bool = False) -> list[str]:
    """The spelling takes the place of the word or words that it sounds like."""

    def fit(span: tuple[int, int]) -> float:
        said, spelled = sound("".join(name[slice(*span)])), sound(letters)
        return Indel.normalized_similarity(said, spelled) + _SAME_START * (said[:1] == spelled[:1])

    span = max(combinations(range(len(name) + 1), 2), key=fit, default=None)
    if span is None or fit(span) < _LEAST_FIT:
        return [*name[: -1 if replace or name[1:] else None], letters]
    start, end = span
    return name if "".join(name[start:end]) == letters else [*name[:start], letters, *name[end:]]


def _take_spelled(utterance: Utterance) -> tuple[list[str], bool]:
    """Each word spelled out, and whether the turn ends with one."""
    examples = utterance.take(_EXAMPLE)
    words = utterance.free_words()
    phonetic = sum(word in _ALPHABET for word in words) > 2
    # "M-A-R-I-A, G-A-R" is two words; "M, A, R" is one.
    hyphenated = re.search(r"\b\w-\w-\w\b", utterance.written)
    groups: list[dict[int, str]] = [{}]
    for at, word in enumerate(words):
        if (len(word) == 1 and word.isalpha()) or (phonetic and word in _ALPHABET):
            groups[-1][at] = word[0] * (2 if words[:at][-1:] == ["double"] else 1)
            if hyphenated and utterance.span(at)[1] in utterance.marks:
                groups.append({})
        elif word != "double" and (word or not examples):
            groups.append({})
    groups = [group for group in groups if len("".join(group.values())) > 2 or _is_two_letter_name(group)]
    for group in groups:
        utterance.blank(utterance.span(min(group))[0], utterance.span(max(group))[1])
    return ["".join(group.values()) for group in groups], bool(groups) and not any(
        words[max(groups[-1]) + 1 :]
    )


def _is_two_letter_name(group: dict[int, str]) -> bool:
    """Li, Wu, Ng; other pairs are initials."""
    return bool(re.fullmatch("[^aeiou][aeiou]|ng", "".join(group.values())))
