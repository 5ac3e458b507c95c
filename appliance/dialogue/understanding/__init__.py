"""From an utterance to its meaning: the language's rules, a site's names, and the LLM's opinion."""

from datetime import datetime

from appliance.dialogue.meaning import Expectation, Meaning, Vocabulary
from appliance.dialogue.understanding.index import NameIndex
from appliance.languages.protocol import Language, SiteTerms

_HINTED_NAMES = 20  # each costs the recogniser time on every turn of the step


class Understander:
    def __init__(self, language: Language, vocabulary: Vocabulary) -> None:
        self.language = language
        self._site = SiteTerms(
            NameIndex(language, vocabulary.directory),
            NameIndex(language, vocabulary.topics),
            vocabulary.day_first,
        )
        departments_first = sorted(vocabulary.directory, key=lambda entry: entry.person)
        self._hinted = [name for entry in departments_first[:_HINTED_NAMES] for name in entry.names[:1]]

    def read(self, text: str, expectation: Expectation, now: datetime) -> Meaning:
        """By rules alone. Unless the result is `settled`, ask the LLM and `weigh` its answer."""
        return self.language.read(text, expectation, now, self._site)

    def hints(self, expectation: Expectation) -> str:
        return self.language.hint(expectation, self._hinted)
