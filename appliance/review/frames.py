"""What a record keeps of each 20 ms of the caller's line: its VAD score and level, and no audio."""

import struct

import numpy as np
from numpy.typing import NDArray

PLAYING, ECHO, ADVANCING = 1, 2, 4
# Fine enough that a replay crosses each threshold on the same frame as the call did.
_SCORE_STEPS, _LEVEL_STEPS = 65535, -256
_PACKED = struct.Struct("<HHB")


def pack(
    score: float, level: float, playing: bool = False, echo: bool = False, advancing: bool = False
) -> bytes:
    quietness = round(min(65535, max(0, level * _LEVEL_STEPS)))
    return _PACKED.pack(
        round(score * _SCORE_STEPS), quietness, PLAYING * playing | ECHO * echo | ADVANCING * advancing
    )


class Frames:
    """Item `n` is the frame that starts at `n * FRAME`."""

    def __init__(self, packed: bytes | bytearray) -> None:
        rows = np.frombuffer(packed, np.dtype("<u2, <u2, u1"))
        self.score: NDArray[np.float64] = rows["f0"] / _SCORE_STEPS
        self.level: NDArray[np.float64] = rows["f1"] / _LEVEL_STEPS
        self.playing: NDArray[np.bool_] = rows["f2"] & PLAYING > 0
        self.echo: NDArray[np.bool_] = rows["f2"] & ECHO > 0
        self.advancing: NDArray[np.bool_] = rows["f2"] & ADVANCING > 0  # new words are being played

    def __len__(self) -> int:
        return len(self.score)


def frame_at(seconds: float) -> int:
    return round(seconds * 50)
