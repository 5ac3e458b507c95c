"""Whisper through faster-whisper, on a short window, with guards against loops and invented words."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from models.audio import Audio, frame_decibels
from models.device import Device
from models.features import as_heard
from models.whisper import Network, Reading

SHORT_WINDOW = 10  # seconds; on less, Whisper loses the end of the speech and repeats itself
FULL_WINDOW = 30
BRIEF = 1.4  # seconds; a sound this short may be one word, or a cough that Whisper makes a word of
NO_SPEECH = 0.6
# How many times likelier than "this is no speech" the first word must be.
CLEAR, CLEAR_IF_EXPECTED, CLEAR_IF_PHANTOM, CLEAR_IF_LONG = 15.0, 3.0, 100.0, 1.5
HEEDED = 0.018  # the chance at which a word that stops the agent is believed
SURE = 0.4  # a first word this likely is not second-guessed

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
class Transcribe:
    audio: Audio
    bias: Bias
    surely_speech: bool  # a mumble looks like noise, unless the VAD vouches for it
    language: str


class Whisper:
    def __init__(self, folder: Path, language: str, threads: int, device: Device = "cpu") -> None:
        """`language` is that of `transcribe`. In a batch, each clip names its own."""
        self._network = Network(folder, threads, device)
        self._language, self._tokens_of = language, cache(self._network.tokens_of)
        # A GPU has time for the window that Whisper was trained on.
        self._least_window = FULL_WINDOW if device == "cuda" else SHORT_WINDOW
        self._tokens_of(language)

    def transcribe(self, audio: Audio, bias: Bias, surely_speech: bool = False) -> str:
        """Empty when the sound is not speech."""
        return self.transcribe_all([Transcribe(audio, bias, surely_speech, self._language)])[0]

    def transcribe_all(self, clips: Sequence[Transcribe]) -> list[str]:
        """Clips that need the same window share their first pass, so none depends on what came with it."""
        texts, batches = [""] * len(clips), defaultdict[int, list[int]](list)
        for index, clip in enumerate(clips):
            if clip.audio.seconds > FULL_WINDOW - 2:
                texts[index] = " ".join(self.transcribe_all(_halves(clip))).strip()
            elif clip.audio.samples.any():
                batches[max(self._least_window, math.ceil(clip.audio.seconds) + 2)].append(index)
        for window, indices in batches.items():
            batch = [clips[index] for index in indices]
            encoded = self._encode(batch, window)
            for index, reading in zip(indices, self._decode(encoded, batch), strict=True):
                texts[index] = self._settle(clips[index], reading, window, None if batch[1:] else encoded)
        return texts

    def _settle(self, clip: Transcribe, reading: Reading, window: int, encoded: Any) -> str:
        """Any further pass is the clip's own. `encoded` is None if its encoding is part of a batch."""
        decided = self._as_noise_or_short_word(reading, clip)
        if decided or (decided == "" and not (clip.surely_speech and reading.text)):
            return decided
        if window < FULL_WINDOW and (reading.capped or _repeats(reading.text)):
            encoded = self._encode([clip], FULL_WINDOW)
            (reading,) = self._decode(encoded, [clip])
        bias, numbers = clip.bias, _WORD.findall(reading.text)
        if bias.spelled and all(n.isdigit() for n in numbers) and len(numbers) != 3:
            prompt, banned = bias.spelled, self._network.numerals
        elif bias.hint and reading.score < -0.25:
            prompt, banned = bias.hint, None
        else:
            return reading.text
        encoded = self._encode([clip], window) if encoded is None else encoded
        (prompted,) = self._decode(encoded, [clip], prompt, banned)
        sound = prompted.text and not prompted.capped and not _repeats(prompted.text)
        return (prompted if sound and prompted.score > min(reading.score, -0.6) else reading).text

    def _as_noise_or_short_word(self, reading: Reading, clip: Transcribe) -> str | None:
        seconds, bias = clip.audio.seconds, clip.bias
        # Captions are left unsuppressed: the wish to write "(coughs)" is the best sign of a cough.
        noise = reading.no_speech / 4 + float(reading.first[self._network.captions].sum()) + 1e-6
        best = float(reading.first.max())
        words = _WORD.findall(reading.text.lower())
        if seconds > BRIEF + 0.6 or (seconds > BRIEF and len(words) > 3):
            doubtful = best < CLEAR_IF_LONG * noise and reading.score < -1
            return "" if reading.no_speech > NO_SPEECH or doubtful or not words else None
        said = " ".join(dict.fromkeys(words))
        chances = {word: self._chance(clip, word, reading) for word in bias.short_words}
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
            if self._chance(clip, word, reading) > HEEDED:
                return word
        return None if clear else ""

    def _chance(self, clip: Transcribe, word: str, reading: Reading) -> float:
        """A word of several tokens shares its first with others, so it counts only if it was written."""
        tokens = self._tokens_of(clip.language)
        spellings = (tokens.encode(f" {form}") for form in (word, word.capitalize(), word.upper()))
        whole = {ids[0] for ids in spellings if len(ids) == 1}
        if not whole and set(_WORD.findall(reading.text.lower())) == {word}:
            return float(reading.first.max())
        return float(reading.first[list(whole)].sum())

    def _encode(self, clips: Sequence[Transcribe], window: int) -> Any:
        heard = (as_heard(clip.audio) for clip in clips)
        return self._network.encode([x * np.float32(0.5 / max(np.abs(x).max(), 0.05)) for x in heard], window)

    def _decode(
        self, encoded: Any, clips: Sequence[Transcribe], prompt: str = "", banned: list[int] | None = None
    ) -> list[Reading]:
        kinds = [(self._tokens_of(clip.language), clip.audio.seconds) for clip in clips]
        return self._network.decode(encoded, kinds, prompt, banned)


def _repeats(text: str) -> bool:
    """A loop says the whole utterance again. So may a caller ("five five"), so it is redone, never merged."""
    words = _WORD.findall(text.lower())
    return any(words[size:] == words[:-size] for size in range(1, len(words) // 2 + 1))


def _halves(clip: Transcribe) -> list[Transcribe]:
    """Cut at the quietest moment that leaves the first half inside the window."""
    audio, earliest = clip.audio, 18
    levels = frame_decibels(audio.between(earliest, FULL_WINDOW - 2).samples, audio.rate // 5)
    cut = earliest + (int(levels.argmin()) + 0.5) / 5
    return [replace(clip, audio=audio.between(*span)) for span in ((0, cut), (cut, audio.seconds))]
