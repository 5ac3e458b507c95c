"""What the caller asks for, and what they say that we have wrong."""

import re

from appliance.dialogue.meaning import Intent, Kind
from appliance.languages.ko.utterance import Utterance, phrases
from appliance.languages.ko.wordings import GUESSES, WORDINGS
from appliance.languages.shared.settling import DECLINABLE, TASKS

_HUH = re.compile(r"(?:네|예|응|어|에|뭐|잉)\?+")
_DECLINED = phrases(
    "(?:하?려는|하?는|할|한|해달라는|달라는)?(?:게|건|거|것)?@(?:아니(?!면)|아닙|말고|필요없|됐고|됐어|"
    "안(?:할|해도|하[려고겠]|해요))|"
    "(?:@[하해])?(?:주)?(?:지|진|지는)(?:마|말|않을|않겠|않아도)|(?:하고)?싶지않"
)
_CORRECTION = phrases("아니|말고|차라리|대신|그냥|잠깐|잠시")
_CHANGE_OF_MIND = phrases("(?:마음|생각)이바뀌|잘못(?:말|얘기)(?:했|씀드렸)|정정")
_FIELDS: dict[Kind, str] = {
    "birth_date": "생년월일|생일|태어난(?:날|해)|년도|연도",
    "name": "이름|성함|성명",
    "digits": "(?:전화|휴대폰|핸드폰)?번호|연락처|뒷자리",
    "department": "진료과|부서|의사|선생님|교수님?|(?:(?<=^)|(?<=다른)|(?<=그))과",
    "when": "날짜|시간대?|(?<![월화수목금토일])요일|그날|그때|(?<=다른)[날때]",
}
_DISPUTES = [
    (
        kind,
        phrases(
            f"(?:{field})@(?:틀[렸려리린]|잘못|아니[에예야요]|아닌데|아닙|달라|다[르른릅]|안맞|"
            "바[꿔꾸꿀](?!주.*연결)|변경|고[쳐치]|수정|안[돼되됩](?!나|겠))",
            f"다른(?:{field})",
        ),
        re.compile(f"(?:{field})(?:이?요|만요?|을요|를요)?"),
    )
    for kind, field in _FIELDS.items()
]


def take_intents(utterance: Utterance) -> list[Intent]:
    """Every intent found, the one to act on first."""
    if _HUH.fullmatch(utterance.written):
        utterance.blank(0, len(utterance.text))
        return [Intent.REPEAT]
    utterance.take(_CHANGE_OF_MIND)
    found: list[tuple[Intent, re.Match[str]]] = []
    for intent, pattern in WORDINGS:
        for match in pattern.finditer(utterance.rest):
            utterance.claim(match)
            declined = intent in DECLINABLE and _DECLINED.match(utterance.text, match.end())
            if declined and not utterance.broken(match.end(), declined.end()):
                utterance.blank(*declined.span())
            else:
                found.append((intent, match))
    intents = [intent for intent, _ in found]
    tasks = sorted((item for item in found if item[0] in TASKS), key=lambda item: item[1].end())
    if tasks:  # "stop" and "I don't know" give way to a request made in the same breath
        intents.sort(key=lambda intent: intent is Intent.STOP)
    if tasks[1:] and intents[0] in TASKS and _CORRECTION.search(utterance.text, tasks[-2][1].end()):
        intents.insert(0, tasks[-1][0])
    # 수고하세요 also opens a call.
    others = any(intent not in (Intent.GOODBYE, Intent.THANKS, Intent.DONT_KNOW) for intent in intents)
    return [intent for intent in intents if not (intent is Intent.GOODBYE and others)]


def take_disputes(utterance: Utterance, after_read_back: bool) -> tuple[Kind, ...]:
    """After a read-back, a bare "시간이요" answers "what should I change?"."""
    return tuple(
        kind
        for kind, wrong, bare in _DISPUTES
        if utterance.take(wrong) or (after_read_back and bare.fullmatch(utterance.rest))
    )


def guess_intent(utterance: Utterance) -> tuple[Intent | None, bool]:
    """For a turn that asks for nothing outright: its likely intent, and whether that is certain."""
    guesses = ((intent, sure) for intent, sure, pattern in GUESSES if pattern.search(utterance.rest))
    return next(guesses, (None, True))
