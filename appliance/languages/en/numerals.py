"""Number words to numerals, and back."""

import re

from appliance.languages.en.words import listed

SMALL = listed(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
TENS = dict(
    zip(range(20, 100, 10), listed("twenty thirty forty fifty sixty seventy eighty ninety"), strict=True)
)
_IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"} | {
    "nine": "ninth",
    "twelve": "twelfth",
}


def cardinal(number: int) -> str:
    if number < 20:
        return SMALL[number]
    if number < 100:
        return TENS[number // 10 * 10] + (f"-{SMALL[number % 10]}" if number % 10 else "")
    size, name = next(unit for unit in _UNITS if number >= unit[0])
    return f"{cardinal(number // size)} {name}" + (f" {cardinal(number % size)}" if number % size else "")


_UNITS = ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))


def ordinal(number: int) -> str:
    return re.sub(
        r"\w+$", lambda last: _IRREGULAR.get(last[0], re.sub("y$", "ie", last[0]) + "th"), cardinal(number)
    )


def in_pairs(number: int) -> str:
    """As years and rooms are said: "nineteen oh five", "two fourteen"."""
    high, low = divmod(number, 100)
    if not high or (high % 10 == 0 and low < 10):
        return cardinal(number)
    return f"{cardinal(high)} {'hundred' if not low else 'oh ' * (low < 10) + cardinal(low)}"


def one_by_one(digits: str) -> str:
    return " ".join(SMALL[int(digit)] for digit in digits)


_CARDINALS = {word: value for value, word in [*enumerate(SMALL), *TENS.items()]} | {"nought": 0, "niner": 9}
_ORDINALS = {ordinal(value): value for value in [*range(1, 21), 30]}
_REPEATS = {"double": 2, "triple": 3, "treble": 3}
_BEFORE_PRONOUN = frozenset(
    listed(
        "the that this which no any some first second third 1st 2nd 3rd last other later earlier earliest "
        "latest another new next each every either different middle little loved right wrong am pm oclock "
        "only have"
    )
)
_AFTER_PRONOUN = frozenset(listed("moment second sec minute more of side question thing last"))


def is_number(word: str) -> bool:
    return word in _CARDINALS or word in _ORDINALS or word[:1].isdigit()


def numeral_at(words: list[str], at: int) -> tuple[list[str], int]:
    """The numerals for the words from `at`, and how many words they replace; other words stay as they are."""
    word = words[at]
    before = words[at - 1] if at else ""
    after = words[at + 1] if at + 1 < len(words) else ""
    if word in _REPEATS and (after in ("oh", "o") or after.isdigit() or _CARDINALS.get(after, 10) < 10):
        digits = after if after.isdigit() else str(_CARDINALS.get(after, 0))
        return [digits[0] * _REPEATS[word] + digits[1:]], 2
    if word in ("oh", "o"):
        return ["0" if _is_zero(words, at) else word], 1
    if word == "one" and not is_number(after) and (before in _BEFORE_PRONOUN or after in _AFTER_PRONOUN):
        return [word], 1
    if word == "second" and before in ("a", "one"):
        return [word], 1
    if word in _ORDINALS:
        return [_with_suffix(_ORDINALS[word])], 1
    if word not in _CARDINALS:
        return [word], 1
    if _CARDINALS[word] in (20, 30) and _ORDINALS.get(after, 10) < 10:
        return [_with_suffix(_CARDINALS[word] + _ORDINALS[after])], 2
    value, end = _below_hundred(words, at)
    for name, size in (("thousand", 1000), ("hundred", 100)):
        if words[end : end + 1] == [name]:
            value, end = value * size, end + 1
            rest = end + (words[end : end + 1] == ["and"])
            # "Two thousand five" is one number; "eight hundred five five five" is not.
            if rest < len(words) and _CARDINALS.get(words[rest]):
                part, part_end = _below_hundred(words, rest)
                if rest > end or part_end == len(words) or not is_number(words[part_end]):
                    value, end = value + part, part_end
            break
    return [str(value)], end - at


def _below_hundred(words: list[str], at: int) -> tuple[int, int]:
    value = _CARDINALS[words[at]]
    unit = _CARDINALS.get(words[at + 1], 0) if at + 1 < len(words) else 0
    return (value + unit, at + 2) if value >= 20 and 0 < unit < 10 else (value, at + 1)


def _is_zero(words: list[str], at: int) -> bool:
    before = next((word for word in reversed(words[:at]) if word not in ("oh", "o")), "")
    after = next((word for word in words[at + 1 :] if word not in ("oh", "o")), "")
    return is_number(after) or after in _REPEATS or (is_number(before) and not after)


def _with_suffix(number: int) -> str:
    return f"{number}{ordinal(number)[-2:]}"
