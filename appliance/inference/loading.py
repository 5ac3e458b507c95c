"""Loads each model from where the settings say that it is."""

import logging
import os
from collections.abc import Callable
from functools import cache

from appliance.calls.understanding import prompts
from appliance.dialogue.meaning import Expectation
from appliance.dialogue.understanding import Understander
from appliance.languages import Language
from appliance.site.settings import Settings
from models.audio import Audio
from models.llm import Llm
from models.store import ModelStore
from models.stt import Bias, Whisper

THREADS = min(len(os.sched_getaffinity(0)), 8)

log = logging.getLogger(__name__)


def model_store(settings: Settings) -> ModelStore:
    return ModelStore(settings.cache_dir, dict(settings.models))


def load_recogniser(settings: Settings, language: Language) -> Whisper:
    return Whisper(model_store(settings).folder("stt"), language.code, THREADS)


def has_llm(settings: Settings, language: Language) -> bool:
    """Without one that knows the language, what the rules found stands."""
    return not language.lesson.needs_own_llm or dict(settings.models).get("llm") is not None


def _warn_once() -> Callable[[float], None]:
    warn = cache(lambda: log.warning("Preparing the LLM, which takes minutes; `setup` does it ahead."))
    return lambda _: warn()


def load_llm(settings: Settings, language: Language, progress: Callable[[float], None] | None = None) -> Llm:
    llm = Llm(model_store(settings).folder("llm"), settings.cache_dir / "prefixes", THREADS)
    llm.prepare(prompts(language), progress or _warn_once())
    return llm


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
