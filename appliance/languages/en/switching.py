"""A request to carry on in some language, as against a remark about one or a call for an interpreter."""

import re

from appliance.languages.en.utterance import Utterance

_CODES = {
    "english": "en",
    "korean": "ko",
    "spanish": "es",
    "french": "fr",
    "chinese": "zh",
    "mandarin": "zh",
    "vietnamese": "vi",
    "russian": "ru",
    "arabic": "ar",
    "portuguese": "pt",
    "german": "de",
    "japanese": "ja",
}
_NAME = f"({'|'.join(_CODES)})"
_REQUEST = re.compile(
    rf"^(?:(?:hello|hi|yes|no(?= (?!english))|sorry|please|okay|just|only) )*"
    rf"{_NAME}(?: language| only)?(?: please)?$|"
    rf"\b(?:speak|talk|use|prefer|want|need|like|(?:switch|change|go back)(?: \w+){{0,2}} to|"
    rf"(?:speak|talk|continue|this|that|it|help|service|me|^please)(?: \w+)? in|^in)(?: only)? {_NAME}"
    r"(?= please| instead| only| with| to me| thank|$)|"
    rf"\b{_NAME} please\b"
)
_REFUSED = re.compile(r"\b(?:not|no|never|little|bad)(?: (?!but\b|i\b|please\b)\w+){0,3} $")
_NOT_A_SWITCH = re.compile(
    r"interpret|translat|\b(?:doctor|nurse|someone|anyone|who|forms?|letter|records?)\b"
)


def name_of(code: str) -> str | None:
    return next((name.title() for name in _CODES if _CODES[name] == code), None)


def requested_language(text: str) -> str | None:
    if not re.search(_NAME, text.lower()):
        return None
    said = Utterance(text).text
    if _NOT_A_SWITCH.search(said):
        return None
    for match in reversed(list(_REQUEST.finditer(said))):
        name = match.lastindex or 0
        remark = name > 1 and match[name] == "english" and said[: match.start(name)].endswith("i speak ")
        if not remark and (name == 1 or not _REFUSED.search(said, 0, match.start(name))):
            return _CODES[match[name]]
    return None
