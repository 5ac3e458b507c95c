"""Whether a turn is urgent: danger signs, less those that are denied, long past or figures of speech."""

import re

from appliance.dialogue.meaning import Intent
from appliance.languages.ko.danger_signs import (
    ALARMING,
    BUSINESS,
    DOUBTFUL,
    EMERGENCY,
    MINOR,
    NAMED,
    SELF_HARM,
)
from appliance.languages.ko.hangul import PAST_TENSE, final
from appliance.languages.ko.names import RELATIVE
from appliance.languages.ko.utterance import Utterance, phrases
from appliance.languages.ko.words import BODY, unexplained

_SERVICE = (
    "(?:예방|교육|강의|강좌|센터|클리닉|전문|검진|검사|재활|후유증|가족력|병력|보험|진단서|서류|기록|"
    "유가?족|캠페인|자격|수술(?:받은|한|후)|"
    "약(?![간해])|흉터|요금|비용|이용|위험도|환자모임)"
)
_THING = (
    "(?:배터리|휴대폰|핸드폰|전화기?|컴퓨터|홈페이지|사이트|앱|어플|키오스크|담당자|직원|교통|업무|전산|"
    "시스템|나무|화분)"
)
_HARMLESS = phrases(
    f"(?:{NAMED.pattern}|자살|자해|사고|가슴통증|낙상|저혈당|마비|화상)(?:으?로)?@{_SERVICE}",
    f"{_THING}@(?:자꾸|계속|갑자기|전혀)?(?:죽[어었은]|반응@없|대답@(?:없|안)|마비|쓰러|안움직|물에빠)",
    "(?:간@떨어|기절|까무러|쓰러|숨넘어|숨막|숨이막|심장@(?:멎|멈|떨어|터))[가-힣]{0,3}?(?:뻔|는줄|지경)|"
    "(?<=보고)(?:기절|쓰러)|기절초풍",
    "가슴@아픈(?:일|사연|얘기|이야기|소식)|(?:가슴|흉부|심장)(?:엑스레이|사진|초음파|시티|ct|성형|수술|"
    "내과|외과|혈관|검사|센터)",
    "코(?:가막혀서?|로)(?:코로)?숨|(?:눈|눈밑|눈꺼풀|눈가|근육|위|종아리|다리)에?@경련|(?:축구|야구|농구|"
    "운동|배구|테니스)경기|목에(?:가래|담|감기)~걸",
    "(?:아침에|일찍|제시간에)@(?:잘)?못일어|(?:일|숙제|치료|검사|수술|진료)@(?:빨리)?다끝내|119번|"
    "피@(?:뽑|검사)|구급차~(?:요금|비용)|공황발작|(?:약|연고|입맛|시력|기운|배터리)@(?:다)?떨어|"
    "속@터[져지]|말이안[되돼]|(?:바빠|더워|추워|귀찮아|웃겨)서죽을|"
    "(?<=[아어워파려고퍼해들서다가져])죽(?:겠(?!다[고는며])|는줄)|피부@뒤집|숨(?:돌릴|은잘)|가슴@안아[파프]",
)
_DENIED = phrases(
    "(?:[하한했되된는은을던나난]|다는|하는|있는|증상|느낌|생각|정도|상황|같은|까지|그런|거나.{0,8}?|"
    "[가-힣](?=[지진]|[건게])){0,4}?(?:[지진건게거적것]|거는)?@"
    "(?:전혀|별로|하나도)?(?:않(?!나|을까)|없(?!이|을까)|아니(?!면|겠|에요\\?)|아닙니다|아닌데|"
    "안(?:해|했|합|하|나|났|들))"
)
_LONG_AGO = phrases(
    r"작년|지난(?:해|달|주|번)|저번|예전|옛날|(?:년|달|개월|주일?|오래)전에?(?!부터)|어릴[때적]|어렸을|"
    r"젊[을었]|(?:19|20)\d\d년|적이?있|퇴원"
)
_NOW = phrases("지금|방금|금방|현재|오늘|아까|갑자기|또|다시|아직|계속|분전|시간전|똑같|부터")
_ROUTINE = phrases("예약|진료|정기|검진|외래|적이?있|약|기록|서류|진단서|퇴원|입원했|돌아가[셨신셔]")
_RECURRING = phrases("가끔|종종|이따금|때때로|때마다|[을할를릴]때|조금|살짝|약간|평소|요즘|계단")
_TRIVIAL = phrases("잇몸|양치|치질|여드름|생리")
_HAPPENING = phrases(
    "@(?:또|다시|막|계속)?(?:인?(?:것|거)?같|인가|일까|아닌가|아닐까|[왔온와오]|[해합]|하[고는세시]|했|"
    "일으|이에요|예요|입니다|상태|중|증상|증세|심[해하]|있어|났|맞|안멈|요?$)"
)
_SOMEONE = phrases(
    f"(?:{RELATIVE}|애|양반|사람|어르신|환자|동료|손님|학생)(?:이|가|께서)|{BODY}(?:[이가을를]|에서?)"
)
_STATES = phrases("(?<![까나가세실])요$|(?<![합립])니다$|[다어아해네더예소유여야데지돼려워져]$|[하시으]세요$")
_ASKS = phrases(
    "(?:[줘까]요?|(?<![나가])봐요?|주세요|주이소|나요|[인는은한]가요)$|어디|언제|얼마|어떻게|몇|무슨"
)
_LONGEST_WORD = 6
_STORY = 3  # syllables that no rule accounts for
_SENTENCE = 4  # syllables; from here on, common ones may hide uncommon words, so one unread is enough
_BESIDE_MINOR, _BESIDE_BUSINESS = 5, 8
_SUDDEN = phrases("갑자기|방금|아까|더니|다가")


