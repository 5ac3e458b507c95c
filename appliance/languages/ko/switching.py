"""A request to carry on in some language, as against a remark about one or a call for an interpreter."""

from appliance.languages.ko.utterance import Utterance, phrases

_CODES = {
    name: code
    for code, names in {
        "ko": "한국어 한국말 우리말 코리안",
        "en": "영어 잉글리시 잉글리쉬",
        "zh": "중국어 중국말",
        "ja": "일본어 일본말",
        "vi": "베트남어 베트남말",
        "ru": "러시아어 러시아말",
        "mn": "몽골어 몽골말",
        "th": "태국어 태국말",
        "es": "스페인어",
        "ar": "아랍어",
    }.items()
    for name in names.split()
}
LANGUAGE_NAME = f"(?:{'|'.join(_CODES)})"
_REQUEST = phrases(
    f"({LANGUAGE_NAME})(?:"
    "로@(?:다시)?(?:요?$|해|하[고면세시겠자]|할|말|얘기|안내|부탁|바[꿔꾸]|변경|전환|진행|통화|상담|예약|"
    "가능|[되돼될])|"
    "@(?:이?요$|$|플리즈|부탁|안내|서비스|주세요|가능(?:해요$|한가|하[세신나]|합니까|할까)|되나|돼요$|"
    "하세요|할줄아[세시]|할수있(?:나|으세)|더?편[해합하]))"
)
_NOT_A_SWITCH = phrases("통역|번역|진단서|서류|증명서|소견서|이름|는(?:분|사람|직원|의사|선생)")
_REFUSED = phrases("(?:하|해)?지(?:마|말)|하?면안[돼되]요$")


def name_of(code: str) -> str | None:
    return next((name for name in _CODES if _CODES[name] == code), None)


def requested_language(text: str) -> str | None:
    if text.isascii():
        return None
    said = Utterance(text).text
    asked = [match for match in _REQUEST.finditer(said) if not _REFUSED.match(said, match.end())]
    return _CODES[asked[-1][1]] if asked and not _NOT_A_SWITCH.search(said) else None
