"""Loops a hold sound. It keeps its place, so after speech it goes on rather than starts again."""

import numpy as np

from appliance.events import Event, SoundStarted, SoundStopped
from models.audio import TELEPHONE_RATE, Samples, from_pcm

SWELL = TELEPHONE_RATE // 4  # samples over which it comes in


class HoldSound:
    def __init__(self, frame: int) -> None:
        self._offsets = np.arange(frame)
        self._name = ""
        self._loop = np.zeros(0, np.int16)
        self._position = self._sounded = 0

    @property
    def sounding(self) -> bool:
        return self._sounded > 0

    def choose(self, name: str, pcm: bytes) -> None:
        if name != self._name:
            self._name, self._loop, self._position = name, np.frombuffer(pcm, np.int16), 0

    def next_frame(self, at: float, events: list[Event]) -> Samples:
        if not self.sounding:
            events.append(SoundStarted(at, self._name))
        frame = from_pcm(self._loop.take(self._position + self._offsets, mode="wrap").tobytes())
        frame *= np.minimum((self._sounded + self._offsets) / SWELL, 1)
        self._position = (self._position + len(frame)) % len(self._loop)
        self._sounded += len(frame)
        return frame

    def stop(self, at: float, events: list[Event], fade: Samples) -> Samples:
        frame = self.next_frame(at, events)
        frame[: len(fade)] *= fade
        frame[len(fade) :] = 0
        self._sounded = 0
        events.append(SoundStopped(at))
        return frame
