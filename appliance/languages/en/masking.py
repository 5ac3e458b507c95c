"""Takes a social security number out of a transcript."""

import re

_DIGIT = r"(?:\d|\b(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b)"
_SHAPED = re.compile(r"(?<![\d-])\d{3}-\d\d-\d{4}(?![\d-])")
_ANNOUNCED = re.compile(
    rf"(?i)(\b(?:social(?: security)?(?: number)?|ssn)(?:'s| is|[,:])* )"
    rf"{_DIGIT}(?:[ ,.-]{{0,2}}{_DIGIT}){{2,8}}"
)
_MASK = "[masked]"  # read as a caption, so it is no word and no number


def mask(text: str) -> str:
    return _ANNOUNCED.sub(rf"\1{_MASK}", _SHAPED.sub(_MASK, text))
