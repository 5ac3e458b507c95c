"""The hold sounds that a site can name."""

from pathlib import Path

import numpy as np

from models.audio import TELEPHONE_RATE, to_pcm

NONE = "none"
BUILT_IN = ("typing", "elevator_1", "elevator_2", "elevator_3", "elevator_4")


class Sounds:
    def __init__(self, site_folder: Path) -> None:
        self._folder = site_folder / "sounds"

    def names(self) -> list[str]:
        return [NONE, *BUILT_IN]

    def pcm(self, name: str) -> bytes:
        """One loop at 8 kHz; empty for `none`, and for a sound that has been removed."""
        if name not in BUILT_IN:
            return b""
        seconds = np.arange(TELEPHONE_RATE) / TELEPHONE_RATE
        return to_pcm((0.05 * np.sin(2 * np.pi * 440 * seconds)).astype(np.float32))
