"""Finds a site's departments, doctors and approved answers in text that has no spaces."""

import re
from dataclasses import dataclass

from appliance.languages.ko.hangul import composed
from appliance.languages.ko.names import SURNAME
from appliance.languages.ko.utterance import Utterance, phrases
from appliance.languages.ko.words import is_common, unexplained
from appliance.languages.protocol import Index, Mention

_TITLE = re.compile(
    "(?:(?:교수|선생|원장|과장|박사|전문의|의사|간호사|약사|실장|팀장)님?|쌤|샘(?=[이은한께]|$))+"
)
# Each department's other names, which a site need not list.
SAME = {
    other: names.split()[0]
    for names in (
        "소아청소년과 소아과",
        "정신건강의학과 정신과 신경정신과",
        "비뇨의학과 비뇨기과",
        "영상의학과 방사선과",
        "순환기내과 심장내과",
        "마취통증의학과 통증의학과 통증클리닉 마취과",
        "재활의학과 재활과",
        "가정의학과 가정과",
        "산부인과 부인과 산과",
        "심장혈관흉부외과 흉부외과",
        "이비인후과 이빈후과 이비후과",
        "응급실 응급의료센터 응급센터",
        "원무과 원무팀",
        "약제과 약제부 약제팀",
        "건강검진센터 검진센터 건강증진센터 종합검진센터",
    )
    for other in names.split()
}
# Each is a sound or a syllable from another, so one that the site lacks must not be taken as misheard.
SPECIALTIES = {
    *SAME,
    *("내과", "외과", "안과", "치과", "피부과", "신경과", "신경외과", "정형외과", "성형외과", "신장내과"),
    *("구강외과", "소아외과", "소아치과"),
}
_UNIT = re.compile("[가-힣]{1,7}?(?:과|센터|실|팀)")
_ENDING = re.compile("(?:이?요|입니다|이에요|예요|인데요|으?로|에서?|[이가은는을를도좀]){1,3}$")
_REFUSED = phrases("@(?:말고|아니[라고]|빼고|대신|에서(?:의뢰|가라|보내|가보라))")
_LONGEST = 12
# Everyday ways to ask what most hospitals have an answer for, each with words that a site may file it under.
_PARAPHRASES = [
    (phrases(pattern), names.split(","))
    for pattern, names in (
        ("차@(?:어디에?다?)?(?:대|댈|세[우울워])|차@가[져지]", "주차,주차장"),
        ("병문안|문병|면회", "면회 시간,면회"),
        (
            "몇시(?:까지|부터)|몇시에?(?:문|열|닫|끝|시작|마[쳐치감])|문@(?:여|열|닫)|언제까지|"
            "(?:운영|영업|업무|진료)@(?:하는)?시간|휴진|점심시간@(?:언제|몇|어떻게)|"
            "(?:요일|주말|휴일)에?도@(?:진료@)?(?:하나|해요|합니까|하세|하는)",
            "진료 시간,운영 시간",
        ),
        (
            "어떻게(?:찾아)?[가갑]|[가오]시?는(?:길|방법|법)|어느쪽|어디(?:에?있|예요|에요|죠|인가|야|쯤|"
            "입니까)|몇층|주소|위치|몇번버스",
            "위치,오시는 길,주소",
        ),
        ("(?:뭐|뭘|무엇을?)@(?:가져|가지고|챙겨|챙기|준비|들고)|가져갈|챙길", "준비물"),
    )
]


@dataclass(frozen=True)
class Found:
    mention: Mention
    start: int
    end: int


def terms(name: str, person: bool) -> list[str]:
    words = [Utterance(word).text for word in composed(name).split()]
    if person:
        words = [word for word in (_TITLE.sub("", word) for word in words if word not in SPECIALTIES) if word]
        parts = re.fullmatch(f"({SURNAME})([가-힣]{{1,3}})", "".join(words))
        return [parts[1], parts[2]] if parts else words
    joined = Utterance(name).text
    if joined in SAME or min(map(len, words), default=0) < 2:
        return [SAME.get(joined, joined)] if joined else []
    return [SAME.get(word, word) for word in words]


def find_entries(utterance: Utterance, directory: Index, sought: bool) -> list[Found]:
    """`sought` is true when the caller is known to be naming a department or doctor."""
    spans = _words(utterance, directory)
    words = [_term(utterance.rest[slice(*span)], directory, sought) for span in spans]
    return [found for found in _find(directory, words, spans) if _believable(utterance, found, sought)]


def take_entry(utterance: Utterance, mentions: list[Found]) -> Mention | None:
    """The last one named and not refused, but a doctor rather than their department."""
    wanted = []
    for found in mentions:
        title = _TITLE.match(utterance.text, found.end)
        refused = _REFUSED.match(utterance.text, title.end() if title else found.end)
        last = refused or title
        utterance.blank(found.start, last.end() if last else found.end)
        if not refused:
            wanted.append(found.mention)
    return max(
        reversed(wanted), key=lambda mention: (mention.person, mention.exact, mention.whole), default=None
    )


