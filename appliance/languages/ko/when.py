"""When the caller would like to come: days and hours put together, with the last correction winning."""

from dataclasses import dataclass
from datetime import date, datetime

from appliance.dialogue.meaning import When
from appliance.languages.ko.days import FORMS, Today
from appliance.languages.ko.hours import take_clocks, take_minutes_from_now, take_parts
from appliance.languages.ko.utterance import Utterance, phrases
from appliance.languages.shared.days import DAY, Days, month_from, one_day, onwards
from appliance.languages.shared.hours import (
    EXACT,
    HOUR,
    MIDNIGHT,
    NOON,
    Clock,
    Half,
    Part,
    from_minute,
    to_when,
    until_minute,
)

_STRETCH, _DAY, _PART, _CLOCK = range(4)  # from coarse to fine
_TIME_OF_DAY = r"(?:아침|오전|오후|저녁|밤|새벽)?(?:\d+시)?"
_PAST = phrases(
    rf"(?:지난|저번)(?:주말|주|달)?(?:[월화수목금토일]요일|\d+월)?(?:\d+일)?{_TIME_OF_DAY}|"
    rf"(?:어제|어젯|엊?그저?[제께]|간밤){_TIME_OF_DAY}",
    r"재?작년(?:\d+월)?(?:\d+일)?|\d+(?:주일?|달|개월|년)전|(?<![월\d])\d+일전(?!까지|으로)|"
    r"(?:아침|저녁|밤)마다|매일(?:아침|저녁|밤)|좋은아침",
    r"(?:오늘)?(?:아침|새벽|오늘|밤)(?:부터|에)(?=.{0,8}(?:아[파프팠]|열이|다쳤|났|했는데))",
)
_SOONEST = phrases(
    "(?:최대한|가능한한?|가급적|되도록|제일|가장|젤|될수있는대로|하루라도)(?:빨리|빠른|빠르게|일찍|이른|"
    "가까운)|빠른(?:날|시간|시일|걸|거)|빠를수록|당장"
)
_ANY = phrases(
    "아무(?:때|날|요일|시간|거)|언제(?:든|라도|나)|상관@없|다(?:괜찮|좋|돼|됩)|되는(?:대로|날|시간|때)|"
    "편하신|빨리|지금|평일|주중|언제@(?:가능|[돼되])"
)
_TOUCHING = phrases("(?:에는?|날|의|달|이나|나|하고|이?랑|[과와]|쯤|경)?")
_REFUSED = phrases(
    "(?:날|에|엔|쯤|으?로|때|요(?=말고))*@(?:(?P<but>말고|빼고|빼면|제외|대신|아니[라고]|아닌(?!가))|"
    "(?:제가|내가|시간이|도저히|아무래도)?@"
    "(?:안(?:[돼되됩]|될(?!까))(?!나|겠습니까)|아니에요|못[가갈갑와오해하]|어[려렵]|힘[들든듭]|곤란|"
    "바[빠쁘쁩]|싫|별로|"
    "(?:일|약속|수업|회의)이있|출근|근무|시간이없))"
)
_MOVED = phrases("바[꾸꿔꿀]|변경|옮[기겨길]|미[루뤄룰]|당[기겨길]|연기")
_THROUGH = phrases("(?:부터|에서|하고|[과와]|이후)(?:오전|오후|아침|저녁)?")
_OR = phrases("(?:이?나|또는|혹은|이?요?아니면|이?든지?|이?랑|하고)(?:오전|오후)?")
_AFTER = phrases("(?:날|쯤)?(?:(?P<past>지나|넘어|다음에)|이?후|부터|뒤)")
_BEFORE = phrases("(?:날|쯤)?(?:(?P<short>이?전(?![화])|보다(?:일찍|빨리))|까지|안[에으]|이?내[에로])")


@dataclass(frozen=True)
class _Said:
    start: int
    end: int
    value: Days | Part | Clock | None  # None for a date that does not exist

    @property
    def level(self) -> int:
        if isinstance(self.value, Days) and not self.value.single and not self.value.weekday:
            return _STRETCH
        return _PART if isinstance(self.value, Part) else _CLOCK if isinstance(self.value, Clock) else _DAY


def read_when(utterance: Utterance, expected: bool, now: datetime) -> When | None:
    utterance.take(_PAST)
    today, text = now.date(), utterance.text
    if (minutes := take_minutes_from_now(utterance, now)) is not None:
        days, minute = divmod(minutes, MIDNIGHT)
        return to_when(one_day(today + DAY * days), (minute, minute + EXACT), now)
    soonest = bool(utterance.take(_SOONEST))
    said = _take_all(utterance, expected, today)
    wanted, refused = _sift(utterance, said)
    named = [item for item in wanted if item.level <= _DAY]
    if named and named[-1].value is None:
        return None
    span = _days(text, named, today)
    hours = _hours(text, wanted)
    if not hours and len(refused) == 1 and isinstance(refused[0].value, Part):
        other = refused[0].value.other_half()
        hours = other.start, other.end
    anytime = bool(expected and utterance.take(_ANY))
    if span is None and (soonest or anytime) and not any(item.level <= _DAY for item in refused):
        span = onwards(today)
    return to_when(span, hours, now)


