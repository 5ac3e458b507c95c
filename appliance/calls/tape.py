"""The caller's recent audio, held in memory only, and the part of it that each recognition needs."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from appliance.events import Event, Recognise, SpeechEnded, SpeechStarted
from appliance.media.messages import Frame
from models.audio import TELEPHONE_RATE, Audio, from_pcm

# In seconds.
KEPT = 80  # longer than any turn
BEFORE, AFTER = 0.24, 0.16  # soft consonants lie outside what the VAD marks
WINDOW = 8.0  # of speech; beyond it, what was recognised at an earlier pause is not recognised again

CERTAIN, CERTAIN_FRAMES = 0.9, 25  # no sneeze or bark keeps the VAD's score this high for so long


@dataclass(frozen=True)
class _Known:
    start: float = -1.0
    end: float = -1.0
    text: str = ""


class Tape:
    def __init__(self) -> None:
        self._pcm = bytearray()
        self._first = 0  # the sample that `_pcm` starts at
        self._stretches: deque[list[float]] = deque(maxlen=400)
        self._certain: deque[float] = deque(maxlen=KEPT * 50)  # frames that the VAD was certain of
        self._latest = self._frozen = _Known()

    @property
    def now(self) -> float:
        return (self._first + len(self._pcm) // 2) / TELEPHONE_RATE

    def record(self, frame: Frame) -> None:
        self._pcm += frame.pcm
        if frame.score > CERTAIN and not frame.echo:
            self._certain.append(self.now)
        if (excess := len(self._pcm) // 2 - KEPT * TELEPHONE_RATE) > 0:
            del self._pcm[: 2 * excess]
            self._first += excess

    def mark(self, event: Event) -> None:
        if isinstance(event, SpeechStarted):
            self._stretches.append([event.at, float("inf")])
        elif isinstance(event, SpeechEnded) and event.voiced:
            self._stretches[-1][1] = event.end
        elif isinstance(event, SpeechEnded):
            self._stretches.pop()

    def speech_for(self, look: Recognise) -> tuple[str, Audio]:
        """The text that stands, and the speech after it with its long pauses closed up."""
        if self._frozen.start != look.start:
            self._frozen = _Known(look.start, look.start)
        audio = self._speech(self._frozen.end, look.end)
        if audio.seconds > WINDOW and self._latest.start == look.start and self._latest.end < look.end:
            self._frozen = self._latest
            audio = self._speech(self._frozen.end, look.end)
        return self._frozen.text, audio

    def surely_speech(self, look: Recognise) -> bool:
        return sum(look.start <= time <= look.end for time in self._certain) >= CERTAIN_FRAMES

    def recognised(self, look: Recognise, text: str) -> None:
        if look.end < look.at:  # it ended at a pause, and not in the middle of a word
            self._latest = _Known(look.start, look.end, text)

    def between(self, start: float, end: float) -> Audio:
        first, last = (2 * max(0, round(time * TELEPHONE_RATE) - self._first) for time in (start, end))
        return Audio(from_pcm(self._pcm[first:last]), TELEPHONE_RATE)

    def _speech(self, start: float, end: float) -> Audio:
        parts, reached = [np.zeros(0, np.float32)], 0.0
        for first, last in self._stretches:
            if last > start and first < end:
                begin, reached = max(max(first, start) - BEFORE, reached), min(last, end) + AFTER
                parts.append(self.between(begin, reached).samples)
        return Audio(np.concatenate(parts), TELEPHONE_RATE)
