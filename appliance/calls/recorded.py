"""Lines that a person has recorded: `prompts/LANGUAGE/CODE anything.wav` in the site's folder."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from appliance.errors import Problem
from models.audio import TELEPHONE_RATE, Samples, UnreadableAudio, decode
from models.tts import NoSound, Speech, audible

FOLDER = "prompts"
CODE_LENGTH = 8
LONGEST = 30  # seconds; a line is one clause
ROOM_NOISE = -42.0  # dBFS, once the speech is at a telephone's level
_NOT_SOUND = (".csv", ".txt", ".md", ".xlsx", ".db", ".ini")  # the list of lines, and what desktops leave


def code_of(spoken: str) -> str:
    """It changes with the words, so a recording never stands in for a line that has since been reworded."""
    return hashlib.sha256(spoken.encode()).hexdigest()[:CODE_LENGTH]


@dataclass
class Recordings:
    files: dict[str, Path] = field(default_factory=dict)  # by code
    faults: list[str] = field(default_factory=list)
    _sounds: dict[str, Samples] = field(default_factory=dict)

    def get(self, spoken: str) -> Speech | None:
        """Where its words fall is not known, so they are spread evenly."""
        if (samples := self._sounds.get(code_of(spoken))) is None:
            return None
        return Speech.of(samples, np.linspace(0, len(samples), len(spoken.split()) + 1)[1:-1])

    def add(self, path: Path) -> None:
        code = path.name[:CODE_LENGTH].lower()
        if len(code) < CODE_LENGTH or code.strip("0123456789abcdef"):
            raise Problem("does not start with a line's code; name it as `wardphone prompts` shows")
        if code in self.files:
            raise Problem(f"has the same code as {self.files[code].name}; remove one of them")
        self._sounds[code], self.files[code] = _read(path, path.stat().st_ctime_ns), path


def read_recordings(site_folder: Path, language: str) -> Recordings:
    """A faulty file is left out, so that the voice says its line."""
    recordings = Recordings()
    for path in sorted((site_folder / FOLDER / language).glob("[!.]*")):
        try:
            if path.suffix.lower() not in _NOT_SOUND:
                recordings.add(path)
        except Problem as error:
            recordings.faults.append(f"{path} {error}.")
        except OSError as error:
            recordings.faults.append(f"{path}: {error.strerror}; put that right, or remove it.")
    return recordings


@lru_cache(maxsize=2048)
def _read(path: Path, _changed: int) -> Samples:
    try:
        with path.open("rb") as file:
            audio = decode(file, LONGEST + 1, TELEPHONE_RATE)
        if audio.seconds > LONGEST:
            raise Problem(f"is over {LONGEST} seconds long; record one line to a file")
        return audible(audio, ROOM_NOISE)[0]
    except UnreadableAudio as error:
        raise Problem(f"{error}; use a WAV, MP3, FLAC, OGG or M4A file that plays") from None
    except NoSound:
        raise Problem("is silent; record it again") from None