def take_topic(utterance: Utterance, topics: Index, entries: list[Found]) -> str | None:
    """The most specific: 면회 시간 rather than 시간. Words that name one of the `entries` are not a topic."""
    spans = _words(utterance, topics)
    words = [utterance.rest[slice(*span)] for span in spans]
    whole = [
        found
        for found in _find(topics, words, spans)
        if found.mention.whole
        and found.mention.exact
        and not any(entry.start <= found.start and found.end <= entry.end for entry in entries)
    ]

    def weight(found: Found) -> tuple[bool, int]:
        said = "".join(words[at] for at in found.mention.positions)
        return unexplained(said) > 0, len(said)

    best = max(whole, key=weight, default=None)
    for found in whole:
        for at in found.mention.positions:
            utterance.blank(*spans[at])
    if best and weight(best)[0]:
        return best.mention.ids[0]
    for pattern, names in _PARAPHRASES:
        filed = (mention for name in names for mention in topics.find(terms(name, False)))
        if pattern.search(utterance.text) and (
            mention := next((m for m in filed if m.whole and m.exact), None)
        ):
            utterance.take(pattern)
            return mention.ids[0]
    return best.mention.ids[0] if best else None


def _find(index: Index, words: list[str], spans: list[tuple[int, int]]) -> list[Found]:
    return [Found(m, spans[m.positions[0]][0], spans[m.positions[-1]][1]) for m in index.find(words)]


def _term(word: str, directory: Index, sought: bool) -> str:
    term = SAME.get(word, word)
    if directory.has(term):
        return term
    if sought and word[1:] and directory.has(short := SAME.get(f"{word}과", f"{word}과")):
        return short  # "피부요"
    if word in SPECIALTIES:
        return "내과" if word.endswith("내과") and directory.has("내과") else ""
    return "" if _TITLE.fullmatch(word) or not unexplained(word) else word


def _words(utterance: Utterance, index: Index) -> list[tuple[int, int]]:
    """Where the index's words are, longest first, with what lies between them cut at the written spaces."""
    text, spans, at, loose = utterance.rest, [], 0, 0
    while at < len(text):
        free = text[at : at + _LONGEST].partition("_")[0]
        title = _TITLE.match(free)
        known = (
            size for size in range(len(free), 1, -1) if free[:size] in SPECIALTIES or index.has(free[:size])
        )
        size = max(next(known, 0), title.end() if title else 0)
        if size or not free:
            spans += _loose_words(utterance, index, loose, at, bool(size))
            spans += [(at, at + size)] * bool(size)
            loose = at + (size or 1)
        at += size or 1
    return spans + _loose_words(utterance, index, loose, len(text), False)


def _loose_words(
    utterance: Utterance, index: Index, start: int, end: int, leads: bool
) -> list[tuple[int, int]]:
    """Before a title or a given name (`leads`), the last syllables may be a surname or a misheard name."""
    text = utterance.rest
    cuts = {start, end, *(edge for edge in utterance.edges if start < edge < end)}
    tail = max(cut for cut in cuts if cut < end) if start < end else end
    titled = leads and _TITLE.match(text, end)
    for size in (3, 2, 1) if titled else (1,) if leads else ():
        if end - size >= tail and (size != 2 or end - size == tail) and index.has(text[end - size]):
            cuts |= {end - size, end - size + 1}
            break
    spans = []
    for first, last in zip(sorted(cuts), sorted(cuts)[1:], strict=False):
        word = text[first:last]
        unit = _UNIT.match(word)
        stem = word if leads and last == end else unit[0] if unit else _ENDING.sub("", word) or word
        spans.append((first, first + len(stem)))
    return spans


def _believable(utterance: Utterance, found: Found, sought: bool) -> bool:
    mention, text = found.mention, utterance.text
    said = text[found.start : found.end]
    if not mention.person:
        if not mention.exact:
            return len(said) > 2 and (sought or bool(_UNIT.fullmatch(said)))
        return mention.whole or (sought and not is_common(said))
    titled = bool(_TITLE.match(text, found.end))
    if len(mention.positions) > 1:
        return len(said) <= 5 and (titled or sought or bool(re.match("한테|에게|께", text[found.end :])))
    # A surname alone: not the 이 of 많이, and not the 김 of some other 김 whose given name we lack.
    surname = bool(re.fullmatch(SURNAME, said))
    starts = utterance.is_edge(found.start) or text[found.start - 1] == "과"
    return titled and starts if surname else mention.whole and (titled or sought)
