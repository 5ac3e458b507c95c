"""Birth dates, however a recogniser has glued or split their digits."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import accumulate, combinations

from appliance.languages.en.calendar import MONTH, MONTHS
from appliance.languages.en.utterance import Utterance, phrases
from appliance.languages.shared.days import birth_date

_FULL_YEAR = r"19\d\d|20[0-2]\d"
_PART = rf"(?:\d+(?::\d\d)?(?:st|nd|rd|th)?|{MONTH})"
# "To", "for" and "or" between numbers are how recognisers write two, four and oh.
_HOMOPHONES = {"to": "2", "too": "2", "for": "4", "or": "0", "oh": "0", "o": "0", "won": "1", "ate": "8"}
_LINK = rf"(?:of|the|in|on|and|year|day|month|slash|dash|{'|'.join(_HOMOPHONES)})"
_RUN = phrases(rf"{_PART}(?:(?: {_LINK}){{0,3}} {_PART})*")
_CORRECTION = phrases("no|not|sorry|mean|meant|actually|rather|wait|correction|make that|scratch that")
_BORN = phrases(r"born|birth ?da(?:y|te)|date of birth|dob|d o b")
_YEAR = re.compile(r"\b(?:19|20) ?\d ?\d\b")


def read_birth_dates(
    utterance: Utterance, expected: bool, day_first: bool, today: date
) -> tuple[tuple[date, ...], bool]:
    """Every reading of the last date given, and whether a date was begun and left unfinished."""
    found: tuple[date, ...] = ()
    begun = False
    previous: re.Match[str] | None = None
    for run in _RUN.finditer(utterance.rest):
        before = utterance.text[previous.end() if previous else 0 : run.start()]
        words = run[0].split()
        announced = bool(_BORN.search(before))
        if found and before.endswith(" not ") and "no" not in before.split():
            utterance.blank(*run.span())
            continue
        readings = _read_run(words, day_first, today)
        if not readings and previous and _CORRECTION.search(before):
            readings = _amended(found, words, today) if found else ()
            if found and not readings and len(words) < 3 and len(run[0]) != 4:
                found = ()  # a correction that we cannot follow must not leave the old date standing
        elif not (expected or announced or _is_plainly_past(run[0], readings, today)):
            continue
        if readings or not (found or words == ["may"]):
            found, begun, previous = readings, not readings, run
            utterance.blank(*run.span())
    return found, begun


def keyed_date(keys: str, day_first: bool, today: date) -> date | None:
    if not re.fullmatch(r"[0-9]{6}|[0-9]{8}|[0-9]+\*[0-9]+\*[0-9]+", keys):
        return None
    parts = keys.split("*") if "*" in keys else [keys[:2], keys[2:4], keys[4:]]
    day, month = parts[:2] if day_first else parts[1::-1]
    return birth_date(parts[2], month, day, today)


def _is_plainly_past(run: str, readings: tuple[date, ...], today: date) -> bool:
    """Unasked, only a date with a year gone by is a birth date; any other is about an appointment."""
    shaped = re.search(MONTH, run) or re.fullmatch(r"\d\d? (slash )?\d\d? (slash )?\d{4}", run)
    return bool(shaped and _YEAR.search(run) and readings and readings[0].year < today.year)


def _read_run(words: list[str], day_first: bool, today: date) -> tuple[date, ...]:
    """The whole run, else its longest tail (a false start) or head (a phone number follows)."""
    spans = [words, *(words[at:] for at in range(1, min(len(words), 8)))]
    spans += [words[:at] for at in range(min(len(words), 9) - 1, 2, -1)]
    for span in spans:
        anchored = any(word in MONTHS for word in span) and _YEAR.search(" ".join(span))
        if span is not words and not (anchored or re.fullmatch(r"\d\d? \d\d? (19|20)\d\d", " ".join(span))):
            continue
        for homophones in (False, True):
            parts = [_HOMOPHONES.get(word, word) if homophones else word for word in span]
            parts = [p for word in parts if word[0].isdigit() or word in MONTHS for p in word.split(":")]
            if readings := _readings(parts, day_first or "of" in span[:2], today):
                return readings
    return ()


def _readings(parts: list[str], day_first: bool, today: date) -> tuple[date, ...]:
    """The best readings: fewest cuts, a four-digit year if there is one, and then the site's order."""
    months = {str(MONTHS.index(part) + 1) for part in parts if part in MONTHS}
    numbers = [part for part in parts if part not in MONTHS]
    joined = "".join(numbers)
    if len(months) > 1 or len(joined) > 14 or _is_fragment(parts, numbers):
        return ()
    ends_in_year = bool(re.search(f"(?:{_FULL_YEAR})$", joined))
    ranked: list[tuple[tuple[int, bool], date]] = []
    for cuts, fields in _splits(numbers, 2 if months else 3):
        if months:
            (named,) = months
            orders = [(fields[1], named, fields[0]), (fields[0], named, fields[1])]
        else:
            first, second, last = fields
            orders = [(last, first, second), (last, second, first)][:: -1 if day_first else 1]
            orders.append((first, second, last))
        year_can_lead = len(fields[0]) == 4 and bool(months or not cuts)
        for place, (year, month, day) in enumerate(orders if year_can_lead else orders[:-1]):
            if born := birth_date(year, month, day, today):
                ranked.append(((cuts + 2 * (len(year) == 2 and ends_in_year), place > 0), born))
    best = min((rank for rank, _ in ranked), default=None)
    return tuple(dict.fromkeys(born for rank, born in ranked if rank == best))


