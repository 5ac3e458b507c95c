"""Written English as a person says it."""

import re
from collections.abc import Callable, Mapping

from appliance.languages.en.calendar import MONTH, MONTHS, SHORT_FORMS, WEEKDAY
from appliance.languages.en.numerals import cardinal, in_pairs, one_by_one, ordinal
from appliance.languages.shared.text import pronounce, shorten

_SHORT = {
    "Mrs": "Missus",
    "Mr": "Mister",
    "Ms": "Miz",
    "Prof": "Professor",
    "Jr": "Junior",
    "Sr": "Senior",
    "Ave": "Avenue",
    "Rd": "Road",
    "Blvd": "Boulevard",
    "Hwy": "Highway",
    "Mt": "Mount",
    "Ste": "Suite",
    "Bldg": "Building",
    "Dept": "Department",
    "Rm": "Room",
    "Ext": "extension",
    "ext": "extension",
    "approx": "approximately",
}
_UNITS = {
    "mg": "milligram",
    "mcg": "microgram",
    "g": "gram",
    "kg": "kilogram",
    "ml": "milliliter",
    "mL": "milliliter",
    "lb": "pound",
    "lbs": "pound",
    "km": "kilometer",
    "min": "minute",
    "mins": "minute",
    "hr": "hour",
    "hrs": "hour",
}
_SYMBOLS = {"&": " and ", "%": " percent", "@": " at ", "24/7": "twenty-four seven", "e.g.": "for example"}
_SPELLED = "ER|ED|ICU|NICU|ENT|MRI|CT|GI|GP|ID|OB|GYN|MD|ECG|EKG|IV|PT|TTY|ATM"
_DAY_OR_MONTH = "|".join(short.title() for short in SHORT_FORMS if short not in ("may", "sun", "jan"))
_CLOCK = r"\d{1,2}(?::\d\d)?(?: ?[ap]\.?m\b\.?)?"
# A full stop that ends an abbreviation stays only where it also ends the text.
_DOT = r"(?:\.(?!$))?"


def _letters(letters: str) -> str:
    # A lone "A" is read as the article.
    return " ".join("eigh" if letter == "A" else letter for letter in letters.upper())


def _clock(match: re.Match[str]) -> str:
    hour, minute, half = int(match["hour"]), int(match["minute"] or 0), match["half"]
    if not half and (hour > 12 or hour == 0):
        half = "p" if 12 < hour < 24 else "a"
    said = cardinal(hour % 12 or 12)
    if minute:
        said += " oh" * (minute < 10) + f" {cardinal(minute)}"
    if half:
        return f"{said} {half.upper()}M"
    return said if minute else f"{said} o'clock"


def _amount(written: str) -> str:
    whole, _, fraction = written.replace(",", "").partition(".")
    said = cardinal(int(whole)) if len(whole) < 13 else one_by_one(whole)
    return f"{said} point {one_by_one(fraction)}" if fraction else said


def _counted(written: str, unit: str) -> str:
    return f"{_amount(written)} {unit}{'s' * (written != '1')}"


def _money(match: re.Match[str]) -> str:
    cents = int(match[2] or 0)
    return _counted(match[1], "dollar") + (f" and {_counted(str(cents), 'cent')}" if cents else "")


def _phone(match: re.Match[str]) -> str:
    return ", ".join(one_by_one(group) for group in re.findall(r"\d+", match[0]))


def _number(match: re.Match[str]) -> str:
    digits = match[0]
    if len(digits) > 4 or digits in ("911", "988", "711") or digits[0] == "0":
        return one_by_one(digits)
    return in_pairs(int(digits)) if len(digits) == 4 else cardinal(int(digits))


def _date(year: str, month: str, day: str) -> str:
    return f"{MONTHS[int(month) - 1].title()} {ordinal(int(day))}, {in_pairs(int(year))}"


