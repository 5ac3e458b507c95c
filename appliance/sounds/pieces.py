"""The four built-in tunes, as scores."""

from dataclasses import dataclass

from appliance.sounds import instruments as band
from appliance.sounds.instruments import Instrument, Track
from appliance.sounds.mastering import in_a_room, in_band, levelled, steadied
from models.audio import Samples

STRUM = 0.02  # beats between the notes of a chord
ROOT, FIFTH, CHORD = (0,), (1,), (2, 3, 4, 5)


@dataclass(frozen=True)
class Part:
    """What an instrument does in every bar."""

    instrument: Instrument
    gain: float
    figure: tuple[tuple[float, float, tuple[int, ...]], ...]  # beat, length, which of the bar's notes


@dataclass(frozen=True)
class Piece:
    tempo: int
    beats: int  # in a bar
    lead: Instrument
    parts: tuple[Part, ...]
    room: float  # seconds of reverberation
    # A bar a line: two bass notes and a chord of four, then the tune as note:beats, with - for a rest.
    score: str
    swing: float = 0  # beats by which an off-beat comes late

    def render(self) -> Samples:
        bars = [line.split("|") for line in self.score.strip().splitlines()]
        track = Track(len(bars) * self.beats, self.tempo)
        for number, (harmony, tune) in enumerate(bars):
            start, notes = number * self.beats, harmony.split()
            for part in self.parts:
                for beat, length, voices in part.figure:
                    for order, voice in enumerate(voices):
                        at = self._swung(start + beat) + order * STRUM
                        track.play(part.instrument, notes[voice], at, length, part.gain)
            at = start
            for note, written in (item.split(":") for item in tune.split()):
                onset, end = self._swung(at), self._swung(at + float(written))
                if note != "-":
                    track.play(self.lead, note, onset, round(end - onset, 2), 0.85 if at % 1 else 1)
                at += float(written)
        return levelled(steadied(in_band(in_a_room(track.samples, self.room, 0.3)), 0.8))

    def _swung(self, beat: float) -> float:
        return beat + self.swing if beat % 1 == 0.5 else beat


def _held(beats: int, gain: float) -> Part:
    """Soft strings under the rest, so that the line never sounds dead."""
    return Part(band.STRINGS, gain, ((0, beats, CHORD),))


BOSSA_NOVA = Piece(
    tempo=120,
    beats=4,
    lead=band.VIBRAPHONE,
    parts=(
        Part(band.BASS, 0.4, ((0, 1.4, ROOT), (1.5, 0.4, ROOT), (2, 1.4, FIFTH), (3.5, 0.4, FIFTH))),
        Part(band.ELECTRIC_PIANO, 0.2, ((0, 1, CHORD), (1.5, 1, CHORD), (3, 0.7, CHORD))),
        _held(4, 0.09),
    ),
    room=1.2,
    score="""
        F2 C3   C4 E4 A4 C5      | A5:1.5 G5:0.5 E5:1 C5:1
        D3 A2   C4 F4 A4 C5      | D5:1.5 F5:2.5
        G2 D3   D4 F4 Bb4 D5     | Bb5:1.5 A5:0.5 F5:1 D5:1
        C3 G2   E4 G4 Bb4 D5     | E5:1.5 G5:2.5
        A2 E3   E4 G4 A4 C5      | -:0.5 E5:0.5 G5:0.5 C6:1.5 A5:1
        D3 A2   D4 F#4 A4 C5     | F#5:1.5 A5:1.5 D5:1
        G2 D3   D4 F4 G4 Bb4     | F5:1.5 G5:0.5 A5:1 F5:1
        C3 G2   C4 E4 G4 Bb4     | G5:3 -:1
        Bb2 F3  D4 F4 A4 C5      | D5:0.5 F5:1 A5:2 G5:0.5
        Bb2 F3  Db4 F4 G4 Bb4    | F5:1.5 Db5:1.5 F5:1
        A2 E3   C4 E4 G4 C5      | E5:0.5 G5:1 C6:2 A5:0.5
        D3 A2   C4 F4 A4 C5      | A5:1.5 F5:1.5 D5:1
        G2 D3   D4 F4 Bb4 D5     | G5:1.5 A5:0.5 Bb5:1 D5:1
        C3 G2   E4 G4 Bb4 D5     | E5:1.5 A5:1.5 G5:1
        F2 C3   C4 F4 A4 D5      | F5:4
        C3 G2   C4 E4 G4 Bb4     | -:2 C5:0.5 E5:0.5 G5:1
    """,
)

