"""An utterance as plain words, and which of them a rule has accounted for."""

import re
import unicodedata

from appliance.languages.en.calendar import MONTHS, SHORT_FORMS
from appliance.languages.en.numerals import numeral_at
from appliance.languages.shared.text import CAPTIONS, Markable

FILLER = r"(?:u+h+|u+m+|uhm|e+r+m*|a+h+|eh|h+m+|m+m)"
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(\d) ?([ap])\.? ?m\b\.?", r"\1 \2m"),
        (r"(?<!\b[a-z]\. )\b([ap])\. ?m\b(?!\. [a-z]\b)\.?", r"\1m"),
        (r"(?<!\b[a-z] )\b([ap]) m\b(?! [a-z]\b)", r"\1m"),
        ("|".join(r"\b" + "[ .-]+".join(month) for month in MONTHS), lambda m: re.sub(r"\W", "", m[0])),
        (r"\b2000 and (\d\d?)\b", lambda m: str(2000 + int(m[1]))),
        (r"(:\d\d)([ap])\b", r"\1 \2m"),
        (r"\bo['\" ]? ?clock", " oclock"),
        (r"\bdr\b\.?|\bdoc\b", "doctor"),
        (r"\bsaint\b", "st"),
        (r"\b(mrs?|ms|st|prof)\.", r"\1"),
        (r"\b(?:the|an) e\.?r\b\.?", "the emergency room"),
        (r"\b(?:m+[- ]?h+m+|uh[- ]?huh|um[- ]?hu?m+|ah[- ]?ha|mm+[- ]mm+)\b", "mhm"),
        (r"\b(?:uh|nuh)-uh\b", "nope"),
        (r"\b(?:ok|o\.k|okey|kay)\b", "okay"),
        (r"\ball right\b", "alright"),
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"\bwon'?t\b", "will not"),
        (r"\bain'?t\b", "is not"),
        (r"\b(do|does|did|is|are|was|were|has|have|had|would|could|should)n'?t\b", r"\1 not"),
        (r"\bi'?m\b", "i am"),
        (r"\blet'?s\b", "let us"),
        (r"\b(it|that|what|he|she|there|who|where|when|how|here|name)'?s\b", r"\1 is"),
        (r"'re\b", " are"),
        (r"'ve\b|(?<=\bi)ve\b", " have"),
        (r"'ll\b", " will"),
        (r"'d\b", " would"),
        (r"\b(wan|gon)na\b", lambda m: "want to" if m[1] == "wan" else "going to"),
        (r"\bdunno\b", "do not know"),
        (r"\b(\d{1,2})[.h](\d\d)\b(?![./-]\d)", r"\1:\2"),
        (r"(\d)(?!(?:st|nd|rd|th)\b)([a-z])", r"\1 \2"),
        (r"\bo(\d)", r"0\1"),
        (r"([a-z])(\d)", r"\1 \2"),
        (r"(\d),(\d{3})\b(?![,-]\d)", r"\1\2"),
        (r"(:\d\d|\b[ap]m) ?- ?(?=\d)|(?<![\d-])(\b\d\d?) ?- ?(?=\d\d?(?::\d\d| [ap]m))", r"\1\2 to "),
        (r"(?<=\d)/(?=\d)", " slash "),
        (r"\b(\d{4})-([01]?\d)-([0-3]?\d)\b", r"\1 slash \2 slash \3"),
        (r"&", " and "),
        (r"@", " at "),
    )
]
_TOKEN = re.compile(r"\d+:\d\d|[^\W_]+(?:'[^\W_]+)*|[.,;?!]")
_ALSO_WORDS = frozenset(("sat", "sun", "wed", "mar", "jan", "jun", "mon"))
_MAX_CHARACTERS = 2000  # far more than one turn of speech; bounds the time that the rules can take


class Utterance(Markable):
    """Lower case, contractions written out, numbers as numerals."""

    def __init__(self, written: str) -> None:
        self.written = CAPTIONS.sub(" ", written[-_MAX_CHARACTERS:]).replace("\u2019", "'").strip()
        text = fold_accents(self.written).lower()
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
        spoken: list[str] = []
        marks: dict[int, str] = {}
        for token in _TOKEN.findall(text):
            if token in ".,;?!":
                marks[len(spoken)] = token
            else:
                spoken.append(token)
        self.spoken = spoken  # with its fillers and number words
        self.words: list[str] = []
        self.marks = {}
        at = length = 0
        while at < len(spoken):
            words, count = numeral_at(spoken, at)
            if not re.fullmatch(FILLER, words[0]):
                self.words.append(_unabbreviated(spoken, at) or words[0])
                length += len(self.words[-1]) + 1
            at += count
            if at in marks:
                self.marks[length - 1] = marks[at]
        self.text = self.rest = " ".join(self.words)

    def span(self, position: int) -> tuple[int, int]:
        start = sum(len(word) + 1 for word in self.words[:position])
        return start, start + len(self.words[position])

    def free_words(self) -> list[str]:
        """Every word, with those already taken left empty."""
        return [word.strip("_") for word in self.rest.split()]


def fold_accents(text: str) -> str:
    """Also writes the digits of other scripts as ours."""
    bare = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return "".join(str(unicodedata.digit(c, c)) for c in bare)


def phrases(*patterns: str) -> re.Pattern[str]:
    """Any of the patterns, as whole words. A `~` stands for a space with up to three more words in it."""
    joined = "|".join(patterns).replace("~", r"(?: \S+){0,3}? ")
    return re.compile(rf"(?<![\w':])(?:{joined})(?![\w':])")


def _unabbreviated(words: list[str], at: int) -> str | None:
    near = words[max(at - 1, 0) : at + 2]
    dated = len(words) == 1 or any(word[0].isdigit() or word in ("next", "this") for word in near)
    return SHORT_FORMS.get(words[at]) if dated or words[at] not in _ALSO_WORDS else None
