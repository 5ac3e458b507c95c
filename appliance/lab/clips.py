"""What the lab's caller can say: a recording, or a script with exact pauses."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from appliance.lab.observer import Span
from models.audio import TELEPHONE_RATE, Audio, Samples, from_pcm
from models.tts import Voice

LEAD, TAIL = 0.1, 0.25  # seconds of a recording kept around its speech


@dataclass(frozen=True, eq=False)
class Clip:
    samples: Samples  # 8 kHz
    phrases: tuple[Span, ...]  # where it has sound, in seconds

    @property
    def pauses(self) -> list[float]:
        return [b[0] - a[1] for a, b in pairwise(self.phrases)]


def recorded(audio: Audio, phrases: list[Span], gain: float = 1.0) -> Clip:
    start = max(0.0, phrases[0][0] - LEAD)
    samples = audio.at_rate(TELEPHONE_RATE).between(start, phrases[-1][1] + TAIL).samples * np.float32(gain)
    return Clip(samples, tuple((first - start, last - start) for first, last in phrases))


def spoken(voice: Voice, script: str, pace: float = 1.0) -> Clip:
    """`[1.5]` in the script is a pause of that many seconds.

    The script is said in one breath and then opened up, so that a pause in mid-sentence has that melody.
    """
    parts = re.split(r"\s*\[([\d.]+)\]\s*", script)
    texts, pauses = parts[::2], [*map(float, parts[1::2]), 0.0]
    speech = voice.say(" ".join(texts), pace)
    samples = from_pcm(speech.pcm)
    counts = np.cumsum([len(text.split()) for text in texts])
    cuts = [0, *(speech.word_ends[count - 1] for count in counts[:-1]), len(samples)]
    pieces, phrases, at = [], [], 0.0
    for (first, last), pause in zip(pairwise(cuts), pauses, strict=True):
        loud = np.flatnonzero(np.abs(samples[first:last]) > 0.01)
        piece = samples[first + loud[0] : first + loud[-1] + 1]
        pieces += [piece, np.zeros(round(pause * TELEPHONE_RATE), np.float32)]
        phrases.append((at, at + len(piece) / TELEPHONE_RATE))
        at = phrases[-1][1] + pause
    return Clip(np.concatenate(pieces), tuple(phrases))
