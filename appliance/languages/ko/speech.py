"""Written Korean as a person says it."""

import re
from collections.abc import Callable, Mapping

from appliance.languages.ko import particles
from appliance.languages.ko.days import WEEKDAYS
from appliance.languages.ko.hangul import composed
from appliance.languages.ko.numerals import SINO, native, one_by_one, sino
from appliance.languages.shared.text import pronounce, shorten

_ALPHABET = (
    "에이 비 씨 디 이 에프 지 에이치 아이 제이 케이 엘 엠 엔 오 피 큐 알 에스 티 유 브이 더블유 "
    "엑스 와이 제트"
)
_LETTERS = dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", _ALPHABET.split(), strict=True))
_WORDS = {
    "x-ray": "엑스레이",
    "wi-fi": "와이파이",
    "wifi": "와이파이",
    "pet": "펫",
    "covid": "코비드",
    "fax": "팩스",
}
_UNITS = {
    "mg": "밀리그램",
    "kg": "킬로그램",
    "g": "그램",
    "ml": "밀리리터",
    "cc": "씨씨",
    "km": "킬로미터",
    "cm": "센티미터",
    "m": "미터",
    "%": "퍼센트",
    "°c": "도",
    "f": "층",
}
# Counted with 한, 두, 세. Every other counter takes 일, 이, 삼.
_NATIVE_COUNTERS = (
    "시간|시|명|개(?!월|년|국)|살|달(?!러)|가지|군데|곳|건|장|잔|알|병(?!동|실|원)|마리|"
    "사람|자리|차례|번째|통|끼|대(?![학로])|정거장|봉지"
)
_SHORT_NUMBERS = "119|112|109|129|120|1339|1393|1366|1388"
_LONG_CLAUSE, _SHORT_CLAUSE = 9, 3  # words; the first sound waits for the whole of the first piece
_PAUSES = re.compile("(?:[,;:]|[으시하]면|는데|지만|[하이되시]고|[하이으]며|거나)$")


def _groups(match: re.Match[str]) -> str:
    return ", ".join(one_by_one(group) for group in re.findall(r"\d+", match[0]))


def _amount(written: str) -> str:
    whole, _, fraction = written.replace(",", "").partition(".")
    said = one_by_one(whole) if len(whole) > 16 else sino(int(whole))
    return f"{said} 점 {''.join(SINO[int(digit)] for digit in fraction)}" if fraction else said


def _clock(match: re.Match[str]) -> str:
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    half = match["half"] or ("오후 " if 12 <= hour < 24 else "밤 " if hour in (0, 24) else "오전 ")
    return f"{half}{hour % 12 or 12}시" + (f" {minute}분" if minute else "")


def _counted(match: re.Match[str]) -> str:
    count, counter = int(match[1]), match[2]
    if (count, counter) == (1, "번째"):
        return "첫 번째"
    large = (
        count > 12
        if counter == "시"
        else (count > 20 and counter != "살") or (counter == "대" and count >= 10)
    )
    return f"{sino(count) if large else native(count)} {counter}"


def _number(match: re.Match[str]) -> str:
    digits, counter = match[1], match[2]
    if (digits[0] == "0" and digits[1:].isdigit() and not counter) or (
        len(digits) > 6 and digits.isdigit() and not counter
    ):
        return one_by_one(digits)
    return f"{_amount(digits)} {counter}" if counter else _amount(digits)