def _is_fragment(parts: list[str], numbers: list[str]) -> bool:
    """Whether a part is missing. "May 1965" is not the nineteenth, and "1225" is not January 2, 2025."""
    joined = "".join(numbers)
    if len(numbers) > 2:
        return False
    if numbers != parts:
        return parts[0] in MONTHS and bool(re.fullmatch(_FULL_YEAR, joined))
    return bool(re.fullmatch(rf"{_FULL_YEAR}|(0\d|1[0-2])[0-3]\d|[0-3]\d(0\d|1[0-2])", joined))


def _splits(numbers: list[str], count: int) -> Iterator[tuple[int, list[str]]]:
    """Each way to cut the digits into fields, with how much it goes against the way they were written."""
    groups = [re.sub(r"\D", "", number) for number in numbers]
    digits = "".join(groups)
    edges = list(accumulate(map(len, groups)))
    after_ordinals = {edge for edge, number in zip(edges, numbers, strict=True) if not number.isdigit()}
    # A year written whole is never cut up: "3 1965" is not March 19.
    whole_year = len(groups) > 1 and re.fullmatch(_FULL_YEAR, groups[-1])
    for cuts in combinations(range(1, len(digits)), count - 1):
        if not after_ordinals <= {*cuts, len(digits)} or (whole_year and cuts[-1] > len(digits) - 4):
            continue
        fields = [digits[start:end] for start, end in zip((0, *cuts), (*cuts, len(digits)), strict=True)]
        inside = [cut for cut in cuts if cut not in edges]
        if any(len(groups[sum(edge <= cut for edge in edges)]) == 2 for cut in inside) and len(groups) > 1:
            continue  # "twelve" is not one and two
        yield len(inside), fields


def _amended(found: tuple[date, ...], words: list[str], today: date) -> tuple[date, ...]:
    """A date with one part corrected: "... 1965, sorry, 1966", "no, the sixteenth", "I mean June 3"."""
    month = next((str(MONTHS.index(word) + 1) for word in words if word in MONTHS), None)
    digits = "".join(re.sub(r"\D", "", word) for word in words)
    is_day = 0 < len(digits) <= 2 and int(digits) <= 31
    amended = (
        birth_date(
            digits if digits and not is_day else str(old.year),
            month or str(old.month),
            digits if is_day else str(old.day),
            today,
        )
        for old in found
    )
    return tuple(dict.fromkeys(born for born in amended if born))
