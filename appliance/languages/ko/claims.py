"""What in a sentence could mislead a caller, if the LLM made it up. What is in doubt counts."""

import re
from decimal import Decimal

from appliance.languages.ko.directory import SAME, SPECIALTIES
from appliance.languages.ko.hangul import composed
from appliance.languages.ko.names import RELATIVE, SURNAME
from appliance.languages.ko.numerals import NATIVE_COUNT, amount, in_digits
from appliance.languages.ko.utterance import phrases
from appliance.languages.ko.words import is_common
from appliance.languages.protocol import Claims

_UNITS = "년|월|일|시간|분|원|달러|층|호|번|명|개월|개|주|달|살|세|회|퍼센트|%"
_SINO = "[일이삼사오육칠팔구십백천만억]"
_MONEY = re.compile(
    rf"(?<![가-힣\d])((?:(?:\d[\d,]*(?:\.\d+)?|{_SINO}) ?)*(?:\d|[십백천만억])) ?(?=원(?![하해할무장])|달러)"
)
_COUNTED = re.compile(
    rf"(?<![가-힣\d])(?:({NATIVE_COUNT}) ?(?=명|개|살|시간|분|번(?![째호]))|"
    rf"(?!이 ?[번분호])({_SINO}+) ?(?=층|호(?!선)|번(?![째호])|분(?![들야])|퍼센트))"
)
_NO_FIGURE = re.compile(r"한 ?(?:번|분|가지)|\d+ ?번 ?째|네 ?자리|(?<!\d)4 ?자리")
_CLOCK = re.compile(
    r"(?:(오전|아침|새벽)|(오후|낮|저녁|밤))? ?(?<!\d)(\d\d?)(?::(\d\d)| ?시(?!간)(?: ?(\d\d?) ?분| ?(반))?)"
)
_DATE = re.compile(r"(?<!\d)(\d\d?) ?월 ?(\d\d?) ?일")
_NUMBER = re.compile(rf"(\d+(?:,\d{{3}})*(?:\.\d+)?) ?({_UNITS})?")
_VAGUE = re.compile("[월화수목금토일]요일|내일|모레|글피|어제|주말|다?다음[주달]|정오|자정|반값|절반|할인")
_FREE = phrases(
    "무료|공짜|(?:비용|요금|돈|부담금?|[가-힣]비)@(?:따로|전혀)?(?:없|안들|들지않)|보험@(?:적용|처리|[되돼됩])"
)
_TITLE = "교수|선생|원장|과장|박사|전문의|의사|간호사"
_NAME = re.compile(rf"(?<![가-힣])({SURNAME}[가-힣]{{0,2}}?) ?(?:{_TITLE}|님|씨(?![디티]))")
_NOT_A_NAME = re.compile(
    f"{RELATIVE}|{_TITLE}|고객|손|부모|보호자|어르신|여자|남자|여성|남성|전문|주치의|가능한|원하는|어느|어떤|어머|모든|한|두"
)
_DEPARTMENT = re.compile("|".join(sorted(SPECIALTIES, key=len, reverse=True)))
_CHANGE = "(?:예약|취소|변경|접수|확정|등록|처리|완료)"
_REPORTS_CHANGE = phrases(
    f"{_CHANGE}@(?:모두|잘|이미|바로|정상적으로)?(?:완료|확정|되었|되셨|됐|[되돼]어?있|끝났|마쳤|했|하였|"
    "하겠|할[게께]|(?:진행)?해(?:드렸|드리겠|드릴[게께]|[놓놨두뒀])|진행(?:했|하겠|됐|되었))",
    "(?:잡아|옮겨|바꿔|넣어|빼|미뤄|당겨)(?:드렸|드리겠|드릴[게께]|[놓놨두뒀])|잡[았혔]|잡혀있|옮겼|옮겨졌|"
    r"바꿨|바뀌었|미뤘|뵙겠|[뵐뵈봬](?:게요|요)|오시면(?:됩|돼)|(?:완료|확정)(?:입니다|예요|\W*$)",
)
_ASKS = re.compile(r"(?:\?|(?:까요|나요|신가요|습니까)\W*)$")
_ADVISES = phrases(
    r"\d(?:mg|ml|알|정(?!도))|[한두세]알(?![려아])|밀리그램|복용|용량|투여|타이레놀|아스피린|이부프로펜|부루펜|"
    "아세트아미노펜|인슐린|항생제|진통제|해열제|소염제|항히스타민|연고|찜질|진단(?!서)|감염|수분",
    "(?:드시|마시|바르|먹이|먹으|쉬|끊으)(?:세요|십시오|시?면|시?는(?:게|것))|(?:드셔|마셔|발라|먹여|먹어|쉬어|쉬셔)"
    "(?:도|야|보|주세)|드세요|휴식|안정을|지켜보",
    "걱정@(?:안|마|하지|하실)|(?:심각|위험|응급|큰병|큰문제|별일|별것)~(?:않|아[니닙닌닐]|없)|"
    "(?:괜찮|나)(?:을|으실|아질|아지실)[거겁것]|(?:감기|몸살|알레르기|[가-힣][염증병암])(?:인것같|같[아습네]|일수|일가능|"
    "(?:으로|로)보[여입이])",
)


