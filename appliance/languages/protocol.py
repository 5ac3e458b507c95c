"""What a language provides, and what its grammar may ask about a site."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Literal, Protocol

from appliance.dialogue.meaning import Expectation, Meaning


@dataclass(frozen=True)
class Mention:
    """Words that name directory entries or approved answers, all of which fit them equally well."""

    ids: tuple[str, ...]
    positions: tuple[int, ...]  # of the words that matched
    exact: bool  # false when a word only sounded alike
    whole: bool  # false when the name has more words than were said
    person: bool


class Index(Protocol):
    def find(self, words: Sequence[str]) -> list[Mention]:
        """Mentions in the order they were said. An empty word is one that no name may take."""


@dataclass(frozen=True)
class SiteTerms:
    directory: Index
    topics: Index
    day_first: bool


@dataclass(frozen=True)
class Lesson:
    """How the LLM is taught to label a turn in this language."""

    instructions: str
    shown: tuple[tuple[str, str], ...]  # a few utterances for the prompt, each with a word for its kind
    taught: tuple[tuple[str, str], ...]  # many more, each with its intent, or "yes", "no" or "none"


class Language(Protocol):
    code: str
    lesson: Lesson

    def speak(self, text: str, pronunciations: Mapping[str, str]) -> str:
        """Written text as a person would say it."""

    def clauses(self, text: str) -> list[str]:
        """Written text in pieces short enough to synthesise one at a time."""

    def format_day(self, day: date) -> str: ...

    def format_time(self, moment: time) -> str: ...

    def format_birth_date(self, day: date) -> str: ...

    def format_digits(self, digits: str) -> str:
        """Written so that `speak` reads them one by one."""

    def format_list(self, items: Sequence[str], conjunction: Literal["and", "or"]) -> str: ...

    def names_match(self, heard: str, on_record: str) -> bool:
        """Whether a name, as recognised, is the one on a patient's record."""

    def keyed_date(self, keys: str, day_first: bool, today: date) -> date | None:
        """A birth date from the keypad; None unless the keys have exactly one reading."""

    def read(self, text: str, expectation: Expectation, now: datetime, site: SiteTerms) -> Meaning:
        """All that rules can make of an utterance, urgency included."""

    def terms(self, name: str) -> list[str]:
        """The words that tell a name from others, in the form that `read` passes to an index."""

    def sound(self, word: str) -> str:
        """A key that words which sound alike share, or nearly."""

    def hint(self, expectation: Expectation, names: Sequence[str]) -> str:
        """Text that leads the recogniser towards the expected answer; `names` are from the directory."""