def read_urgency(utterance: Utterance, ordinary: bool) -> Intent | None:
    """A sign that is only mentioned, or comes and goes, is left in doubt. So is one alarming word, unless
    the turn has an `ordinary` purpose: then it takes two."""
    text = _blanked(_HARMLESS, utterance.text)
    doubt, sure, alarms = False, None, 0
    kinds = ((Intent.SELF_HARM, SELF_HARM), (Intent.EMERGENCY, EMERGENCY), (Intent.EMERGENCY, NAMED))
    for intent, signs in (*kinds, (None, DOUBTFUL), (None, ALARMING)):
        for sign in signs.finditer(text):
            if _is_denied(utterance, sign) or (intent is None and _TRIVIAL.search(text)):
                continue
            if signs is ALARMING and len(sign[0]) < 4 and not _starts_word(utterance, sign):
                continue
            current = _NOW.search(text)
            over = _LONG_AGO.search(text) and not current and (signs is NAMED or _is_past(text, sign))
            if over and _ROUTINE.search(text) and intent is not Intent.SELF_HARM:
                continue
            recurring = intent is Intent.EMERGENCY and _RECURRING.search(text) and not current
            happening = signs is not NAMED or _HAPPENING.match(text, sign.end())
            if intent and happening and not (over or recurring):
                sure = intent  # harm already done is an emergency first
            alarms += signs is ALARMING
            doubt = doubt or signs is not ALARMING or alarms > ordinary
        text = _blanked(signs, text)
    return sure or (Intent.MAYBE_URGENT if doubt else None)


def is_unexplained_account(utterance: Utterance, aimless: bool) -> bool:
    """Whether the caller tells of something that the rules can neither follow nor call minor.

    It must be about a person or a body, unless the turn is `aimless`: no answer, and no hint of a request.
    """
    text = utterance.text
    # "...했는데" and "...했지만" lead from the past to the present.
    over = _LONG_AGO.search(text) and not re.search("는데|지만", text)
    if over or any(signs.search(text) for signs in (_HARMLESS, EMERGENCY, SELF_HARM, NAMED, DOUBTFUL)):
        return False  # these have been weighed already
    rest = re.sub(r"\d", "", _blanked(MINOR, utterance.rest))
    least = _BESIDE_MINOR if MINOR.search(text) else 1 if len(rest.strip("_")) > _SENTENCE else _STORY
    if BUSINESS.search(text) and not (_SUDDEN.search(text) or re.search(f"{BODY}[이가]", text)):
        rest, least = _blanked(BUSINESS, rest), _BESIDE_BUSINESS
    if unexplained(rest) < least:
        return False
    if any(_starts_word(utterance, match) for match in _SOMEONE.finditer(text)):
        return True
    asks = utterance.written.endswith("?") or _ASKS.search(text)
    return aimless and not asks and not text.endswith("데요") and bool(_STATES.search(text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: "_" * len(match[0]), text)


def _starts_word(utterance: Utterance, match: re.Match[str]) -> bool:
    """The 배가 of 택배가 does not. A very long word has lost its spaces, so it tells nothing."""
    start = max(edge for edge in utterance.edges if edge <= match.start())
    end = min(edge for edge in utterance.edges if edge > match.start())
    return start == match.start() or end - start > _LONGEST_WORD


def _is_denied(utterance: Utterance, sign: re.Match[str]) -> bool:
    denial = _DENIED.match(utterance.text, sign.end(), sign.end() + 16)
    if not denial or utterance.broken(sign.end(), denial.end()) or utterance.asks_at(denial.end()):
        return False
    # In "숨을 못 쉬어 아니 어떡해" the 아니 is a cry, and denies nothing.
    return denial[0] != "아니" or utterance.text[denial.end() :][:1] in "에고라야"


def _is_past(text: str, sign: re.Match[str]) -> bool:
    verb = text[sign.end() - 1 : sign.end() + 3]
    return any(each in "적서" or (final(each) == PAST_TENSE and each not in "겠있") for each in verb)
