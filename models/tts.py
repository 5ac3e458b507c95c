"""Piper, one clause at a time, as telephone audio with the place of each word."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import chain
from pathlib import Path
from typing import Protocol

import numpy as np

from models import ModelError
from models.audio import TELEPHONE_RATE, Audio, Samples, frame_decibels, to_pcm
from models.store import loading, only_file, onnx_session

SPEECH_LEVEL = -20.0  # dBFS, usual on a telephone line
SILENT_BELOW = -48.0  # at that level
NOTHING_BELOW = -60.0  # as it came
STEP = TELEPHONE_RATE // 200
RENDERING = 2  # raise it when a change here should replace phrases that were rendered ahead


@dataclass(frozen=True)
class Speech:
    pcm: bytes  # 8 kHz, with no silence at either end
    word_ends: tuple[int, ...]  # in samples, one for each word of the text

    @staticmethod
    def of(samples: Samples, inner_ends: Iterable[float]) -> "Speech":
        """`inner_ends` are those of every word but the last."""
        ends = (min(max(0, int(end)), len(samples)) for end in inner_ends)
        return Speech(to_pcm(samples), (*ends, len(samples)))


class NoSound(ModelError):
    def __init__(self) -> None:
        super().__init__("The voice gave no sound for a line; check that it matches the site's language.")


class Synthesiser(Protocol):
    def say(self, text: str, pace: float = 1.0) -> Speech: ...


class Voice:
    def __init__(self, folder: Path, threads: int = 1, steady: bool = False) -> None:
        """A steady voice says the same text in the same way every time."""
        import onnx
        from piper import PiperConfig, PiperVoice
        from piper.patch_voice_with_alignment import add_alignment_output

        with loading(folder, "Piper voice"):
            file = only_file(folder, "*.onnx")
            model = onnx.load(file)
            if len(model.graph.output) == 1:
                add_alignment_output(model)
            weights = model.SerializeToString()
            config = PiperConfig.from_dict(json.loads(Path(f"{file}.json").read_bytes()))
            self._piper = PiperVoice(onnx_session(weights, threads), config)
        self.language = config.espeak_voice.partition("-")[0]
        if steady:
            config.noise_scale = config.noise_w_scale = 0.0

    def say(self, text: str, pace: float = 1.0) -> Speech:
        from piper import SynthesisConfig

        config = SynthesisConfig(length_scale=self._piper.config.length_scale / pace)
        chunks = list(self._piper.synthesize(text, config, include_alignments=True))
        if not chunks:
            raise NoSound
        rate = chunks[0].sample_rate
        audio = Audio(np.concatenate([chunk.audio_float_array for chunk in chunks]), rate)
        samples, first = audible(audio)

        sounds = [part for chunk in chunks for part in chunk.phoneme_alignments or ()]
        times = np.cumsum([0, *(sound.num_samples for sound in sounds)]) * TELEPHONE_RATE / rate
        counts = self._sounds_through_each_word(text.split(), "".join(sound.phoneme for sound in sounds))
        return Speech.of(samples, times[counts[:-1]] - first)

    def _sounds_through_each_word(self, words: list[str], sounds: str) -> list[int]:
        """espeak runs some words together ("of the") and makes several of others ("42"), so align them."""
        alone = ["".join(chain.from_iterable(self._piper.phonemize(word))) for word in words]
        blocks = SequenceMatcher(None, " ".join(alone), sounds, autojunk=False).get_matching_blocks()
        edges = [(0, 0), *((b.a + step, b.b + step) for b in blocks for step in (0, b.size))]
        ends = np.cumsum([len(word) + 1 for word in alone]) - 1
        places = np.array(edges)
        return [round(count) for count in np.interp(ends, places[:, 0], places[:, 1])]


def audible(audio: Audio, silent_below: float = SILENT_BELOW) -> tuple[Samples, int]:
    """At a telephone's rate and level, with no silence at its ends; and the samples cut from its start."""
    samples = audio.at_rate(TELEPHONE_RATE).samples
    levels = frame_decibels(samples, STEP)
    if not levels.max(initial=-100) > NOTHING_BELOW:  # also if it is not a number
        raise NoSound
    active = 10 * np.log10(np.mean(10 ** (levels[levels > levels.max() - 25] / 10)))
    heard = np.flatnonzero(levels + SPEECH_LEVEL - active > silent_below)
    first, last = int(heard[0]) * STEP, (int(heard[-1]) + 1) * STEP
    return samples[first:last] * np.float32(10 ** ((SPEECH_LEVEL - active) / 20)), first
