"""Yes and no. A yes can book an appointment, so any doubt makes it no answer at all."""

import re

from appliance.dialogue.meaning import Expectation
from appliance.languages.ko.utterance import Utterance, phrases

_KINDS = {
    "idiom": "아니면|왜안|안될(?:까|것없)|안되나|안되겠습니까",
    "sure": "문제@없|상관@없|틀림없|나쁘지않",
    "no": "아니(?:요|오|에요|예요|야|다|지|죠|라고요?|거든|네)?|아뇨|아냐|아녜요|아녀|아임더|아닙니다|"
    "아닌(?:데|것|거|가봐)|"
    "^노(?:노|우)?$|틀[렸려리립]|잘못|안맞|맞지@않|그렇지@않|안그[래렇]|싫|필요@없|안(?:할|해요|해도|"
    "하겠|합니다)|하지@[마말]|"
    "없(?:어|습|네|는데|다|고|음)|사양|거절|(?:둘|셋|전부|모두)?다(?:안|별로)",
    "unfit": "안[돼되됩될]|안좋|안괜찮|좋지@않|별로|곤란|어[려렵][워울겠습운네]|힘[들든듭]|못[가갈갑해하]|"
    "(?<=[은는])좀(?:그[래렇런])",
    "enough": "됐(?:어|습|네|다|고|으니|거든|슈|소)|되었(?:어|습)|됐$",
    "fine": "괜찮(?!을까|나|은가|은지|으세|으신|겠어요)|괜찬",
    "yes": "(?:네|예|넵|넹|옙|녜|응|웅|예스|오냐)+(?:에|요)?",
    "agree": "맞(?:아(?!야|도|서)|습니다|네|고|지|죠|다|어|소|슴|심더|구먼|는(?:것|거)같|음)|그(?:래|려)"
    "(?![서도야])|그렇(?:습니다|죠|지(?!만)|다|네|고말고)|"
    "그[럼러]요|그러(?:세요|죠|지요|시죠|십시오|자|지뭐)|그럽시다|그럴[게께]|그렇게(?:좀)?(?:해|하|할|"
    "부탁)|(?:그|이)(?:걸|대|거)로(?:해|하|할|진행|요|부탁)|그때로|"
    "물론|당연|정확(?:해|합)|확실(?:해|합)|동의|진행(?:해|하세|할)|확정|아무렴|하모",
    "weak": "좋(?:아|습|네|죠|지|다|고|겠)|알겠|알았|오케이|오키|ok(?:ay)?|^(?:해주세요|해줘요?|"
    "부탁(?:해요|합니다|드려요|드립니다)|할게요|돼요|됩니다|가능해요|가능합니다|있어요|있습니다)$",
}
_POLARITY = phrases(*(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))
_RESERVATION = phrases(
    "근데|그런데|그렇지만|하지만|지만|그래도|그대신|대신|다만|잠깐|잠시|말고|바[꿔꾸]|변경|혹시|아마|"
    "글쎄|만약|[긴기]는?[한하]데|"
    "(?<![그러으시])면(?![돼되됩좋])|전에|맞는데|좋은데"
)
_BOOK_IT = phrases("^(?:그럼|그냥)?(?:예약|접수)?@(?:해|잡아|넣어)(?:주|줘)")
_DO_MOVE_IT = phrases("[네예]+(?:그렇게|그걸로|그때로)?(?:변경해|바꿔|옮겨)(?:주세요|줘요?)$")
_WITHIN_A_WORD = re.compile("네|예|맞|그[래렇럼]|좋|알[겠았]|아니|괜찮|됐|해주|부탁|근데|그런데")


def read_yes_no(utterance: Utterance, expectation: Expectation) -> bool | None:
    """Reads what the other grammars have left."""
    asked, read_back = expectation.kind == "yes_no", bool(expectation.offers)
    said: list[str] = []
    for match in _POLARITY.finditer(utterance.rest):
        kind = match.lastgroup or ""
        if _stands_as_answer(utterance, match) and (
            kind != "unfit" or expectation.kind != "open" or read_back
        ):
            utterance.blank(*match.span())
            said += [kind] * (kind != "idiom")
    if asked and read_back and not said and _BOOK_IT.match(utterance.text):
        said = ["agree"]
    answer = _answer(said, expectation)
    if asked and _DO_MOVE_IT.match(utterance.text):
        utterance.blank(0, len(utterance.text))
        return True
    return None if answer and _RESERVATION.search(utterance.text) else answer


def is_hedged(utterance: Utterance) -> bool:
    return bool(_RESERVATION.search(utterance.text)) or "아니" in utterance.text


def _answer(said: list[str], expectation: Expectation) -> bool | None:
    refusals = [at for at, kind in enumerate(said) if kind in ("no", "unfit")]
    if refusals:  # "아니, 맞아요" could mean either
        return None if {"agree", "yes"} & {*said[refusals[-1] :]} else False
    agrees = bool({"yes", "agree", "weak", "sure"} & {*said})
    if not {"enough", "fine"} & {*said}:
        return agrees or None
    # 됐어요 and 괜찮아요 turn an offer down, but they also say that a time will do.
    if expectation.kind == "open":
        return False
    if agrees:
        return True if "enough" not in said or "agree" in said else None
    return None if expectation.offers and "enough" not in said else False


def _stands_as_answer(utterance: Utterance, match: re.Match[str]) -> bool:
    """The 예 of 예약 and the 맞아요 of "맞아요?" agree to nothing."""
    if match.lastgroup in ("yes", "agree", "weak", "fine", "enough") and utterance.asks_at(match.end()):
        return False
    if match.lastgroup != "yes":
        return True
    ends = utterance.is_edge(match.end()) or _WITHIN_A_WORD.match(utterance.text, match.end())
    starts = match.start() in utterance.edges or utterance.text[match.start() - 1] in "요다"
    return starts and bool(ends)
