"""What the words say about whose turn it is. In Korean the last syllables say most of it."""

import re

from appliance.dialogue.meaning import URGENT, Expectation, Intent, Meaning
from appliance.languages.ko.hangul import PAST_TENSE, final
from appliance.languages.ko.names import is_whole
from appliance.languages.ko.utterance import FILLER, Utterance, phrases
from appliance.languages.ko.wordings import HOLD
from appliance.languages.shared.floor import COMMANDS, of_command, of_digits, of_value, tempered
from appliance.languages.shared.text import TRAILING_OFF
from appliance.turns.evidence import Completeness, Cue

# What recognisers write for a cough, or for silence: Whisper learnt Korean from subtitles and newscasts.
_NOISE = re.compile(
    "(?:콜록|쿨럭|에취|에헴|[하허호흐히]{2}|[ㄱ-ㅎ\u1100-\u1112]|멍멍|야옹|휴|쯧|음악|박수|"
    "웃음)*[하허호흐히]?|"
    ".{0,8}시청해주셔서(?:감사|고맙).*|.*구독(?:과|좋아요).*|(?:mbc|kbs|sbs|ytn)뉴스.*|다음영상에서.*|"
    "(?:한글)?자막(?:제공|제작|by).*"
)
_BACKCHANNEL = re.compile(
    "(?:네|예|넵|응|음|으|흠|어|아|오|에|아하|맞아요?|맞습니다|맞네요|그래요?|그렇(?:죠|지요?|군요|구나|"
    "네요|습니다)|그쵸|그럼요|"
    "알겠(?:습니다|어요)|알았어요?|좋(?:아요|네요|습니다)|감사합니다|고맙습니다|고마워요|오케이|그러게요|"
    "정말요|진짜요)+"
)
_HESITATION = re.compile(
    "(?:저기?|그게|그|저는|제가|그러니까|그니까|그리고|그런데|근데|있잖아|뭐냐|뭐지|거시기|혹시|이제)+요?"
)
_STOP = phrases(
    "아니(?!면)|아뇨|아냐|아닌데|아닙|틀[렸려]|안돼|싫|저기요|여보세|잠깐|잠시|취소|도와|됐어|됐습"
)
_ENDS_HOLDING = phrases(
    f"(?:{HOLD})(?:요|주?세요|주십시오|주실래요|주시겠어요|봐요?|보세요|게요?|네|죄송해요|죄송합니다){{0,3}}$"
)
# Connective endings, conjunctions and particles: the sentence has more to come.
_GOES_ON = phrases(
    "(?:[는은인한운픈던텐런건]데|근데|그리고|그래서|그러니까|그니까|왜냐하면|있잖아|다름이?아니[라고]|"
    "그게|거든|말이죠|말인데)요?$",
    "(?:고|[어아해여와워라파돼봐져려가]서|(?<![습합입됩십갑옵])니까|면|지만|다가|거나|든지|려|도록|"
    "아니라|혹시|좀|저는|제가|저기|일단|또|그럼)$",
)
_PARTICLE = phrases("(?:[은는가을를에의도와랑로]|(?<!사)이|에서|한테|에게|부터|까지|이나|보다)$")
_POLITE_END = phrases("(?:요|니다|니까|죠|십시오|시오|시다)$")
_PLAIN_END = phrases(
    "(?:[다까니냐줘봐래자야지네렴라해돼어아워와게군걸나]|[구]나|[는은인한던]가|"
    "[려여켜춰꺼쳐써져내셔파가]|거든|잖아|부탁|바람)$"
)
_PHONE_LENGTHS = {"02": (9, 10), "01": (10, 11), "0": (10, 11), "": (4, 7, 8, 11)}
_SYLLABLES_A_WORD = 2.7


def is_noise(utterance: Utterance) -> bool:
    return bool(_NOISE.fullmatch("".join(utterance.spoken)))


def count_words(utterance: Utterance) -> int:
    """By syllables, so that the count does not hang on where the recogniser put its spaces."""
    syllables = sum(len(word) for word in utterance.spoken if not FILLER.fullmatch(word))
    return max(round(syllables / _SYLLABLES_A_WORD), 1) if syllables else 0


