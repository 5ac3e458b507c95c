"""What a language provides, and what its grammar may ask about a site."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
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

    def has(self, word: str) -> bool:
        """Whether a name has this word, or one of the same sound. For text that is not split into words."""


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


@dataclass(frozen=True)
class Listening:
    """What the recogniser is told about this language."""

    short_words: tuple[str, ...]  # a brief, unclear sound is tried against these, at any step
    stop_words: tuple[str, ...]
    agreeing_words: tuple[str, ...]  # tried too, but not after a read-back, where a sneeze could book
    digit_words: tuple[str, ...]  # tried where a number is expected
    phantoms: tuple[str, ...]  # what Whisper writes for coughs, so on their own they must be very clear
    spelled: str  # a prompt to write numbers as they were said, so that 1/19/68 and 11/9/68 stay apart


@dataclass(frozen=True)
class Spreadsheets:
    """How a site's tables are written in this language."""

    encoding: str | None = None  # of a plain CSV file from Excel, if it can be told from other encodings
    # Headings, by table (directory, answers, patients, schedules, timetable) and then by column.
    headings: Mapping[str, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)
    # By column (kind, transfer, hours) and then by a cell's text: the keyword that it stands for.
    keywords: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # A cell of dates, times, weekdays or minutes, in the forms that every site may write.
    standard: Callable[[str], str] = str


@dataclass(frozen=True)
class Claims:
    """What a sentence asserts. The LLM's is spoken only if some trusted text vouches for all its figures."""

    figures: frozenset[str]  # its numbers, dates, prices and names, each in one spelling
    vouches_for: frozenset[str]
    reports_change: bool  # it says that something is booked, moved or cancelled
    advises: bool  # on medicine


class Language(Protocol):
    code: str
    name: str  # as the LLM's instructions call it
    lesson: Lesson
    listening: Listening
    spreadsheets: Spreadsheets

    def speak(self, text: str, pronunciations: Mapping[str, str]) -> str:
        """Written text as a person would say it."""

    def clauses(self, text: str) -> list[str]:
        """Written text in pieces short enough to synthesise one at a time, with its grammar agreed."""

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

    def mask(self, text: str) -> str:
        """A transcript without the identifiers that must never be stored. `read` understands the result."""

    def claims(self, text: str) -> Claims: ...

    def requested_language(self, text: str) -> str | None:
        """The code of the language that these words ask to go on in."""

    def name_of(self, code: str) -> str | None:
        """What this language calls another."""

    def read(self, text: str, expectation: Expectation, now: datetime, site: SiteTerms) -> Meaning:
        """All that rules can make of an utterance, urgency included."""

    def terms(self, name: str, person: bool) -> list[str]:
        """The words that tell a name from others, in the form that `read` passes to an index."""

    def sound(self, word: str) -> str:
        """A key that words which sound alike share, or nearly."""

    def hint(self, expectation: Expectation, names: Sequence[str]) -> str:
        """Text that leads the recogniser towards the expected answer; `names` are from the directory."""
