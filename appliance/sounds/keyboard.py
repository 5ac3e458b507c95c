"""The sound of someone typing."""

import numpy as np

from appliance.sounds.instruments import Track
from appliance.sounds.mastering import LEVEL, in_a_room, in_band, levelled
from models.audio import TELEPHONE_RATE, Samples

SECONDS = 20
_KNOCK = 480  # samples


def typing() -> Samples:
    chance = np.random.default_rng(1)
    track, at = Track(SECONDS, tempo=60), 0.0
    while at < SECONDS - 0.15:
        word = [chance.uniform(1100, 2100) for _ in range(chance.integers(2, 9))]
        for pitch in (*word, 650):  # the space bar is deeper
            if at < SECONDS - 0.15:
                force = chance.uniform(0.6, 1)
                track.add(_knock(chance, pitch, force), at)
                track.add(_knock(chance, pitch * 1.25, force * 0.4), at + chance.uniform(0.05, 0.08))
                at += chance.uniform(0.09, 0.19)
        at += chance.uniform(0, 0.22)
    return in_band(levelled(in_a_room(track.samples, 0.25, 0.3), LEVEL - 4))  # knocks seem louder than music


def _knock(chance: np.random.Generator, pitch: float, force: float) -> Samples:
    """A key hits its stop: a burst of noise, coloured by the keycap and by the case."""
    hertz = np.fft.rfftfreq(_KNOCK, 1 / TELEPHONE_RATE)
    colour = 0.15 + 1 / (1 + ((hertz - pitch) / 350) ** 2) + 0.7 / (1 + ((hertz - 420) / 120) ** 2)
    noise = np.fft.irfft(colour * np.exp(2j * np.pi * chance.random(len(hertz))))
    time = np.arange(_KNOCK) / TELEPHONE_RATE
    knock = noise * np.minimum(time / 0.0006, 1) * np.exp(-time / 0.009)
    return np.asarray(force * knock / np.linalg.norm(knock), np.float32)
