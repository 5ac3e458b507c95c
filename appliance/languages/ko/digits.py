"""Strings of digits: phone numbers and their last four."""

import re

from appliance.languages.ko.utterance import Utterance, phrases
from appliance.languages.shared.text import corrected_digits

_COUNT = phrases(r"(?<!\d)(?:\d\d?|네)자리")
_RUN = re.compile(r"(?<![\d:])\d+(?:(?:[-. ]|국?에|다시|의)\d+)*(?![\d:]|[년월시분살세]|일(?![이입]))")
_ANNOUNCED = phrases("(?:전화|폰|연락처|번호|뒷자리|끝자리|뒤에|끝에)_*@(?:요)?$")
_PHONE = re.compile(r"0\d{8,10}")
_CORRECTION = phrases("아니|아뇨|말고|잘못|다시|죄송|아참")
_REFUSED = phrases("번?@(?:말고|아니[라고])")


def read_digits(utterance: Utterance, expected: bool, lengths: tuple[int, ...]) -> str | None:
    utterance.take(_COUNT)
    digits, end, refused = "", 0, False
    for run in _RUN.finditer(utterance.rest):
        before, said = utterance.rest[end : run.start()], re.sub(r"\D", "", run[0])
        corrects = bool(digits and _CORRECTION.search(before))
        announced = _ANNOUNCED.search(before) and not before.endswith("주민번호") and "주민" not in before
        if not (expected or corrects or announced or _PHONE.fullmatch(said)) or before.endswith("주민번호"):
            continue
        utterance.blank(*run.span())
        end, refused = run.end(), bool(_REFUSED.match(utterance.text, run.end()))
        if refused and digits:
            refused = False  # "0143이요, 0142가 아니라"
        elif corrects:
            digits = corrected_digits(digits, said, lengths)
        elif said != digits:
            digits = said if len(said) in lengths else digits + said
    half = digits[: len(digits) // 2]
    return None if refused else half if digits == half * 2 and len(half) in lengths else digits or None
