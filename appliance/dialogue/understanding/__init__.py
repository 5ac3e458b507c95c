"""From an utterance to its meaning: the language's rules, a site's names, and the LLM's opinion."""

from dataclasses import replace
from datetime import datetime

from appliance.dialogue.meaning import URGENT, Expectation, Intent, Meaning, Vocabulary
from appliance.dialogue.understanding.index import NameIndex
from appliance.languages import language_codes, load_language
from appliance.languages.protocol import Language, SiteTerms
from appliance.turns.evidence import Completeness, Cue

_SURE = (Intent.EMERGENCY, Intent.SELF_HARM)
_HINTED_NAMES = 20  # each costs the recogniser time on every turn of the step


class Understander:
    def __init__(self, language: Language, vocabulary: Vocabulary) -> None:
        self.language = language
        # A caller asks for a language in the one that they speak, which need not be ours.
        self._languages = [
            language,
            *(load_language(code) for code in language_codes() if code != language.code),
        ]
        self._site = SiteTerms(
            NameIndex(language, vocabulary.directory),
            NameIndex(language, vocabulary.topics),
            vocabulary.day_first,
        )
        departments_first = sorted(vocabulary.directory, key=lambda entry: entry.person)
        self._hinted = [name for entry in departments_first[:_HINTED_NAMES] for name in entry.names[:1]]

    def read(self, text: str, expectation: Expectation, now: datetime) -> Meaning:
        """By rules alone. Unless the result is `settled`, ask the LLM and `weigh` its answer."""
        meaning = self.language.read(text, expectation, now, self._site)
        is_name = expectation.kind == "name" and meaning.name and len(text.split()) == 1 and meaning.settled
        codes = (language.requested_language(text) for language in self._languages)
        code = None if is_name else next(filter(None, codes), None)
        if meaning.intent not in _SURE and (code or not meaning.settled):
            meaning = self._urgent_in_another(text, now, asked=bool(code)) or meaning
        if meaning.intent in URGENT:
            return replace(meaning, language=code) if code else meaning
        return self._switching(meaning, code) if code else meaning

    def _urgent_in_another(self, text: str, now: datetime, asked: bool) -> Meaning | None:
        """People in a crisis fall back on their own language. Doubt counts only if they have asked for it."""
        for language in self._languages[1:]:
            nothing = NameIndex(language, ())
            found = language.read(text, Expectation("open"), now, SiteTerms(nothing, nothing, False))
            if found.intent in (URGENT if asked else _SURE):
                return replace(found, language=language.code, settled=True)
        return None

    def _switching(self, meaning: Meaning, code: str) -> Meaning:
        """The intent is what to do where there is no switch to make: find an interpreter, or carry on."""
        ours = code == self.language.code
        if ours and meaning.intent not in (None, Intent.INTERPRETER, Intent.QUESTION):
            return replace(meaning, language=code)
        return Meaning(
            meaning.text,
            Intent.REPEAT if ours else Intent.INTERPRETER,
            language=code,
            completeness=Completeness.WHOLE,
            cue=Cue.STOP,
            words=meaning.words,
        )

    def hints(self, expectation: Expectation) -> str:
        return self.language.hint(expectation, self._hinted)
