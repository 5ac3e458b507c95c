"""Instruments made of sine partials, and a circular track for them to play on."""

from dataclasses import dataclass

import numpy as np

from models.audio import TELEPHONE_RATE, Samples

HIGHEST = 3400  # Hz. Partials above it are left out, so nothing can alias.
_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}


def hertz(note: str) -> float:
    """For a name such as A4, F#5 or Bb3."""
    key = 12 * int(note[-1]) + _SEMITONES[note[0]] + note.count("#") - note.count("b")
    return float(440 * 2 ** ((key - 57) / 12))


@dataclass(frozen=True)
class Instrument:
    partials: tuple[tuple[float, float, float], ...]  # multiple of the pitch, strength, decay a second
    attack: float  # seconds
    release: float
    vibrato: float = 0  # a share of the pitch
    tremolo: float = 0  # a share of the level

    def note(self, name: str, seconds: float) -> Samples:
        pitch, held = hertz(name), seconds + self.release
        time = np.arange(round(held * TELEPHONE_RATE), dtype=np.float32) / TELEPHONE_RATE
        sway = 2 * np.pi * 5
        waver = np.sin(sway * time) * np.minimum(time / 0.6, 1)  # players ease into it
        phase = 2 * np.pi * pitch * (time + self.vibrato * waver / sway)
        tone = sum(
            strength * np.exp(-decay * time) * np.sin(multiple * phase)
            for multiple, strength, decay in self.partials
            if multiple * pitch < HIGHEST
        )
        edges = np.minimum(time / self.attack, 1) * np.minimum((held - time) / self.release, 1)
        shaped: Samples = tone * np.sin(edges * np.pi / 2) ** 2 * (1 + self.tremolo * waver)
        return shaped


ELECTRIC_PIANO = Instrument(((1, 1, 1.2), (2, 0.35, 2), (3, 0.12, 3.5), (4, 0.06, 6)), 0.008, 0.2)
PIANO = Instrument(
    ((1, 1, 1.3), (2.001, 0.5, 1.7), (3.004, 0.25, 2.4), (4.01, 0.14, 3.2), (5.02, 0.07, 4.5)), 0.006, 0.35
)
VIBRAPHONE = Instrument(((1, 1, 1.1), (4, 0.2, 5)), 0.005, 0.4, tremolo=0.2)
CELESTA = Instrument(((1, 1, 2), (2, 0.2, 4), (3, 0.1, 7), (4.1, 0.05, 12)), 0.004, 0.7)
GUITAR = Instrument(((1, 1, 3), (2, 0.6, 4), (3, 0.35, 5.5), (4, 0.16, 7), (6, 0.06, 10)), 0.005, 0.15)
FLUTE = Instrument(((1, 1, 0.15), (2, 0.25, 0.2), (3, 0.08, 0.3)), 0.07, 0.15, vibrato=0.004, tremolo=0.06)
CLARINET = Instrument(
    ((1, 1, 0.4), (2, 0.05, 0.4), (3, 0.4, 0.6), (5, 0.14, 0.9), (7, 0.04, 1.2)), 0.035, 0.08, vibrato=0.002
)
STRINGS = Instrument(((1, 1, 0), (2, 0.35, 0), (3, 0.16, 0), (4, 0.07, 0)), 0.3, 0.5, vibrato=0.0015)
# A telephone loses a bass note's fundamental. The ear puts it back from these overtones.
BASS = Instrument(((2, 0.8, 1.8), (3, 0.8, 2.2), (4, 0.5, 3), (5, 0.3, 4), (6, 0.15, 5)), 0.012, 0.12)


class Track:
    """A note that rings past the end sounds on at the start."""

    def __init__(self, beats: int, tempo: int) -> None:
        self._beat = 60 / tempo
        self.samples = np.zeros(round(beats * self._beat * TELEPHONE_RATE), np.float32)
        self._notes: dict[tuple[Instrument, str, float], Samples] = {}

    def add(self, sound: Samples, beat: float) -> None:
        start = round(beat * self._beat * TELEPHONE_RATE) % len(self.samples)
        head, tail = np.split(sound, [len(self.samples) - start])
        self.samples[start : start + len(head)] += head
        self.samples[: len(tail)] += tail

    def play(self, instrument: Instrument, note: str, beat: float, beats: float, gain: float) -> None:
        key = instrument, note, beats
        if key not in self._notes:
            self._notes[key] = instrument.note(note, beats * self._beat)
        self.add(self._notes[key] * np.float32(gain), beat)