def claims(text: str) -> Claims:
    plain = composed(text)
    joined = re.sub(r"\s", "", plain.lower())
    figures, loose = _quantities(plain)
    figures |= {*_VAGUE.findall(joined), *(SAME.get(name, name) for name in _DEPARTMENT.findall(plain))}
    figures |= {"무료"} if _FREE.search(joined) else set()
    names = {name for name in _NAME.findall(plain) if not (is_common(name) or _NOT_A_NAME.fullmatch(name))}
    names -= set(SPECIALTIES)
    # A particle is written onto a name, so each word vouches for its beginnings.
    words = {word[:size] for word in re.findall("[가-힣]{2,}", plain) for size in (2, 3, 4)}
    foreign = {word.lower() for word in re.findall(r"[A-Z][A-Za-z]+", plain)}
    return Claims(
        figures=frozenset(figures | names | foreign),
        vouches_for=frozenset(figures | loose | names | {name[0] for name in names} | words | foreign),
        reports_change=not _ASKS.search(joined) and bool(_REPORTS_CHANGE.search(joined)),
        advises=bool(_ADVISES.search(joined)),
    )


def _quantities(text: str) -> tuple[set[str], set[str]]:
    """Each figure with its unit, so that 2시 is no warrant for 2층; and the other ways to say it."""
    figures: set[str] = set()
    loose: set[str] = set()

    def clock(match: re.Match[str]) -> str:
        hour, minute = int(match[3]), 30 if match[6] else int(match[4] or match[5] or 0)
        half = "오후" if match[2] or hour > 12 else "오전" if match[1] else ""
        time = f"{hour % 12 or 12}시{minute}분"
        figures.add(half + time)
        loose.update([time] if half else [f"오전{time}", f"오후{time}"])
        return " "

    def day(match: re.Match[str]) -> str:
        month, number = f"{int(match[1])}월", f"{int(match[2])}일"
        figures.add(month + number)
        loose.update((month, number))
        return " "

    text = _MONEY.sub(lambda match: str(amount(match[1])), _NO_FIGURE.sub(" ", text))
    text = _COUNTED.sub(lambda match: str(amount(match[1] or match[2])), text)
    text = _DATE.sub(day, _CLOCK.sub(clock, re.sub(" +", " ", in_digits(text, False, ()))))
    for written, unit in _NUMBER.findall(text):
        number = written if written[0] == "0" else f"{Decimal(written.replace(',', '')).normalize():f}"
        figures.add(number + unit)
        units = (each for each in _UNITS.split("|") if each not in ("원", "달러"))  # a price needs a price
        loose.update([number] if unit else (number + each for each in units))
    return figures, loose
