"""Silero VAD, scored on every telephone frame."""

from pathlib import Path

import numpy as np

from models.audio import TELEPHONE_RATE, Samples
from models.store import loading, only_file, onnx_session

HOP = 256  # the model's step at 8 kHz
WINDOW = HOP + 32


class Vad:
    def __init__(self, folder: Path) -> None:
        with loading(folder, "Silero VAD"):
            self._session = onnx_session(only_file(folder, "*.onnx"), threads=1)
            self.stream().score(np.zeros(HOP, np.float32))

    def stream(self) -> "VadStream":
        return VadStream(self)

    def step(self, window: Samples, state: Samples) -> tuple[float, Samples]:
        inputs = {"input": window[None], "state": state, "sr": np.array(TELEPHONE_RATE)}
        score, state = self._session.run(None, inputs)
        return float(score[0, 0]), state


class VadStream:
    """One call's 8 kHz audio, in frames of any size."""

    def __init__(self, vad: Vad) -> None:
        self._vad = vad
        self._state: Samples = np.zeros((2, 1, 128), np.float32)
        self._recent: Samples = np.zeros(WINDOW, np.float32)
        self._unstepped = 0

    def score(self, frame: Samples) -> float:
        audio = np.concatenate([self._recent, frame])
        self._recent = audio[-WINDOW:]
        self._unstepped += len(frame)
        score = 0.0
        while self._unstepped >= HOP:
            self._unstepped -= HOP
            end = len(audio) - self._unstepped
            score, self._state = self._vad.step(audio[end - WINDOW : end], self._state)
        # Waiting for the model's next whole step would add up to 32 ms to the reflex, so look ahead
        # at the newest samples without moving the state on.
        return self._vad.step(self._recent, self._state)[0] if self._unstepped else score
