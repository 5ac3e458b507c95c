"""Smart Turn: how much the last seconds of speech sound like the end of a turn."""

from pathlib import Path

import numpy as np

from models.audio import Audio
from models.features import RATE, as_heard, log_mel
from models.store import loading, only_file, onnx_session

WINDOW_SECONDS = 8


class TurnModel:
    def __init__(self, folder: Path) -> None:
        with loading(folder, "Smart Turn model"):
            self._session = onnx_session(only_file(folder, "*.onnx"), threads=1)
            self.finished(Audio(np.zeros(RATE, np.float32), RATE))

    def finished(self, audio: Audio) -> float:
        size = WINDOW_SECONDS * RATE
        samples = as_heard(audio)[-size:]
        samples = np.pad(samples, (size - len(samples), 0))  # it was trained with the speech last
        samples = (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)
        (probability,) = self._session.run(None, {"input_features": log_mel(samples, WINDOW_SECONDS)})
        return float(probability[0, 0])