def cue(utterance: Utterance, meaning: Meaning) -> Cue:
    spoken = "".join(utterance.spoken)
    if meaning.intent in URGENT:
        return Cue.URGENT
    if meaning.intent in COMMANDS or meaning.intent is Intent.WAIT or _STOP.search(utterance.text):
        return Cue.STOP
    if re.fullmatch("아+|음음+|으음|으흠", spoken):
        return Cue.BACKCHANNEL
    if not utterance.text or _HESITATION.fullmatch(utterance.text):
        return Cue.FILLER
    return Cue.BACKCHANNEL if _BACKCHANNEL.fullmatch(spoken) else Cue.WORDS


def completeness(
    utterance: Utterance, meaning: Meaning, expectation: Expectation, begun: bool
) -> Completeness:
    """`begun` is true when a grammar stopped part of the way through a value."""
    text = utterance.text
    if meaning.intent in (Intent.EMERGENCY, Intent.SELF_HARM):
        return Completeness.WHOLE
    if _ENDS_HOLDING.search(text):
        return Completeness.HOLD
    if meaning.intent is Intent.REPEAT and not text:
        return Completeness.WHOLE
    if begun or not text or FILLER.fullmatch(utterance.spoken[-1]) or _HESITATION.fullmatch(text):
        return Completeness.PARTIAL
    found = of_command(meaning) or _of_value(meaning, expectation)
    asks = utterance.written.endswith("?")
    if _GOES_ON.search(text) and not asks and not (utterance.rest[-1] == "_" and found):
        # "김영희인데요" and "아닌데요" are whole answers, softened.
        softened = found and text.endswith("데요") and not re.search("(?:그런|근)데요$", text)
        return (
            Completeness.FINISHED if softened and found is not Completeness.PARTIAL else Completeness.PARTIAL
        )
    if _PARTICLE.search(utterance.rest) and not asks and (found or not _is_verb(utterance)):
        return (
            Completeness.FINISHED if found and text.endswith(("에", "로", "까지")) else Completeness.PARTIAL
        )
    return tempered(
        found or _of_sentence(utterance, meaning), meaning, utterance.written.endswith(TRAILING_OFF)
    )


def _is_verb(utterance: Utterance) -> bool:
    return bool(re.search("[는은인한던]가$|(?<![가-힣])[가와]$", utterance.spoken[-1]))


def _of_value(meaning: Meaning, expectation: Expectation) -> Completeness | None:
    match expectation.kind:
        case "digits" if meaning.digits:
            usual = next(sizes for start, sizes in _PHONE_LENGTHS.items() if meaning.digits.startswith(start))
            mobile = (
                (11,) if meaning.digits.startswith("010") and 11 in (expectation.lengths or usual) else ()
            )
            return of_digits(meaning.digits, mobile or expectation.lengths or usual)
        case "name" if meaning.name:
            return Completeness.WHOLE if is_whole(meaning.name) else Completeness.UNSURE
    return of_value(meaning, expectation)


def _of_sentence(utterance: Utterance, meaning: Meaning) -> Completeness:
    text = utterance.text
    asks = utterance.written.endswith("?")
    introduces = meaning.intent is Intent.GREETING or (
        meaning.intent is None and (meaning.name or meaning.relation)
    )
    if introduces and meaning.settled and not asks and not re.search("여보|들[리려]|계세요|병원", text):
        return Completeness.PARTIAL
    if _POLITE_END.search(text) or asks:
        bare_yes = meaning.intent is None and meaning.yes
        return Completeness.UNSURE if bare_yes or meaning.intent is Intent.WAIT else Completeness.FINISHED
    if meaning.when and utterance.rest.endswith("_") and not _PLAIN_END.search(text):
        return Completeness.PARTIAL  # a bare "다음 주 수요일" opens a request
    if meaning.intent is None and meaning.yes is False:
        return Completeness.FINISHED
    # A noun can end in the same syllable as a blunt verb, so it takes a sentence's length to trust one.
    is_sentence = len(text) > 5 or meaning.intent or (len(text) > 1 and final(text[-2]) == PAST_TENSE)
    return Completeness.FINISHED if _PLAIN_END.search(text) and is_sentence else Completeness.UNSURE
