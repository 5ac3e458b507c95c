"""Whisper through faster-whisper, on a short window, with guards against loops and invented words."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from models import ModelError
from models.audio import Audio, Samples, frame_decibels
from models.features import as_heard, log_mel
from models.store import loading

SHORT_WINDOW = 10  # seconds; on less, Whisper loses the end of the speech and repeats itself
FULL_WINDOW = 30
BRIEF = 1.4  # seconds; a sound this short may be one word, or a cough that Whisper makes a word of
NO_SPEECH = 0.6
# How many times likelier than "this is no speech" the first word must be.
CLEAR, CLEAR_IF_EXPECTED, CLEAR_IF_PHANTOM, CLEAR_IF_LONG = 15.0, 3.0, 100.0, 1.5
HEEDED = 0.018  # the chance at which a word that stops the agent is believed
SURE = 0.4  # a first word this likely is not second-guessed

_CAPTION = re.compile(r"\[[^\]]*\]?|\([^)]*\)?|\*[^*]*\*?|♪[^♪]*♪?")
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Bias:
    """What a step tells the recogniser. No prompt is used until the sound is known to be speech."""

    hint: str = ""  # text in the style of the expected answer, such as directory names
    short_words: tuple[str, ...] = ()  # what a brief sound is likely to be
    stop_words: tuple[str, ...] = ()  # worse to miss than to imagine
    phantoms: tuple[str, ...] = ()  # what Whisper makes of noise
    spelled: str = ""  # numbers written as words; given where "12345" could be split in several ways


@dataclass(frozen=True)
class _Reading:
    text: str
    score: float  # mean log probability
    capped: bool
    no_speech: float
    first: Samples  # the chances of the first token


class Whisper:
    def __init__(self, folder: Path, language: str, threads: int) -> None:
        import faster_whisper
        from faster_whisper.tokenizer import Tokenizer

        if not (folder / "tokenizer.json").is_file():  # faster-whisper would download one
            raise ModelError(f"{folder} has no tokenizer.json; copy it from where the model came from.")
        with loading(folder, "CTranslate2 Whisper model"):
            whisper = faster_whisper.WhisperModel(
                str(folder), device="cpu", compute_type="int8", cpu_threads=threads, local_files_only=True
            )
        self._model = whisper.model
        if language != "en" and not self._model.is_multilingual:
            raise ModelError(f"{folder} knows only English; set models.stt to a multilingual Whisper.")
        self._tokens = Tokenizer(whisper.hf_tokenizer, self._model.is_multilingual, "transcribe", language)
        vocabulary: dict[str, int] = whisper.hf_tokenizer.get_vocab()
        self._captions = [i for token, i in vocabulary.items() if re.match(r"Ġ?[(\[*]", token)]
        self._numerals = [
            i for token, i in vocabulary.items() if re.search(r"\d", token) and i < self._tokens.eot
        ]

    def transcribe(self, audio: Audio, bias: Bias, surely_speech: bool = False) -> str:
        """Empty when the sound is not speech. A mumble looks like noise, unless the VAD vouches for it."""
        if audio.seconds > FULL_WINDOW - 2:
            cut = _quietest_moment(audio, 18, FULL_WINDOW - 2)
            halves = audio.between(0, cut), audio.between(cut, audio.seconds)
            return " ".join(self.transcribe(half, bias, surely_speech) for half in halves).strip()
        if not audio.samples.any():
            return ""
        samples = as_heard(audio)
        samples = samples * np.float32(0.5 / max(np.abs(samples).max(), 0.05))
        seconds = audio.seconds
        encoded = self._encode(samples, min(FULL_WINDOW, max(SHORT_WINDOW, math.ceil(seconds) + 2)))
        reading = self._decode(encoded, seconds)
        decided = self._as_noise_or_short_word(reading, seconds, bias)
        if decided or (decided == "" and not (surely_speech and reading.text)):
            return decided
        if reading.capped or _repeats(reading.text):
            encoded = self._encode(samples, FULL_WINDOW)
            reading = self._decode(encoded, seconds)
        return self._with_prompt(encoded, reading, seconds, bias).text

    def _as_noise_or_short_word(self, reading: _Reading, seconds: float, bias: Bias) -> str | None:
        # Captions are left unsuppressed: the wish to write "(coughs)" is the best sign of a cough.
        noise = reading.no_speech / 4 + float(reading.first[self._captions].sum()) + 1e-6
        best = float(reading.first.max())
        words = _WORD.findall(reading.text.lower())
        if seconds > BRIEF + 0.6 or (seconds > BRIEF and len(words) > 3):
            doubtful = best < CLEAR_IF_LONG * noise and reading.score < -1
            return "" if reading.no_speech > NO_SPEECH or doubtful or not words else None
        said = " ".join(dict.fromkeys(words))
        chances = {word: self._chance(word, reading.first) for word in bias.short_words}
        likeliest = said if said in chances else max(chances, key=chances.__getitem__, default="")
        chance = chances.get(likeliest, 0.0)
        looped = len(words) > 3 and reading.capped
        if said == likeliest and chance > CLEAR_IF_EXPECTED * noise:
            return likeliest if looped else None
        unsure = best < SURE and len(words) <= 2 and reading.score < -0.9
        if unsure and chance > max(best / 3, CLEAR_IF_EXPECTED * noise / 2):
            return likeliest
        clear = words and best > noise * (CLEAR_IF_PHANTOM if said in bias.phantoms else CLEAR)
        for word in bias.stop_words if unsure or not clear else ():
            if self._chance(word, reading.first) > HEEDED:
                return word
        return None if clear else ""

    def _chance(self, word: str, first: Samples) -> float:
        spellings = (self._tokens.encode(f" {form}") for form in (word, word.capitalize(), word.upper()))
        return float(first[list({ids[0] for ids in spellings if len(ids) == 1})].sum())

    def _with_prompt(self, encoded: Any, plain: _Reading, seconds: float, bias: Bias) -> _Reading:
        numbers = _WORD.findall(plain.text)
        if bias.spelled and all(n.isdigit() for n in numbers) and len(numbers) != 3:
            prompted = self._decode(encoded, seconds, bias.spelled, self._numerals)
        elif bias.hint and plain.score < -0.25:
            prompted = self._decode(encoded, seconds, bias.hint)
        else:
            return plain
        sound = prompted.text and not prompted.capped and not _repeats(prompted.text)
        return prompted if sound and prompted.score > min(plain.score, -0.6) else plain

    def _encode(self, samples: Samples, window: int) -> Any:
        from ctranslate2 import StorageView

        return self._model.encode(StorageView.from_array(log_mel(samples, window, self._model.n_mels)))

    def _decode(
        self, encoded: Any, seconds: float, prompt: str = "", banned: list[int] | None = None
    ) -> _Reading:
        tokens = self._tokens
        context = [tokens.sot_prev, *tokens.encode(f" {prompt}")[-120:]] if prompt else []
        start = [*context, *tokens.sot_sequence, tokens.no_timestamps]
        cap = min(int(8 + 7 * seconds), 224 - len(start))
        (result,) = self._model.generate(
            encoded,
            [start],
            beam_size=1,
            max_length=max(2 * cap, len(start) + cap),  # CTranslate2 writes half of this at most
            suppress_tokens=banned or [],
            return_scores=True,
            return_no_speech_prob=True,
            return_logits_vocab=True,
        )
        ids, logits = result.sequences_ids[0], np.array(result.logits[0][0]).ravel()
        first = np.exp(logits - logits.max())
        text = " ".join(_CAPTION.sub("", tokens.decode(ids)).replace(">>", "").split()).lstrip("- ")
        return _Reading(
            text, result.scores[0], len(ids) >= cap - 1, result.no_speech_prob, first / first.sum()
        )


def _repeats(text: str) -> bool:
    """A loop says the whole utterance again. So may a caller ("five five"), so it is redone, never merged."""
    words = _WORD.findall(text.lower())
    return any(words[size:] == words[:-size] for size in range(1, len(words) // 2 + 1))


def _quietest_moment(audio: Audio, earliest: float, latest: float) -> float:
    levels = frame_decibels(audio.between(earliest, latest).samples, audio.rate // 5)
    return earliest + (int(levels.argmin()) + 0.5) / 5
