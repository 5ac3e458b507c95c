"""Text as rules work through it, and as it is cut up to be spoken."""

import re
from collections.abc import Callable, Mapping

# A recogniser's captions: "[music]", "(coughs)".
CAPTIONS = re.compile(r"\[[^\]]*\]?|\((?![\d ]+\))[^)]*\)|\*[^*]*\*|\u266a[^\u266a]*\u266a?|<[^>]*>")
# The recogniser's full stop means nothing, but it seldom trails off after a finished turn.
TRAILING_OFF = ("...", "\u2026", "-", "\u2014", ",")


class Markable:
    """`rest` is `text` with the words that a rule has accounted for blanked."""

    text: str
    rest: str
    marks: dict[int, str]  # the punctuation that ends each offset into `text`

    def take(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        matches = list(pattern.finditer(self.rest))
        for match in matches:
            self.blank(*match.span())
        return matches

    def blank(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + re.sub(r"\S", "_", self.rest[start:end]) + self.rest[end:]

    def broken(self, start: int, end: int) -> bool:
        """Whether punctuation falls between two offsets."""
        return any(start <= offset < end for offset in self.marks)


def corrected_digits(old: str, new: str, lengths: tuple[int, ...]) -> str:
    """A short correction replaces the end of the number; any other starts it again."""
    missing = max(lengths, default=0) - len(new)
    if 0 < missing <= len(old) < missing + len(new) and len(new) > 4 and old[:2] != new[:2]:
        return old[:missing] + new
    restarts = len(new) >= len(old) or len(new) in lengths or len(new) > 4
    return new if restarts else old[: -len(new)] + new


def pronounce(text: str, pronunciations: Mapping[str, str], letter: str, after: str = "") -> str:
    """Swaps in a site's pronunciations, and `after` behind each. None may touch a `letter`."""
    if not pronunciations:
        return text
    said = {written.lower(): spoken for written, spoken in pronunciations.items()}
    longest_first = "|".join(map(re.escape, sorted(said, key=len, reverse=True)))
    pattern = rf"(?i)(?<!{letter})(?:{longest_first})(?!{letter})"
    return re.sub(pattern, lambda match: said.get(match[0].lower(), match[0]) + after, text)


def shorten(
    words: list[str], shortest: int, longest: int, may_cut: Callable[[str, str], object]
) -> list[list[str]]:
    """Cuts a long sentence nearest its middle, between two words that allow it."""
    cuts = [at for at in range(shortest, len(words) - shortest + 1) if may_cut(words[at - 1], words[at])]
    if len(words) <= longest or not cuts:
        return [words]
    cut = min(cuts, key=lambda at: abs(2 * at - len(words)))
    return [
        piece for half in (words[:cut], words[cut:]) for piece in shorten(half, shortest, longest, may_cut)
    ]
