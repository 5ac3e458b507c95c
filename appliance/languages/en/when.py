"""When the caller would like to come: days and hours put together, with the last correction winning."""

import re
from datetime import date, datetime

from appliance.dialogue.meaning import When
from appliance.languages.en.days import FORMS, Today
from appliance.languages.en.hours import take_clocks, take_parts
from appliance.languages.en.utterance import Utterance, phrases
from appliance.languages.shared.days import DAY, WEEK, Days, one_day, onwards
from appliance.languages.shared.hours import EXACT, Clock, Part, from_minute, to_when, until_minute

Span = tuple[int, int]

_PAST = phrases(
    r"(?:since|last|past)(?: \w+)? (?:\w+day|night|week(?:end)?|month|morning|afternoon|\d+ (?:day|week)s)"
    r"(?! (?:of|in)\b)",
    r"(?:day before )?yesterday(?: morning| afternoon| evening)?|\S+ \w+s? ago",
    r"(?:all|every|each) (?:night|morning|evening)",
)
_SOONEST = phrases(
    r"as (?:soon|early|quick(?:ly)?) as(?: possible| you can| i can)?|asap|a s a p|right away|straight away",
    r"(?:earliest|soonest|(?:1st|next) (?:available|free|open(?:ing)?))(?: one| slot| opening| you have)?",
)
_ANY = phrases(
    r"any ?(?:time|day)|whenever|whatever(?: you have)?|does not matter|do not (?:mind|care)|no preference",
    r"flexible|soon|(?:right )?now|what (?:do|have) you (?:have|got)",
)
_REFUSED_BEFORE = re.compile(
    r"\b(?:not|(?:anything|any ?time|any day) but|except|instead of|rather than|other than|apart from|"
    r"not (?:do|make(?: it)?|come(?: in)?|manage|want|free|available)|busy|away|working)"
    r"(?: (?:on|at|in|for|the|this))* $"
)
_REFUSED_AFTER = re.compile(
    r"(?: (?:i am|i|is|are|does|do|will|would|can))+ "
    r"(?:not(?! sure)|no good|bad|busy|out|away|impossible|too \w+)\b"
)
_MOVED = re.compile(r"\b(?:move|moved|change|switch|reschedule|push|shift)\b")
_THROUGH = re.compile(r" (?:to|through|thru|until|till|and(?: before)?|but before)(?: the)? ")
_OR = re.compile(r" or(?: on| at| the| maybe)* ")
_AFTER = re.compile(
    r"\b(?:(after|(?<!no )later than)|from|starting|not before|no earlier than)(?: on| the)* $"
)
_BEFORE = re.compile(r"\b(?:(before|earlier than)|by|until|no later than|not after)(?: the)? $")
_EVERY_DAY = phrases(r"any (?:morning|afternoon|evening)|mornings|afternoons|evenings")
_WEEK_OF = re.compile(r"\bweek (?:of|starting|beginning|commencing)(?: the)? $")
_COUNTED_FROM = re.compile(r"\b(?:(\d\d?)|a|the) (day|week)s? (?:from|after)(?: the)? $")
_ONWARDS = re.compile(r" (?:or later|or after|onwards?)\b")


def read_when(utterance: Utterance, expected: bool, day_first: bool, now: datetime) -> When | None:
    utterance.take(_PAST)
    today = now.date()
    soonest = bool(utterance.take(_SOONEST))
    named: list[tuple[Span, Days | None]] = []
    for pattern, reader in FORMS:
        for match in utterance.take(pattern):
            try:
                named.append((match.span(), reader(Today(today, day_first), match)))
            except ValueError:
                named.append((match.span(), None))
    clocks, parts = take_clocks(utterance, expected or bool(named)), take_parts(utterance)
    spans = sorted([*(span for span, _ in named), *(c.span for c in clocks), *(p.span for p in parts)])
    refused = _refused(utterance, spans)
    wanted = sorted((item for item in named if item[0] not in refused), key=lambda item: item[0])
    if wanted and wanted[-1][1] is None:
        return None
    clocks = [clock for clock in clocks if clock.span not in refused]
    other_halves = [part.other_half() for part in parts if not clocks and not part.today]
    # "Not Monday morning" says nothing of the mornings of other days.
    parts = [part for part in parts if part.span not in refused] or other_halves * (len(wanted) == len(named))

    days = _days(utterance.text, [(span, days) for span, days in wanted if days], today)
    if days and days.end <= today:
        return None
    hours = _hours(utterance.text, clocks, parts)
    if days is None and parts and parts[-1].today:
        days = one_day(today)
    if days is None and not refused and (soonest or (expected and utterance.take(_ANY))):
        days = onwards(today)
    if days is None and hours and _EVERY_DAY.search(utterance.text):
        days = onwards(today)
    return to_when(days, hours, now)