WALTZ = Piece(
    tempo=100,
    beats=3,
    lead=band.CELESTA,
    parts=(
        Part(band.BASS, 0.4, ((0, 1.5, ROOT),)),
        Part(band.GUITAR, 0.17, ((1, 0.7, CHORD), (2, 0.7, CHORD))),
        _held(3, 0.1),
    ),
    room=1.6,
    score="""
        G2 D3   D4 G4 B4 D5      | B5:1 D6:1.5 B5:0.5
        F#2 A2  D4 F#4 A4 D5     | A5:2 F#5:1
        E2 B2   E4 G4 B4 E5      | G5:1 B5:1.5 G5:0.5
        B2 F#2  D4 F#4 B4 D5     | F#5:3
        C3 G2   E4 G4 C5 E5      | E5:1 G5:1 C6:1
        B2 D3   D4 G4 B4 D5      | D6:1.5 C6:0.5 B5:1
        A2 E3   E4 G4 A4 C#5     | A5:1 B5:1 C#6:1
        D3 A2   D4 F#4 A4 D5     | D6:3
        C3 G2   E4 G4 C5 E5      | E6:1.5 D6:0.5 C6:1
        B2 D3   D4 G4 B4 D5      | D6:1 B5:1 G5:1
        A2 E3   E4 A4 C5 E5      | C6:1.5 B5:0.5 A5:1
        E2 B2   E4 G4 B4 E5      | B5:1 G5:1 E5:1
        A2 E3   E4 G4 A4 C5      | E5:0.5 G5:0.5 A5:1 C6:1
        D3 A2   D4 F#4 A4 C5     | B5:1 A5:1 F#5:1
        G2 D3   D4 G4 B4 D5      | G5:3
        D3 A2   D4 F#4 A4 C5     | -:1 F#5:1 A5:1
    """,
)

AIR = Piece(
    tempo=64,
    beats=4,
    lead=band.FLUTE,
    parts=(
        Part(band.BASS, 0.45, ((0, 3, ROOT),)),
        Part(
            band.PIANO, 0.5, tuple((n / 2, 1, (voice,)) for n, voice in enumerate((2, 3, 4, 5, 4, 3, 4, 3)))
        ),
        _held(4, 0.13),
    ),
    room=2.2,
    score="""
        Eb3 Bb2  Eb4 G4 Bb4 Eb5  | G5:2 F5:0.5 G5:0.5 Bb5:1
        C3 G2    Eb4 G4 Bb4 C5   | G5:1.5 F5:0.5 Eb5:1.5 -:0.5
        Ab2 Eb3  Eb4 Ab4 C5 Eb5  | C5:1 Eb5:1 Ab5:1.5 G5:0.5
        Bb2 F3   D4 F4 Bb4 D5    | F5:3 -:1
        G2 D3    D4 G4 Bb4 D5    | Bb5:2 G5:1 D5:1
        Ab2 Eb3  Eb4 Ab4 C5 Eb5  | Eb5:1 Ab5:1 C6:1.5 Bb5:0.5
        F2 C3    Eb4 F4 Ab4 C5   | Ab5:1.5 G5:0.5 F5:1 Eb5:1
        Bb2 F3   D4 F4 Ab4 Bb4   | D5:1 F5:2 -:1
    """,
)

STROLL = Piece(
    tempo=108,
    beats=4,
    lead=band.CLARINET,
    parts=(
        Part(band.BASS, 0.65, ((0, 0.9, ROOT), (1, 0.9, FIFTH), (2, 0.9, ROOT), (3, 0.9, FIFTH))),
        Part(band.GUITAR, 0.33, ((1, 0.5, CHORD), (3, 0.5, CHORD))),
        _held(4, 0.16),
    ),
    room=0.9,
    swing=0.16,
    score="""
        C3 G2   E4 G4 A4 C5      | G4:0.5 A4:0.5 C5:0.5 E5:1.5 C5:1
        A2 E3   E4 G4 A4 C#5     | E5:0.5 C#5:0.5 A4:2 -:1
        D3 A2   D4 F4 A4 C5      | A4:0.5 C5:0.5 D5:0.5 F5:1.5 D5:1
        G2 D3   D4 F4 G4 B4      | D5:0.5 B4:0.5 G4:2 -:1
        C3 G2   E4 G4 Bb4 C5     | C5:1 E5:0.5 G5:1.5 E5:1
        F2 C3   D4 F4 A4 C5      | F5:0.5 D5:0.5 C5:1 A4:1.5 -:0.5
        D3 A2   D4 F#4 A4 C5     | A4:0.5 C5:0.5 E5:1 D5:1 C5:1
        G2 D3   D4 F4 G4 B4      | D5:2.5 -:1.5
        E3 B2   D4 E4 G4 B4      | E5:0.5 G5:1 E5:0.5 D5:1 B4:1
        A2 E3   E4 G4 A4 C#5     | C#5:0.5 E5:1.5 A4:1 -:1
        G2 D3   D4 F4 G4 B4      | F5:0.5 E5:0.5 D5:1 A4:0.5 B4:1.5
        C3 G2   E4 G4 A4 C5      | C5:2.5 -:1.5
    """,
)
