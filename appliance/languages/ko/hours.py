"""Times and parts of a day: 두 시 반, 세 시 십 분 전, 늦은 오후."""

import re
from datetime import datetime

from appliance.languages.ko.utterance import Utterance, phrases
from appliance.languages.shared.hours import HOUR, Clock, Half, Part

_PARTS = {
    "새벽": (0, 7),
    "(?:아침|오전)에?일찍|이른(?:아침|오전)|첫(?:타임|진료)": (6, 10),
    "(?:아침|오전)에?늦게|늦은(?:아침|오전)": (10, 12),
    "오후에?일찍|이른오후": (12, 15),
    "오후에?늦게|늦은오후|(?:학교|유치원|어린이집)(?:끝나고|마치고)|방과후|하교후": (15, 18),
    "오전|아침(?!밥|약|을|식사)|점심(?:시간)?(?:먹기)?이?전|식전": (6, 12),
    "오후|점심(?:시간)?(?:먹고|이?후|지나[서고]|끝나고)|(?<![가-힣])낮(?![추춰아은])|(?<=[일늘레])낮": (
        12,
        18,
    ),
    "점심(?:시간|때)?": (12, 14),
    "저녁|(?<!지난)밤(?!새|마다)|야간|퇴근(?:하고|후|이후)": (17, 22),
}
_PART_FORMS = [(phrases(pattern), hours) for pattern, hours in _PARTS.items()]
_CLOCK = phrases(
    r"(?<![\d:])(?P<hour>2[0-4]|[01]?\d)"
    r"(?:시(?!간)(?:정각|(?P<thirty>반)|(?P<minutes>[0-5]?\d)(?:분(?P<to>전(?![에화]))?|(?![\d시일월번:])))?"
    r"|:(?P<written>[0-5]\d)(?::\d\d)?|(?=[ap]m))(?:(?P<half>[ap])m?)?|(?P<noon>정오)|(?P<midnight>자정)"
)
_FROM_NOW = phrases(
    r"(?<![\d시])(?:(?P<hours>\d\d?)시간(?P<thirty>반)?)?(?:(?P<minutes>\d\d?)분)?(?<=[간반분])"
    r"(?:정도|쯤)?(?:후|뒤|있다가?|이따가?)"
)
_BARE = re.compile(r"(?<![\d:/.-])(?:1[0-2]|[1-9])(?=이?요$|$|[으]?로)")


def take_clocks(utterance: Utterance, expected: bool) -> list[Clock]:
    """A bare number is a time only where one is expected."""
    clocks = [_clock(match) for match in utterance.take(_CLOCK)]
    bare = utterance.take(_BARE) if expected and not clocks else []
    return clocks + [Clock(match.span(), int(match[0]), 0, None) for match in bare]


def take_parts(utterance: Utterance) -> list[Part]:
    return [
        Part(match.span(), start * HOUR, end * HOUR, today=False)
        for pattern, (start, end) in _PART_FORMS
        for match in utterance.take(pattern)
    ]


def take_minutes_from_now(utterance: Utterance, now: datetime) -> int | None:
    """ "두 시간 뒤", in minutes from the start of today."""
    for match in utterance.take(_FROM_NOW):
        minutes = int(match["minutes"] or 0) + 30 * bool(match["thirty"])
        return (now.hour + int(match["hours"] or 0)) * HOUR + now.minute + minutes
    return None


def _clock(match: re.Match[str]) -> Clock:
    if not match["hour"]:
        return Clock(match.span(), 12, 0, "pm" if match["noon"] else "am")
    minutes = 30 if match["thirty"] else int(match["minutes"] or match["written"] or 0)
    half: Half | None = "am" if match["half"] == "a" else "pm" if match["half"] else None
    return Clock(match.span(), int(match["hour"]), -minutes if match["to"] else minutes, half)
