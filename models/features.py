"""The log-mel spectrogram that Whisper and Smart Turn both take."""

from functools import cache

import numpy as np

from models.audio import TELEPHONE_RATE, Audio, Samples

RATE = 16000
HOP = 160
FFT = 400
_TAPER = np.hanning(FFT + 1)[:-1].astype(np.float32)


def as_heard(audio: Audio) -> Samples:
    """16 kHz samples of the telephone band alone, so that no result depends on the source's rate."""
    return audio.at_rate(TELEPHONE_RATE).at_rate(RATE).samples


@cache
def _filters(bands: int) -> Samples:
    from faster_whisper.feature_extractor import FeatureExtractor

    filters: Samples = FeatureExtractor(feature_size=bands).mel_filters
    return filters


def log_mel(samples: Samples, seconds: int, bands: int = 80) -> Samples:
    """Padded with silence to `seconds`. faster-whisper's own would transform the padding too."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(samples, (FFT // 2, FFT)), FFT)[::HOP]
    power = np.abs(np.fft.rfft(windows[: seconds * RATE // HOP] * _TAPER)) ** 2
    mel = np.full((bands, seconds * RATE // HOP), -10.0, np.float32)
    mel[:, : len(power)] = np.log10(np.maximum(_filters(bands) @ power.T, 1e-10))
    features: Samples = (np.maximum(mel, mel.max() - 8) + 4) / 4
    return features[None]
