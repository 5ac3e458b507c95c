"""A site's own sentences and names, as they are in one of its languages."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

Rows = Sequence[Mapping[str, str]]  # each is one text, by language


def plain(text: str) -> str:
    """As a table's cell would hold it."""
    return " ".join(unicodedata.normalize("NFC", text).split())


@dataclass(frozen=True)
class Phrases:
    """Text that no row has is taken to be in the site's own language."""

    is_own: bool = True
    known: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_rows(cls, rows: Rows, language: str, own: str) -> "Phrases":
        """A text may be written in the language of any column. An earlier row wins."""
        usable = [row for row in reversed(rows) if row.get(language)]
        known = {text: row[language] for row in usable for text in row.values()}
        kept = {row[language]: row[language] for row in usable}
        return cls(language == own, known | kept if language == own else kept | known)

    def find(self, text: str) -> str | None:
        return (
            self.known.get(plain(text), text if self.is_own else None) if self.known or self.is_own else None
        )

    def say(self, text: str) -> str:
        return self.find(text) or text

    def names(self, written: Sequence[str]) -> tuple[str, ...]:
        """A name's translation may add aliases after semicolons. With none, the names stay as they are."""
        found = [] if self.is_own else [each for name in written if (each := self.find(name))]
        return tuple(name for each in found for name in re.split(r" *; *", each) if name) or tuple(written)
