"""Makes a loop of a hospital's own sound file."""

from io import BytesIO
from typing import BinaryIO

import numpy as np

from appliance.errors import Problem
from appliance.sounds.mastering import LEVEL, in_band, joined, levelled, steadied
from models.audio import TELEPHONE_RATE, Samples, UnreadableAudio, decibels, decode, frame_decibels

MOST_BYTES = 100 * 2**20
SECONDS_READ = 120
LONGEST_LOOP = 60  # seconds; core sends a loop to media in one message
SHORTEST_LOOP = 0.5
SILENT_BELOW = -70  # dBFS
_STEP = TELEPHONE_RATE // 100


def make_loop(file: BinaryIO) -> Samples:
    """Raises a Problem whose message can follow the file's name."""
    content = file.read(MOST_BYTES + 1)
    if not content:
        raise Problem("is empty; choose the file again")
    if len(content) > MOST_BYTES:
        raise Problem(f"is over {MOST_BYTES // 2**20} MB; cut it to a minute, or save it as MP3")
    try:
        sound = decode(BytesIO(content), SECONDS_READ, TELEPHONE_RATE).samples
    except UnreadableAudio as error:
        raise Problem(f"{error}; use a WAV, MP3, FLAC, OGG or M4A file that plays") from None
    if _is_finished(sound):
        return sound
    sound = _trimmed(sound)
    longest = LONGEST_LOOP * TELEPHONE_RATE
    # A piece that is cut short needs a slow fade. A whole one may be a loop already, so its rhythm is kept.
    overlap = 2 * TELEPHONE_RATE if len(sound) > longest else 3 * _STEP
    loop = in_band(joined(sound[: longest + overlap], overlap))
    if decibels(loop) < max(SILENT_BELOW - 10, decibels(sound) - 35):
        raise Problem("is too low or too high for a telephone; use a sound between 300 and 3400 Hz")
    # Twice, because rounding off the peaks takes some of the level.
    return levelled(levelled(steadied(loop, 3)))


def _is_finished(sound: Samples) -> bool:
    """A stored upload is read back as it is, or it would lose another overlap."""
    if not SHORTEST_LOOP - 0.05 <= len(sound) / TELEPHONE_RATE <= LONGEST_LOOP:
        return False
    # A step at the seam would show as energy outside the band.
    return abs(decibels(sound) - LEVEL) < 0.5 and np.abs(in_band(sound) - sound)[[0, -1]].max() < 0.01


def _trimmed(sound: Samples) -> Samples:
    """Without the silence at each end."""
    levels = frame_decibels(sound - sound.mean() if len(sound) else sound, _STEP)
    loudest = levels.max(initial=-100)
    if loudest < SILENT_BELOW and len(levels):
        raise Problem(f"is silent, at least for its first {SECONDS_READ} seconds; choose another file")
    audible = np.flatnonzero(levels > loudest - 40)
    kept = sound[audible[0] * _STEP : (audible[-1] + 1) * _STEP] if len(audible) else sound
    if len(kept) < SHORTEST_LOOP * TELEPHONE_RATE:
        raise Problem(f"has under {SHORTEST_LOOP} seconds of sound; choose a longer file")
    return kept
