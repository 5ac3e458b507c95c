"""espeak-ng, which piper-tts carries for its phonemes, as the voice of a language that has no other.

It is hard to understand, so it is for trying things out and never for patients.
"""

import ctypes
import re
from typing import Any

import numpy as np

from models import ModelError
from models.audio import TELEPHONE_RATE, Audio, from_pcm
from models.tts import Speech, audible

WORDS_A_MINUTE = 165
# From speak_lib.h.
_SYNCHRONOUS, _DONT_EXIT, _RATE, _BY_CHARACTER, _UTF8, _WORD = 2, 0x8000, 1, 1, 1, 1


class _Event(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("unique_identifier", ctypes.c_uint),
        ("text_position", ctypes.c_int),  # in characters, from 1
        ("length", ctypes.c_int),
        ("audio_position", ctypes.c_int),  # in milliseconds
        ("sample", ctypes.c_int),
        ("user_data", ctypes.c_void_p),
        ("id", ctypes.c_void_p),
    )


_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.POINTER(_Event))


class Espeak:
    def __init__(self, language: str) -> None:
        from piper import espeakbridge, voice
        from piper.phonemize_espeak import ESPEAK_DATA_DIR

        self._language, self._library = language.encode(), ctypes.CDLL(espeakbridge.__file__)
        self._lock = voice._ESPEAK_PHONEMIZER_LOCK  # the library's state is global, and Piper uses it too
        with self._lock:
            self._rate = self._library.espeak_Initialize(_SYNCHRONOUS, 0, bytes(ESPEAK_DATA_DIR), _DONT_EXIT)
            if self._library.espeak_SetVoiceByName(self._language):
                raise ModelError(f"espeak-ng does not speak {language}; set models.tts.{language}.")

    def say(self, text: str, pace: float = 1.0) -> Speech:
        pcm, marks = self._synthesise(text.replace("\0", "-"), pace)
        samples, first = audible(Audio(from_pcm(pcm), self._rate))
        places = [0, *(place for place, _ in marks), len(text)]
        times = [0, *(start - first for _, start in marks), len(samples)]
        starts = np.interp([word.start() for word in re.finditer(r"\S+", text)], places, times)
        return Speech.of(samples, np.maximum.accumulate(starts)[1:])  # a word ends where the next begins

    def _synthesise(self, text: str, pace: float) -> tuple[bytearray, list[tuple[int, int]]]:
        """The sound, and where each word starts: in the text, and in telephone samples."""
        pcm, marks, library = bytearray(), dict[int, int](), self._library

        def take(wave: int | None, count: int, events: Any) -> int:
            pcm.extend(ctypes.string_at(wave, 2 * count) if wave else b"")
            for event in events:
                if not event.type:
                    break
                if event.type == _WORD:
                    marks.setdefault(event.text_position - 1, event.audio_position * TELEPHONE_RATE // 1000)
            return 0

        callback, written = _Callback(take), text.encode(errors="replace")
        with self._lock:
            library.espeak_SetSynthCallback(callback)
            library.espeak_SetVoiceByName(self._language)
            library.espeak_SetParameter(_RATE, round(WORDS_A_MINUTE * pace), 0)
            size = ctypes.c_size_t(len(written) + 1)
            library.espeak_Synth(written, size, 0, _BY_CHARACTER, 0, _UTF8, None, None)
        return pcm, sorted(marks.items())
