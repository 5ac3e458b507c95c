"""Particles that change with the sound before them: 김철수는, 김영숙은, 119로, MRI를."""

import re
from collections.abc import Callable

from appliance.languages.ko.hangul import RIEUL, final

# Each after a consonant, and after a vowel.
_PAIRS = (
    ("은", "는"),
    ("이", "가"),
    ("을", "를"),
    ("과", "와"),
    ("으로", "로"),
    ("이에요", "예요"),
    ("아", "야"),
)
_OPEN = {f"{first}({second})": pair for pair in _PAIRS for first, second in (pair, pair[::-1])} | {
    "(으)로": ("으로", "로"),
    "(이)": ("이", ""),
}
_WRITTEN_OPEN = re.compile("|".join(map(re.escape, _OPEN)))
_FIXED = {form: pair for pair in _PAIRS[:-1] for form in pair}
_TO_A_PERSON = re.compile(r"(교수|선생|원장|과장)님?\(으\)로(?= 연결)")  # 로 is for places
MARK = "\x00"  # set after a word whose pronunciation was replaced
_AFTER_MARK = re.compile(f"{MARK}(?:({'|'.join(sorted(_FIXED, key=len, reverse=True))})(?![가-힣]))?")


def resolve(text: str, said: Callable[[str], str]) -> str:
    """Chooses each particle written both ways, as in 은(는), by how the words before it are `said`."""
    text = _TO_A_PERSON.sub(r"\1님께", text)
    while match := _WRITTEN_OPEN.search(text):
        before = text[: match.start()]
        text = before + _choose(_OPEN[match[0]], said(before[-40:])) + text[match.end() :]
    return text


def agree(text: str) -> str:
    """Makes the particle after each `MARK` follow the word that now stands there."""
    return _AFTER_MARK.sub(lambda m: _choose(_FIXED[m[1]], m.string[: m.start()]) if m[1] else "", text)


def _choose(pair: tuple[str, str], before: str) -> str:
    last = re.sub(r"[\W_]+$", "", before)[-1:]
    # A foreign word in Latin letters mostly ends as its last letter suggests.
    sound = final(last) or {"l": RIEUL, "m": 1, "n": 1, "g": 1, "k": 1}.get(last, 0)
    return pair[0] if sound and not (sound == RIEUL and pair[0] == "으로") else pair[1]
