"""Strings of digits: phone numbers, their last four, postal codes."""

import re

from appliance.languages.en.utterance import Utterance, phrases
from appliance.languages.shared.text import corrected_digits

_HOMOPHONES = {
    word: str(digit)
    for digit, words in enumerate(
        ("oh o", "one won", "to too", "tree free", "for fore", "", "sicks sex", "", "ate", "nein")
    )
    for word in words.split()
}
_NUMBER = r"\d+(?::\d\d|st|nd|rd|th)?"
_SOUNDALIKE = f"(?:{'|'.join(_HOMOPHONES)})"
_RUN = phrases(rf"{_NUMBER}(?:(?: (?:{_SOUNDALIKE}|dash|slash|hyphen|and|then))* {_NUMBER})*")
_ONLY_DIGITS = re.compile(rf"(?:(?:{_NUMBER}|{_SOUNDALIKE})(?: |$))+")
_COUNT = phrases(r"(?:last|final) 4(?: digits| numbers|(?= (?:is|are|of)\b))|\d+ digits?")
_ANNOUNCED = re.compile(
    r"\b(?:(?:phone|number|cell|mobile|digits|last 4)(?: \w+){0,3} (?:is|are)|end(?:s|ing)(?: in| with)?"
    r"|(?:call|reach|ring) me(?: back)? (?:at|on)|phone(?: number)?|digits) $"
)
_CORRECTION = phrases("no|sorry|mean|meant|actually|rather|wait|correction|make that|scratch that|again|oops")


def read_digits(utterance: Utterance, expected: bool, lengths: tuple[int, ...]) -> str | None:
    utterance.take(_COUNT)
    runs = list(_RUN.finditer(utterance.rest))
    if expected and (only := _ONLY_DIGITS.fullmatch(utterance.rest)):
        runs = [only]
    digits, end = "", 0
    for run in runs:
        before = utterance.text[end : run.start()]
        corrects = bool(digits and _CORRECTION.search(before))
        if not (expected or corrects or _ANNOUNCED.search(before)):
            continue
        if expected and re.match(r" (?:minutes?|more|[ap]m|oclock|years?)\b", utterance.text[run.end() :]):
            continue
        said = "".join(_HOMOPHONES.get(word) or re.sub(r"\D", "", word) for word in run[0].split())
        utterance.blank(*run.span())
        end = run.end()
        if digits and before.endswith(" not "):
            continue
        if corrects:
            digits = corrected_digits(digits, said, lengths)
        elif said != digits and not (digits and before.endswith(" extension ")):
            digits = said if len(said) in lengths else digits + said
    if len(digits) - 1 in lengths and len(digits) not in lengths and run[0].startswith("0 "):
        digits = digits[1:]  # the "oh" was an exclamation
    return digits or None