def _refused(utterance: Utterance, spans: list[Span]) -> set[Span]:
    """ "Not Monday", "Monday morning is no good": a refusal covers the phrases that touch the refused one."""
    text = utterance.text
    groups: list[list[Span]] = []
    for span in spans:
        end = groups[-1][-1][1] if groups else 0
        touches = re.fullmatch(r"(?: (?:at|in|on|the|or))* ", text[end : span[0]])
        if groups and touches and not utterance.broken(end, span[0]):
            groups[-1].append(span)
        else:
            groups.append([span])
    refused: set[Span] = set()
    for group in groups:
        start, end = group[0][0], group[-1][1]
        match = _REFUSED_BEFORE.search(text, 0, start) or _REFUSED_AFTER.match(text, end)
        if match and not utterance.broken(*match.span()):
            refused.update(group)
            utterance.blank(*match.span())
    return refused


def _days(text: str, named: list[tuple[Span, Days]], today: date) -> Days | None:
    found: Days | None = None
    stretch: Days | None = None  # the week or month that later weekdays fall in
    end = 0
    for span, days in named:
        between = text[end : span[0]]
        if stretch and days.single:
            days = days.inside(stretch)
        if found is None:
            found = _bounded(text, span, days, today)
        elif _THROUGH.fullmatch(between) and found.single and not _MOVED.search(text):
            found = found.through(days)
        elif _OR.fullmatch(between):
            found = found.or_else(days)
        elif not days.single and (found.weekday or found.bare) and len(between.split()) < 4:
            found = found.moved_to(days)
        elif not (days.weekday and between == " " and found.single and not found.weekday):
            found = _bounded(text, span, days, today)
        stretch = stretch if days.single else days
        end = span[1]
    return found


def _bounded(text: str, span: Span, days: Days, today: date) -> Days:
    if _WEEK_OF.search(text, 0, span[0]):
        return Days(days.first, days.first + WEEK)
    if counted := _COUNTED_FROM.search(text, 0, span[0]):
        return one_day(days.first + (WEEK if counted[2] == "week" else DAY) * int(counted[1] or 1))
    opens_range = _THROUGH.match(text, span[1]) or _MOVED.search(text)
    if (after := _AFTER.search(text, 0, span[0])) and not opens_range:
        first = days.end if after[1] else days.first
        return onwards(first)
    if (before := _BEFORE.search(text, 0, span[0])) and days.first > today and not _MOVED.search(text):
        return Days(today, days.first if before[1] else days.end)
    return onwards(days.first) if _ONWARDS.match(text, span[1]) else days


def _hours(text: str, clocks: list[Clock], parts: list[Part]) -> tuple[int, int] | None:
    part = parts[-1] if parts else None
    if not clocks or (
        part and re.search(r"\b(?:no|actually|rather)\b", text[clocks[-1].span[1] : part.span[0]])
    ):
        return (part.start, part.end) if part else None
    last = clocks[-1]
    earlier = clocks[-2] if clocks[1:] else None
    # A part of the day that went with a time since corrected says nothing of the new one.
    half = (
        part.half if part and not (earlier and part.span < last.span and last.hour != earlier.hour) else None
    )
    minute = last.minute_of_day(half)
    between = text[earlier.span[1] : last.span[0]] if earlier else ""
    if earlier and (_THROUGH.fullmatch(between) or _OR.fullmatch(between)) and not _MOVED.search(text):
        starts = [earlier.minute_of_day(guess) for guess in (last.half or half, "am")]
        if (start := next((start for start in starts if start < minute), None)) is not None:
            return start, minute + EXACT * ("or" in between.split())
    if _AFTER.search(text, 0, last.span[0]) or _ONWARDS.match(text, last.span[1]):
        return from_minute(minute, part)
    if (before := _BEFORE.search(text, 0, last.span[0])) and before[0] != "by " and minute:
        return until_minute(minute, part)
    return minute, minute + EXACT