_Rewrite = str | Callable[[re.Match[str]], str]
_RULES: list[tuple[str, _Rewrite]] = [
    ("|".join(map(re.escape, _SYMBOLS)), lambda m: _SYMBOLS[m[0]]),
    (r"(?<=\w)\.(org|com|gov|edu|net)\b", r" dot \1"),
    # After a street's name these are Drive and Street; before a person's, Doctor and Saint.
    (rf"(\b\d+ (?:[A-Z]\w+ )+)Dr\b{_DOT}", r"\1Drive"),
    (rf"(\b\d+ (?:[A-Z]\w+ )+|\d(?:st|nd|rd|th) )St\b{_DOT}", r"\1Street"),
    (r"\bDr(s?)\b\.?(?= [A-Z])", r"Doctor\1"),
    (r"\bSt\b\.?(?= [A-Z])", "Saint"),
    (rf"\bSt\b{_DOT}", "Street"),
    (rf"(?<=[a-z] )Dr\b{_DOT}", "Drive"),
    (rf"\b({'|'.join(_SHORT)})\b{_DOT}", lambda m: _SHORT[m[1]]),
    (
        rf"\b({_DAY_OR_MONTH}|Jan(?=\.? \d)|(?<=[-\u2013])Sun)\b{_DOT}",
        lambda m: SHORT_FORMS[m[1].lower()].title(),
    ),
    (r"(?:\bNo\. ?|#)(?=\d)", "number "),
    (r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b", lambda m: _date(m[1], m[2], m[3])),
    (r"\b(0?[1-9]|1[0-2])/([0-3]?\d)/(\d{4})\b", lambda m: _date(m[3], m[1], m[2])),
    (r"(?:\+?\b\d{1,2}[-. ])?(?:\(\d{3}\) ?|\b\d{3}[-. ])?\b\d{3}[-.]\d{4}\b|\+\d[\d -]{6,}\d", _phone),
    (rf"(?i)\b({_CLOCK}|{WEEKDAY}) ?[-\u2013] ?(?={_CLOCK}|{WEEKDAY})", r"\1 to "),
    (r"(?i)\b(?P<hour>\d{1,2})(?::(?P<minute>\d\d))? ?(?P<half>[ap])(?:m\b|\.m\b" + _DOT + ")", _clock),
    (r"\b(?P<hour>\d{1,2}):(?P<minute>\d\d)\b(?P<half>)", _clock),
    (rf"\b((?=[A-Z])(?i:{MONTH})) (\d{{1,2}})\b", lambda m: f"{m[1]} {ordinal(int(m[2]))}"),
    (r"\b(\d{1,6})(?:st|nd|rd|th)\b", lambda m: ordinal(int(m[1]))),
    (r"(?<![^\s($])[-\u2212](?=\$?\d)", "minus "),
    (r"\$minus ", "minus $"),
    (r"\$(\d+(?:,\d{3})*)(?:\.(\d\d))?", _money),
    (rf"\b(\d+(?:\.\d+)?) ?({'|'.join(_UNITS)})\b", lambda m: _counted(m[1], _UNITS[m[2]])),
    (
        r"(?i)\b(extension|ending(?: in)?|dial|call|text|line,) (\d{3,})\b",
        lambda m: f"{m[1]} {one_by_one(m[2])}",
    ),
    (r"(?<=\d)([A-Z])\b|\b([A-Z])-?(?=\d)", lambda m: f" {_letters(m[1] or m[2])} "),
    (r"(?i)\b(room|suite|ward|route) ([1-9]\d\d)\b", lambda m: f"{m[1]} {in_pairs(int(m[2]))}"),
    (r"\d{1,3}(?:,\d{3})+\b(?:\.\d+)?|\d+\.\d+", lambda m: _amount(m[0])),
    (r"\d+", _number),
    (rf"\b(?:{_SPELLED})\b", lambda m: _letters(m[0])),
    (r"\s+(?=[\s,.?!;:])", ""),
]
_COMPILED = [(re.compile(pattern), rewrite) for pattern, rewrite in _RULES]


def speak(text: str, pronunciations: Mapping[str, str]) -> str:
    text = pronounce(text, pronunciations, r"\w")
    for pattern, rewrite in _COMPILED:
        text = pattern.sub(rewrite, text)
    return text.strip()


_ABBREVIATION = re.compile(rf"(?:\b(?:Drs?|St|Mrs?|Ms|Prof|Mt|Ste|Rm|[Ee]xt|e\.g|[A-Z]|{_DAY_OR_MONTH}))\.$")
_LONG_CLAUSE = 14  # words; the first sound waits for the whole of the first piece
_SHORT_CLAUSE = 4


def clauses(text: str) -> list[str]:
    sentences: list[list[str]] = [[]]
    words = text.split()
    for word, following in zip(words, [*words[1:], ""], strict=False):
        sentences[-1].append(word)
        ends = re.search(r"[.?!][\"')]?$", word) and not _ABBREVIATION.search(word)
        if ends and not following[:1].islower() and not (word == "No." and following[:1].isdigit()):
            sentences.append([])
    pieces = (shorten(words, _SHORT_CLAUSE, _LONG_CLAUSE, _may_cut) for words in sentences if words)
    return [" ".join(piece) for sentence in pieces for piece in sentence]


def _may_cut(word: str, following: str) -> bool:
    """At a comma, but never inside a date."""
    return word[-1] in ",;:" and not re.match(rf"\d|(?i:{MONTH})\b", following)
