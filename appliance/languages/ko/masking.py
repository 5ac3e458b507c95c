"""Takes a resident registration number out of a transcript, leaving the digits that give the birth date."""

import re
from itertools import accumulate

from appliance.languages.ko.hangul import composed
from appliance.languages.ko.numerals import DIGIT, DIGIT_GAP, digits_of

MASKED = re.compile(r"(?:(\d{6})-)?([0-9])\*{6}")
_HIDDEN = "*" * 6
_ANY_DIGIT = f"(?:[0-9]|(?<![0-9]){DIGIT})"
_JOINT = (
    rf"(?:{DIGIT_GAP}| ?[/\u2013\u2014] ?|(?:이고요?|고요?)?[ ,.]*(?:뒷 ?(?:자리|번호)|뒤에?)[는가은]? ?)"
)
_RUN = re.compile(rf"{_ANY_DIGIT}(?:{_JOINT}{_ANY_DIGIT}(?![0-9]*[년월]))+")
_DATE = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_FRONTS = [re.compile(f"{century}({_DATE})([1-8])") for century in ("", "(?:19|20)")]
_BIRTH_DATE = re.compile(r"(?:19\d\d|20[0-2]\d)(?:0?[1-9]|1[0-2])(?:0?[1-9]|[12]\d|3[01])")
_ANNOUNCED = re.compile(r"(?:주민|등록 ?번호|민번)(?:(?!전화|휴대|핸드|연락).){0,30}$")
_BACK_HALF = re.compile(r"(?:뒷|뒤)\D{0,10}$")
_PHONE = re.compile(r"(?:전화|휴대|핸드|연락|환자|진료|예약)\D{0,12}$")
_WHOLE, _HALF = 13, 7


def mask(text: str) -> str:
    whole = composed(text)
    masked = _RUN.sub(_masked, whole)
    return text if masked == whole else masked


def _masked(run: re.Match[str]) -> str:
    before, after = run.string[: run.start()], run.string[run.end() :]
    said = list(re.finditer(_ANY_DIGIT, run[0]))
    if (
        run[0].endswith("이")
        and re.match("요|에요|고|구요|야|라", after)
        and len(said) not in (_HALF, _WHOLE)
    ):
        said.pop()
    digits = digits_of("".join(digit[0] for digit in said))
    groups = [len(digits_of(group)) for group in re.split(r"[ ,./-]+", run[0])]
    edges = {0, len(digits), *accumulate(groups)}
    if not run[0][0].isdigit() and len(digits) > _WHOLE:
        edges |= {1, 2}  # the 일이 of "생일이" are no digits
    announced = bool(_ANNOUNCED.search(before))

    def hide(start: int, end: int, kept: str) -> str:
        return f"{run[0][: said[start].start()]}{kept}{_HIDDEN}{run[0][said[end - 1].end() :]}"

    if after.startswith("*"):
        return run[0]
    fronts = [front for start in sorted(edges) for form in _FRONTS if (front := form.match(digits, start))]
    for front in sorted(fronts, key=lambda front: len(digits) - front.end() != 6):
        start, left = front.start(), len(digits) - front.end()
        # Birth dates and phone numbers run together too, but seldom at just this length.
        mobile = digits.startswith("010", start)
        if left == 6 or (left > 7 and front.end() + 6 in edges and not mobile):
            return hide(start, front.end() + 6, f"{front[1]}-{front[2]}")
        dashed = re.match(r"\d{6} ?-", run[0])
        if start == 0 and 0 < left <= 7 and (announced or dashed or (left > 4 and not mobile)):
            return hide(0, len(digits), f"{front[1]}-{front[2]}")
    if announced and len(digits) >= _WHOLE - 1:
        return hide(0, len(digits), f"{digits[:6]}-{digits[6]}")  # misheard, and still nearly all of it
    if digits[0] not in "12345678":
        return run[0]
    back = _BACK_HALF.search(before)
    if announced and back and len(digits) <= _HALF + 1:
        return hide(0, len(digits), digits[0])
    other = _PHONE.search(before) or groups == [3, 4] or _BIRTH_DATE.fullmatch(digits) or digits[0] > "4"
    if len(digits) == _HALF and (announced or back or not other):
        return hide(0, _HALF, digits[0])
    return run[0]