_Rewrite = str | Callable[[re.Match[str]], str]
_RULES: list[tuple[str, _Rewrite]] = [
    (rf"(?i)(?<![a-z])(?:{'|'.join(_WORDS)})(?![a-z])", lambda m: _WORDS[m[0].lower()]),
    (r"(?<!\d)(\d{4})[-./] ?(0?[1-9]|1[0-2])[-./] ?([0-3]?\d)(?![\d-])", r"\1년 \2월 \3일"),
    (rf"(?<=일) ?\(([{WEEKDAYS}])\)", r" \1요일"),
    (rf"(?<![가-힣\d])([{WEEKDAYS}]) ?[~-] ?([{WEEKDAYS}])(?![가-힣])", r"\1요일부터 \2요일까지"),
    (r"(?<![\d-])(?:\+?\d{1,4}[-.)] ?)?\d{3,4}-\d{4}(?![\d-])", _groups),
    (
        r"(?<![\d,])\d(?:,? \d)+(?![\d,.]*\d|[층월일시분번개명])",
        lambda m: ", ".join(one_by_one(re.sub(r"\D", "", g)) for g in m[0].split(",")),
    ),
    (r"(?P<half>오[전후] ?)?(?<!\d)(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?!\d)", _clock),
    (r"(?P<half>오후 ?)?(?<!\d)(?P<hour>1[3-9]|2[0-3])시(?!간)(?P<minute>)", _clock),
    (r"(?<!\d)(\d+) ?~ ?(\d+) ?(시간|개월|[가-힣])", r"\1\3에서 \2\3"),
    (r" ?~ ?((?:오[전후] )?\d+[시일월](?: \d+[분일])?|[가-힣]요일)(?:까지)?", r"부터 \1까지"),
    (r" ?~ ?(?=\d)", "에서 "),
    (
        rf"(?<![\d,.])(?:{_SHORT_NUMBERS})(?![\d,.]*\d| ?(?:[호원명개년동층분]|번 ?버스|번지))",
        lambda m: one_by_one(m[0]).replace(" ", ""),
    ),
    (r"((?:내선|뒷자리|끝자리|번호)[은는이가]? ?(?:번호 )?)(\d{3,})", lambda m: m[1] + one_by_one(m[2])),
    (r"(?<![^\s(])[-\u2212](?=\d)", "마이너스 "),
    (r"(?<![A-Za-z])B(\d)(?: ?층|F)", r"지하 \1층"),
    (rf"(?i)(?<=\d) ?({'|'.join(_UNITS)})(?![a-z])", lambda m: " " + _UNITS[m[1].lower()]),
    (r"(?<!\d)0?(6|10) ?월", lambda m: "유월" if m[1] == "6" else "시월"),
    (r"(?<!\d)(\d\d?) ?월", lambda m: sino(int(m[1])) + "월"),
    (rf"(?<![\d,.제])(\d\d?) ?({_NATIVE_COUNTERS})", _counted),
    (r"(?<=\d)-(?=\d)", " 다시 "),
    (r"(?<=\d)(?=[A-Z])|(?<=[A-Z])-?(?=\d)", " "),
    (
        r"(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?)(년|일|분|초|층|호|번|원|동|주|개월|세|회|인|박|도(?![ .]))?",
        _number,
    ),
    (r"(?<![A-Za-z])[A-Z]{1,6}(?![A-Za-z])", lambda m: "".join(_LETTERS[letter] for letter in m[0])),
    (r"#", "우물 정"),
    (r"\*", "별표"),
    (r" ?& ?", " 앤 "),
    (r" ?[\u00b7/] ?| ?\(", ", "),
    (r"\)|\s+(?=[\s,.?!;:])", ""),
]
_COMPILED = [(re.compile(pattern), rewrite) for pattern, rewrite in _RULES]


def speak(text: str, pronunciations: Mapping[str, str]) -> str:
    text = particles.resolve(composed(text), _in_words)
    # A particle is written onto its word, so only Latin letters and digits keep a match from counting.
    return particles.agree(_in_words(pronounce(text, pronunciations, "[A-Za-z0-9]", particles.MARK))).strip()


def clauses(text: str) -> list[str]:
    text = particles.resolve(text, lambda before: _in_words(composed(before)))
    sentences = re.split(r"(?<=[.?!])(?<!\d\.)(?<![A-Z]\.)(?<!Dr\.)(?<!St\.)\s+", text.strip())
    pieces = (
        shorten(sentence.split(), _SHORT_CLAUSE, _LONG_CLAUSE, _may_cut) for sentence in sentences if sentence
    )
    return [" ".join(piece) for sentence in pieces for piece in sentence]


def _may_cut(word: str, following: str) -> bool:
    """At a comma or a connective ending, but never inside a phone number or before a helping verb."""
    return bool(_PAUSES.search(word)) and not re.match("[0-9],?$|싶|있|계|[되됩돼]|안$", following)


def _in_words(text: str) -> str:
    for pattern, rewrite in _COMPILED:
        text = pattern.sub(rewrite, text)
    return text