def _take_all(utterance: Utterance, expected: bool, today: date) -> list[_Said]:
    said = []
    for pattern, reader in FORMS:
        for match in utterance.take(pattern):
            try:
                said.append(_Said(*match.span(), reader(Today(today), match)))
            except ValueError:
                said.append(_Said(*match.span(), None))
    times: list[Part | Clock] = [*take_clocks(utterance, expected), *take_parts(utterance)]
    return sorted([*said, *(_Said(*time.span, time) for time in times)], key=lambda item: item.start)


def _sift(utterance: Utterance, said: list[_Said]) -> tuple[list[_Said], list[_Said]]:
    """The wanted and the refused. In "내일 두 시 말고 세 시", 내일 still stands."""
    text = utterance.text
    groups: list[list[_Said]] = []
    for item in said:
        end = groups[-1][-1].end if groups else 0
        if (
            groups
            and _TOUCHING.fullmatch(text, end, item.start)
            and not utterance.broken(end, item.start + 1)
        ):
            groups[-1].append(item)
        else:
            groups.append([item])
    wanted: list[_Said] = []
    refused: list[_Said] = []
    for group, following in zip(groups, [*groups[1:], []], strict=False):
        end = group[-1].end
        refusal = _REFUSED.match(text, end)
        moved_from = following and _MOVED.search(text, following[-1].end) and text[end] != "로"
        asks = refusal and not refusal["but"] and utterance.asks_at(refusal.end())  # "수요일은 안 돼요?"
        if not moved_from and (not refusal or asks or utterance.broken(end, refusal.end())):
            wanted += group
            continue
        if refusal and refusal["but"]:
            utterance.blank(*refusal.span())
        level = following[0].level if following else _STRETCH
        kept = [item for item in group if item.level < level <= group[-1].level]
        wanted += kept
        refused += [item for item in group if item not in kept]
    return wanted, refused


def _days(text: str, named: list[_Said], today: date) -> Days | None:
    found: Days | None = None
    stretch: Days | None = None  # the week or month that later days fall in
    loose: Days | None = None  # the last day, if a week or month named after it can move it
    end, joined = 0, False
    for item in named:
        if not isinstance(said := item.value, Days):
            continue
        between, end = text[end : item.start], item.end
        days = said.inside(stretch) if stretch and item.level == _DAY else said
        joined = bool(found and (_OR.fullmatch(between) or _THROUGH.fullmatch(between)))
        if found and joined:
            found = found.or_else(days) if _OR.fullmatch(between) else found.through(days)
        elif loose and item.level == _STRETCH and (len(between) < 4 or "아니" in between):
            found = loose.moved_to(days)
        elif not (found and found.single and not found.weekday and said.weekday and not between):
            found = days  # but the weekday of "12일 화요일" only repeats the date
        loose = said if said.weekday or said.bare else None
        if item.level == _STRETCH:
            stretch = said
        elif not loose:
            dated = text[item.end - 2].isdigit() and said.first.month != today.month
            stretch = month_from(said.first.replace(day=1)) if dated else None
    return _bounded(text, end, found, today) if found and not joined else found


def _bounded(text: str, end: int, days: Days, today: date) -> Days:
    if after := _AFTER.match(text, end):
        return onwards(days.end if after["past"] else days.first)
    if (
        (before := _BEFORE.match(text, end))
        and days.first > today
        and (days.single or before["short"] or "까지" in before[0])
    ):
        return Days(today, days.first if before["short"] else days.end)
    return days


def _hours(text: str, wanted: list[_Said]) -> tuple[int, int] | None:
    parts = [item.value for item in wanted if isinstance(item.value, Part)]
    clocks = [item.value for item in wanted if isinstance(item.value, Clock)]
    part = parts[-1] if parts else None
    if not clocks or (part and "아니" in text[clocks[-1].span[1] : part.span[0]]):
        if part and parts[1:] and _OR.fullmatch(text, parts[-2].span[1], part.span[0]):
            return min(parts[-2].start, part.start), max(parts[-2].end, part.end)
        return (part.start, part.end) if part else None
    last = clocks[-1]
    minute = _minute(last, parts)
    if clocks[1:]:
        between, start = text[clocks[-2].span[1] : last.span[0]], _minute(clocks[-2], parts[:1])
        ranged = _THROUGH.fullmatch(between) or (not between and last.hour == clocks[-2].hour + 1)
        if start < minute and (ranged or _OR.fullmatch(between)):
            return start, minute + EXACT * (not _THROUGH.fullmatch(between))
    if _AFTER.match(text, last.span[1]):
        return from_minute(minute, part)
    if _BEFORE.match(text, last.span[1]) and minute:
        return until_minute(minute, part)
    return minute, minute + EXACT


def _minute(clock: Clock, parts: list[Part]) -> int:
    """A part of the day that went with an earlier time holds only if the new time falls in it too."""
    if not parts:
        return clock.minute_of_day(None)
    part = parts[-1]
    half: Half = part.half
    if part.start == NOON and clock.hour in (10, 11):  # 낮 열한 시
        half = "am" if part.end < 18 * HOUR or part.span[1] - part.span[0] == 1 else half
    elif part.start > NOON + 4 * HOUR and clock.hour == 12:  # 밤 열두 시
        half = "am"
    minute = clock.minute_of_day(half)
    beside = 0 <= clock.span[0] - part.span[1] <= 2 or part.span[0] >= clock.span[1]
    return minute if beside or part.start <= minute < part.end else clock.minute_of_day(None)
