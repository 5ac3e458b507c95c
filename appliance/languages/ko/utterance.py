"""An utterance with its spaces taken out, since neither recognisers nor typists put them in alike."""

import re

from appliance.languages.ko.hangul import composed
from appliance.languages.ko.masking import MASKED
from appliance.languages.ko.numerals import in_digits
from appliance.languages.shared.text import CAPTIONS, Markable

FILLER = re.compile("[으어]*음+|어+|아+|으+|흠+|엄|에+|저기|그+")
PARTICLES = "(?:[이가은는을를도만]|좀){0,3}"
_TOKEN = re.compile(r"[^\W_]+(?:(?<=\d)[-/:.](?=\d)[^\W_]+)*|[.,;?!]")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"~|(?<=[일시분]) ?- ?(?=\d)| - (?=\d\d?[시일:])", "부터"),
        (r"(?<![가-힣])낼(?= ?모레| |$|은|도|이요)", "내일"),
        (r"(?<![가-힣])담 ?(?=주|달)", "다음"),
        (r"(?<![가-힣])다담 ?(?=주|달)", "다다음"),
        (r"(?<=[월화수목금토일])욜", "요일"),
        (r"(?<=[가-힣])[구]요\b(?<![공영일삼사오육칠팔]구요)(?<![일삼사오육칠팔]이구요)", "고요"),
        (r"(?<=[세어아해네데까고])[유여예]\b", "요"),
        (r"(?<![가-힣])딴(?= |날|데|시간)", "다른"),
        (r"한두 ?시(?!간)", "1시나 2시"),
        (r"두세 ?시(?!간)", "2시나 3시"),
        (r"서너 ?시(?!간)", "3시나 4시"),
        (
            r"(?<![가-힣])([가-힣])(?: ?자)? ([가-힣]) ?자,? ([가-힣]) ?자",
            r"\1\2\3",
        ),  # a parent's name, said politely
        (r"되요", "돼요"),
        (r"됬", "됐"),
    )
]
_MAX_CHARACTERS = 800  # far more than one turn of speech; bounds the time that the rules can take
_CENTURIES = dict(zip("9012345678", ("18",) * 2 + ("19", "19", "20", "20") * 2, strict=True))


class Utterance(Markable):
    """Numbers are digits, fillers are gone, and a space stands only between two numbers."""

    def __init__(self, written: str, numbers: bool = False, lengths: tuple[int, ...] = ()) -> None:
        """`numbers` is true when some are expected, and `lengths` then has their likely counts of digits."""
        text = MASKED.sub(_birth_date_of, composed(written[-2 * _MAX_CHARACTERS :]))
        self.written = CAPTIONS.sub(" ", text[-_MAX_CHARACTERS:]).strip()
        self.spoken = re.findall(r"[^\W_]+", self.written.lower())  # with its fillers and number words
        text = self.written.lower()
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
        self.text, self.marks = "", {}
        self.edges = {0}  # the offsets at which a written word starts or ends
        for token in _TOKEN.findall(in_digits(text, numbers, lengths)):
            if token in ".,;?!":
                self.marks[len(self.text)] = token
            elif not FILLER.fullmatch(token):
                self.text += " " * (self.text[-1:].isdigit() and token[0].isdigit())
                self.edges |= {len(self.text), len(self.text + token)}
                self.text += token
        self.rest = self.text

    def claim(self, match: re.Match[str]) -> None:
        """Takes the match, but leaves what its gaps passed over."""
        start = match.start()
        for first, end in sorted(span for span in match.regs[1:] if span[0] >= 0):
            self.blank(start, first)
            start = end
        self.blank(start, match.end())

    def is_edge(self, offset: int) -> bool:
        return offset in self.edges or "_" in self.rest[max(offset - 1, 0) : offset + 1]

    def asks_at(self, offset: int) -> bool:
        """Whether the word that runs through this offset ends in a question mark."""
        return self.marks.get(min(edge for edge in self.edges if edge >= offset)) == "?"


def phrases(*patterns: str) -> re.Pattern[str]:
    """Any of the patterns. `@` stands for particles, and `~` for up to eight other syllables."""
    return re.compile("|".join(patterns).replace("@", PARTICLES).replace("~", "(.{0,8}?)"))


def _birth_date_of(masked: re.Match[str]) -> str:
    return f" 주민번호 {_CENTURIES[masked[2]]}{masked[1]} " if masked[1] else " 주민번호 "
