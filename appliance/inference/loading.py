"""Loads each language's models from where the settings say that they are."""

import logging
import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from appliance.calls.understanding import prompts
from appliance.dialogue.meaning import Expectation
from appliance.dialogue.understanding import Understander
from appliance.errors import Problem
from appliance.languages import Language, language_codes, load_language
from appliance.site.settings import Settings
from models.audio import Audio
from models.catalogue import DEFAULT_LANGUAGE, Role
from models.device import require_cuda_for_llama, require_cuda_for_whisper
from models.espeak import Espeak
from models.llm import Answer, Classifier, Llm, Prompt, Question
from models.store import ModelStore
from models.stt import Bias, Whisper
from models.tts import Synthesiser, Voice

THREADS = min(len(os.sched_getaffinity(0)), 8)

Progress = Callable[[float], None]

log = logging.getLogger(__name__)


def model_store(settings: Settings, language: str = DEFAULT_LANGUAGE) -> ModelStore:
    models = settings.models
    return ModelStore(settings.cache_dir, models.folders(language), language, models.profile_in_use)


def require_device(settings: Settings) -> None:
    """Before anything slow, and in one order, so that every command names the same fault."""
    if settings.models.device == "cuda":
        require_cuda_for_whisper()
        require_cuda_for_llama()


def load_recogniser(settings: Settings, language: Language) -> Whisper:
    folder = model_store(settings, language.code).folder("stt")
    return Whisper(folder, language.code, THREADS, settings.models.device)


def load_voice(settings: Settings, language: str, role: Role = "tts", steady: bool = False) -> Synthesiser:
    store = model_store(settings, language)
    if not store.has(role):
        return Espeak(language)
    voice = Voice(store.folder(role), THREADS, steady)
    if voice.language != language:
        raise Problem(
            f"The voice in {store.folder(role)} speaks {voice.language} and not {language}; "
            f"name it as models.tts.{voice.language}, so that it is used for that language alone."
        )
    return voice


def unfit_voices(settings: Settings, languages: Iterable[str]) -> list[str]:
    return [
        f"There is no voice for {code}, so espeak-ng speaks it, which is not fit for patients; "
        f"set models.tts.{code} to a Piper voice that you have a licence for."
        for code in languages
        if not model_store(settings, code).has("tts")
    ]


def has_llm(settings: Settings, language: Language) -> bool:
    """Without one that knows the language, what the rules found stands."""
    return model_store(settings, language.code).has("llm")


class Llms:
    """Answers a question with the LLM of its prompt's language. Languages that name one model share it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._by_prompt: dict[Prompt, Classifier | None] = {}
        self._by_folder: dict[Path, Classifier] = {}

    def prepare(self, language: Language, progress: Progress | None = None) -> None:
        settings, llm = self._settings, None
        if has_llm(settings, language):
            folder = model_store(settings, language.code).folder("llm")
            llm = self._by_folder[folder] = self._by_folder.get(folder) or Classifier(
                folder, settings.cache_dir / "prefixes", THREADS, settings.models.device
            )
            llm.prepare(prompts(language), progress or _warn_once())
        self._by_prompt |= dict.fromkeys(prompts(language), llm)

    def answer(self, question: Question, aborted: Callable[[], bool] = bool) -> Answer | None:
        if question.prompt not in self._by_prompt:
            languages = map(load_language, language_codes())
            self.prepare(next(language for language in languages if question.prompt in prompts(language)))
        llm = self._by_prompt[question.prompt]
        return llm.answer(question, aborted) if llm else Answer({})


def load_llm(settings: Settings, language: Language, progress: Progress | None = None) -> Llm:
    """Ready for `language`. It loads another's model if a caller switches."""
    llms = Llms(settings)
    llms.prepare(language, progress)
    return llms


def _warn_once() -> Progress:
    warn = cache(lambda: log.warning("Preparing the LLM, which takes minutes; `setup` does it ahead."))
    return lambda _: warn()


def bias_for(understander: Understander, expectation: Expectation) -> Bias:
    words = understander.language.listening
    short_words = words.short_words
    if expectation.kind in ("digits", "birth_date"):
        short_words += words.digit_words
    if not (expectation.kind == "yes_no" and expectation.offers):
        short_words += words.agreeing_words
    return Bias(
        hint=understander.hints(expectation),
        short_words=short_words,
        stop_words=words.stop_words,
        phantoms=words.phantoms,
        spelled=words.spelled if expectation.kind == "birth_date" else "",
    )


def hear(recogniser: Whisper, understander: Understander, audio: Audio, expectation: Expectation) -> str:
    return recogniser.transcribe(audio, bias_for(understander, expectation))
