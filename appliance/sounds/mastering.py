"""Fits a loop to a telephone line. Every step treats it as a circle, so none puts a click at the seam."""

import numpy as np

from models.audio import TELEPHONE_RATE, Samples, decibels

LEVEL = -30.0  # dBFS: 10 dB under the agent's voice
PEAK = 0.25
_BAND = ((180, 300, 3200, 3600), (0, 1, 1, 0))  # Hz, and the gain there
_MOST_LIFT = 10 ** (9 / 20)  # more would turn a quiet passage into hiss


def in_band(loop: Samples) -> Samples:
    edge = np.interp(np.fft.rfftfreq(len(loop), 1 / TELEPHONE_RATE), *_BAND)
    return _filtered(loop, np.sin(edge * np.pi / 2) ** 2)


def steadied(loop: Samples, seconds: float) -> Samples:
    """Evens out changes of loudness that are slower than `seconds`."""
    hertz = np.fft.rfftfreq(len(loop), 1 / TELEPHONE_RATE)
    power = _filtered(loop**2, np.exp(-2 * (np.pi * hertz * seconds / 2) ** 2))
    mean = np.mean(loop**2)
    return np.asarray(loop * np.sqrt(mean / np.maximum(power, mean / _MOST_LIFT**2)), np.float32)


def levelled(loop: Samples, level: float = LEVEL) -> Samples:
    scaled = loop * np.float32(10 ** ((level - decibels(loop)) / 20))
    return np.asarray(PEAK * np.tanh(scaled / PEAK) if np.abs(scaled).max() > PEAK else scaled, np.float32)


def in_a_room(loop: Samples, seconds: float, wet: float) -> Samples:
    """Adds a reverberation that dies away in `seconds`."""
    count = round(seconds * TELEPHONE_RATE)
    echoes = np.random.default_rng(0).standard_normal(count) * 10 ** (-3 * np.arange(count) / count)
    echoes[: TELEPHONE_RATE // 50] = 0
    return _filtered(loop, 1 + wet * np.fft.rfft(echoes / np.linalg.norm(echoes), len(loop)))


def joined(sound: Samples, overlap: int) -> Samples:
    """Makes a loop, by fading the last `overlap` samples into the first."""
    angle = np.linspace(0, np.pi / 2, overlap, dtype=np.float32)
    loop = sound[:-overlap].copy()
    loop[:overlap] = loop[:overlap] * np.sin(angle) + sound[-overlap:] * np.cos(angle)
    return loop


def through_g711(pcm: bytes) -> bytes:
    """What is left after mu-law coding: 16 steps in each doubling of the level."""
    samples = np.frombuffer(pcm, np.int16).astype(np.int32)
    biased = np.minimum(np.abs(samples) + 132, 32767)
    step = 2 ** (np.log2(biased).astype(np.int32) - 4)
    return bytes((np.sign(samples) * (biased // step * step + step // 2 - 132)).astype(np.int16))


def _filtered(loop: Samples, response: np.ndarray) -> Samples:
    return np.fft.irfft(np.fft.rfft(loop) * response, len(loop)).astype(np.float32)
