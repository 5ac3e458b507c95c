"""Birth dates, however a recogniser has glued or split their digits."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import accumulate, combinations

from appliance.languages.en.calendar import MONTH, MONTHS
from appliance.languages.en.utterance import Utterance, phrases

_OLDEST = 125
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
    return _date(parts[2], month, day, today)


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
    months = {part for part in parts if part in MONTHS}
    numbers = [part for part in parts if part not in MONTHS]
    if len(months) > 1 or len("".join(numbers)) > 14:
        return ()
    # Four digits are more often a year alone, or a day and month with the year still to come.
    if not months and re.fullmatch(r"(19|20)\d\d|[01]\d[0-3]\d|[0-3]\d(0\d|1[0-2])", "".join(numbers)):
        if len(numbers) < 3:
            return ()
    ranked: list[tuple[tuple[int, bool], date]] = []
    for cost, fields in _splits(numbers, 2 if months else 3):
        if months:
            month = str(MONTHS.index(next(iter(months))) + 1)
            orders = [(fields[1], month, fields[0])]
            if len(fields[0]) == 4:
                orders.append((fields[0], month, fields[1]))
            # "May 1965" has no day: it is not the nineteenth.
            if len(numbers) <= 2 and re.fullmatch(r"19\d\d|20[0-2]\d", "".join(numbers)):
                if all(number.isdigit() for number in numbers) and (parts[0] in MONTHS):
                    continue
        else:
            first, second, last = fields
            orders = [(last, first, second), (last, second, first)][:: -1 if day_first else 1]
            if len(first) == 4 and not cost:
                orders.append((first, second, last))
        for place, (year, month, day) in enumerate(orders):
            if born := _date(year, month, day, today):
                ranked.append(((cost + 2 * (len(year) == 2 and _ends_in_year(numbers)), place > 0), born))
    best = min((rank for rank, _ in ranked), default=None)
    if best and best[0] >= _TOO_COSTLY:
        return ()
    return tuple(dict.fromkeys(born for rank, born in ranked if rank == best))


_TOO_COSTLY = 6


def _ends_in_year(numbers: list[str]) -> bool:
    return bool(re.search(r"(19\d\d|20[0-2]\d)$", "".join(numbers)))


def _splits(numbers: list[str], count: int) -> Iterator[tuple[int, list[str]]]:
    """Each way to cut the digits into fields, with how much it goes against the way they were written."""
    groups = [re.sub(r"\D", "", number) for number in numbers]
    digits = "".join(groups)
    edges = list(accumulate(map(len, groups)))
    after_ordinals = {edge for edge, number in zip(edges, numbers, strict=True) if not number.isdigit()}
    # A year written whole is never cut up: "3 1965" is not March 19.
    whole_year = len(groups) > 1 and re.fullmatch(r"19\d\d|20[0-2]\d", groups[-1])
    for cuts in combinations(range(1, len(digits)), count - 1):
        if not after_ordinals <= {*cuts, len(digits)} or (whole_year and cuts[-1] > len(digits) - 4):
            continue
        fields = [digits[start:end] for start, end in zip((0, *cuts), (*cuts, len(digits)), strict=True)]
        inside = [cut for cut in cuts if cut not in edges]
        if any(len(groups[sum(edge <= cut for edge in edges)]) == 2 for cut in inside) and len(groups) > 1:
            continue  # "twelve" is not one and two
        yield len(inside), fields


def _date(year: str, month: str, day: str, today: date) -> date | None:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    for full in (int(year),) if len(year) == 4 else (2000 + int(year), 1900 + int(year)):
        try:
            born = date(full, int(month), int(day))
        except ValueError:
            continue
        if born <= today and today.year - full <= _OLDEST:
            return born
    return None


def _amended(found: tuple[date, ...], words: list[str], today: date) -> tuple[date, ...]:
    """A date with one part corrected: "... 1965, sorry, 1966", "no, the sixteenth", "I mean June 3"."""
    month = next((str(MONTHS.index(word) + 1) for word in words if word in MONTHS), None)
    digits = "".join(re.sub(r"\D", "", word) for word in words)
    is_day = 0 < len(digits) <= 2 and int(digits) <= 31
    amended = (
        _date(
            digits if digits and not is_day else str(old.year),
            month or str(old.month),
            digits if is_day else str(old.day),
            today,
        )
        for old in found
    )
    return tuple(dict.fromkeys(born for born in amended if born))
