"""Sino-Korean and native numbers, from words to digits and back."""

import re
from decimal import Decimal

SINO = "영일이삼사오육칠팔구"
_POWERS = {"천": 1000, "백": 100, "십": 10}
_NATIVE_ONES = ("", "한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉")
_NATIVE_TENS = ("", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔")
_DIGITS = (
    {word: str(digit) for digit, word in enumerate(SINO)}
    | {word: str(digit) for digit, word in enumerate(("공", "하나", "둘", "셋", "넷", *_NATIVE_ONES[5:]))}
    | {"륙": "6", "빵": "0"}
)
# The words for a count of days, which also name the days of a lunar month.
_DAYS = ("하루", "이틀", "사흘", "나흘", "닷새", "엿새", "이레", "여드레", "아흐레", "열흘")
_DAY_COUNTS = {word: count for count, word in enumerate(_DAYS, 1)} | {"보름": 15}
_DATES = {"하룻": 1, "이튿": 2, "사흗": 3, "나흗": 4, "스무": 20} | _DAY_COUNTS

DIGIT = f"(?:{'|'.join(sorted(_DIGITS, key=len, reverse=True))})"
DIGIT_GAP = r"(?:[ ,.-]|에(?!요)|다시|국에){0,3}"
_ONE, _MANY = "[일이삼사오육칠팔구]", "[이삼사오육칠팔구]"
_BELOW_100 = rf"(?:(?:{_MANY} ?)?십(?: ?{_ONE})?|{_ONE})"
_LARGE = rf"(?:{_MANY}?천(?: ?{_MANY}?백)?|{_MANY}?백)(?: ?{_BELOW_100})?"
_NATIVE = rf"(?:열 ?[한두]|열|{'|'.join(_NATIVE_ONES[1:])})"
NATIVE_COUNT = "(?:(?:{tens}) ?(?:{ones})?|{ones}|스무)".format(
    tens="|".join(_NATIVE_TENS[1:]), ones="|".join(_NATIVE_ONES[1:])
)
_START = "(?<![가-힣0-9])"
_NOT_IN_A_WORD = "(?!(?<=[요내생당매휴평])일)"
_ENDING = (
    r"(?=$|[^가-힣]|이?요|이?에요|예요|입니|이?고|이?구요|이?야|이?라|인데|으?로|말고|아니|번|[이가은는])"
)
_AFTER_DATE = (
    "(?= ?(?:$|[^가-힣 ]|후|뒤|날|에|이?요|이에요|입니|생|[은이로]|오[전후]|쯤|부터|까지|말고|아니))"
)
_COUNTED = [
    re.compile(pattern)
    for pattern in (
        rf"{_NOT_IN_A_WORD}((?:일구|이공)?[공영일이삼사오육칠팔구]{{2}}|{_LARGE}|{_BELOW_100}) ?(?=년)",
        rf"{_NOT_IN_A_WORD}(십 ?[일이]|십|{_ONE}|시|유) ?(?=월(?!요))",
        rf"(?<=[월달]) ?({_BELOW_100}) ?(?=일(?! ?요일|곱|찍))",
        rf"((?:[이삼] ?)?십(?: ?{_ONE})?) ?(?=일(?! ?요일|곱|찍))",
        rf"{_START}({_ONE})(?=일{_AFTER_DATE})",
        rf"{_START}([삼사오육칠팔구]) (?=일{_AFTER_DATE})",
        rf"({_NATIVE}|이?십{_ONE}?|{_START}영) ?(?=시(?!간|월|작|술|설|험|라도|력|어머|아버|댁|골|일[^0-9]))",
        rf"({_NATIVE}) ?(?=시간 ?반? ?(?:후|뒤|있다|이따|안에|내|이내)|달|주(?:일| ?[후뒤])|번 ?째)",
        rf"((?:[이삼사오] ?)?십(?: ?{_ONE})?|(?:(?<=시)|(?<=시 )){_ONE}) ?(?=분)",
        rf"({_BELOW_100}) ?(?=개월|주일|주 ?(?:후|뒤|있다|안에|내|이내))",
        rf"{_START}([일삼사오]|이(?= |번(?:이요|으로요?)?\W*$)) ?(?=번(?!호|째))",
    )
]
_LUNAR_DAY = re.compile(rf"(?<=[월달]) ?초? ?(열(?!흘)|스무|스물)? ?({'|'.join(_DATES)})")
_DAY_COUNT = re.compile(rf"({'|'.join(_DAY_COUNTS)})(?= ?(?:후|뒤|있다|안에|내|이내|전))")
_OLD_MONTHS = {"정월": "1월", "동짓달": "11월", "동지달": "11월", "섣달": "12월"}
_UNCOUNTED = re.compile(rf"{_START}({_LARGE}|{_MANY}?십{_ONE}?){_ENDING}")
_RUN = r"(?:{start}{digit}(?:{gap}{digit}){{{least},}}|{inside}{digit}{{4}}(?:{gap}{digit})*){ending}"
_RUNS = {
    expected: re.compile(
        _RUN.format(
            start=_START,
            inside=f"(?<![월십0-9]){_NOT_IN_A_WORD}(?!(?<=[생월]일)이)",
            digit=DIGIT,
            gap=DIGIT_GAP,
            least=0 if expected else 3,
            ending=f"(?! ?(?:년|월|시(?!간)|분|요일)){_ENDING}",
        )
    )
    for expected in (False, True)
}
_USUAL_LENGTHS = (4, 6, 8, 10, 11)


def in_digits(text: str, expected: bool, lengths: tuple[int, ...]) -> str:
    """Every syllable that is a number is also a common word, so short runs count only when `expected`."""
    lengths = lengths or _USUAL_LENGTHS
    text = _RUNS[False].sub(lambda run: _run(run, lengths), text)
    text = re.sub("|".join(_OLD_MONTHS), lambda month: _OLD_MONTHS[month[0]], text)
    for pattern in _COUNTED:
        text = pattern.sub(lambda number: f" {_value(number[1])}", text)
    text = _LUNAR_DAY.sub(lambda day: f" {_value(day[1] or '영')[:-1]}{_DATES[day[2]]}일", text)
    text = _DAY_COUNT.sub(lambda count: f" {_DAY_COUNTS[count[1]]}일", text)
    if expected:
        text = _UNCOUNTED.sub(lambda number: _value(number[1]), text)
        text = _RUNS[True].sub(lambda run: _run(run, lengths), text)
    return text


def digits_of(words: str) -> str:
    return "".join(_DIGITS.get(word, word) for word in re.findall(f"[0-9]|{DIGIT}", words))


def _run(run: re.Match[str], lengths: tuple[int, ...]) -> str:
    """The 이 of "이요" is a two or a part of the ending. The count of digits decides, or else the grammar."""
    words, before, after = run[0], run.string[: run.start()], run.string[run.end() :]
    is_ending = re.match("요|에요|고|구요|야|라", after)
    if words == "이" and (not is_ending or re.search(r"\d ?$", before)):
        return words
    cuts = [0]
    if is_ending and words[1:]:
        cuts += [len(ending) for ending in ("이", "구", "이구") if words.endswith(ending) and words != ending]
    count, earlier = len(digits_of(words)), len(re.findall(r"\d", before))
    fitting = [cut for total in (count, count + earlier) for cut in cuts if total - cut in lengths]
    cut = fitting[0] if fitting else int(words.endswith("이") and 1 in cuts)
    kept = len(words) - cut
    groups = re.split("[,.]", words[:kept]) if count > 8 else [words[:kept]]
    return f" {', '.join(map(digits_of, groups))}{words[kept:]}"


def _value(words: str) -> str:
    words = {"시": "십", "유": "육", "스무": "이십", "스물": "이십"}.get(words, words.replace(" ", ""))
    if native := re.fullmatch(f"(열?)({'|'.join(_NATIVE_ONES)})", words):
        return str(10 * len(native[1]) + _NATIVE_ONES.index(native[2]))
    if _POWERS.keys().isdisjoint(words):
        return digits_of(words)
    terms = re.findall(f"({_ONE}?)([천백십]?)", words)
    return str(sum(int(_DIGITS.get(one, 1)) * _POWERS.get(power, 1) for one, power in terms if one or power))


def amount(written: str) -> Decimal:
    """A whole number in either system of words, or in digits and words: 스물두, 삼만 오천, 3만 5,000."""
    text = re.sub("[ ,]", "", written).replace("스무", "스물")
    if count := re.fullmatch(f"({'|'.join(_NATIVE_TENS)})({'|'.join(_NATIVE_ONES)})", text):
        return Decimal(10 * _NATIVE_TENS.index(count[1]) + _NATIVE_ONES.index(count[2]))
    for name, size in ({"억": 10**8, "만": 10**4} | _POWERS).items():
        if name in text:
            times, _, rest = text.partition(name)
            return (amount(times) if times else 1) * size + amount(rest)
    digits = "".join(_DIGITS.get(letter, letter) for letter in text)
    return Decimal(".".join(digits.split(".")[:2]))


def one_by_one(digits: str) -> str:
    return " ".join("공" if digit == "0" else SINO[int(digit)] for digit in digits)


def sino(number: int) -> str:
    for size, name in ((10**12, "조"), (10**8, "억"), (10**4, "만")):
        if number >= size:
            count, rest = divmod(number, size)
            head = "" if (count, name) == (1, "만") else sino(count)
            return f"{head}{name} {sino(rest)}" if rest else f"{head}{name}"
    counts = ((number // size % 10, name) for name, size in _POWERS.items())
    said = "".join(SINO[count] * (count > 1) + name for count, name in counts if count)
    return said + SINO[number % 10] * bool(number % 10 or not said)


def native(number: int) -> str:
    """As it stands before a counter: 두 시, 스무 살."""
    if not 0 < number < 100:
        return sino(number)
    return "스무" if number == 20 else _NATIVE_TENS[number // 10] + _NATIVE_ONES[number % 10]
