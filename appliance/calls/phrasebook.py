"""Fixed phrases, rendered ahead and kept on disk. Lines that hold a patient's details never come here."""

import hashlib
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from appliance.site.settings import Settings
from models.store import ModelStore
from models.tts import RENDERING, Speech


class Phrasebook:
    def __init__(self, settings: Settings) -> None:
        voice = ModelStore(settings.cache_dir, dict(settings.models)).folder("tts")
        stamps = [
            (file.name, file.stat().st_size, file.stat().st_mtime) for file in sorted(voice.glob("*.onnx*"))
        ]
        self._folder = settings.cache_dir / "phrases" / _digest(repr((RENDERING, stamps)))
        self._phrases: dict[str, Speech] = {}

    def get(self, spoken: str) -> Speech | None:
        return self._phrases.get(spoken)

    def load(self, phrases: Iterable[str]) -> list[str]:
        """Returns those that have yet to be rendered."""
        missing = []
        for spoken in dict.fromkeys(phrases):
            try:
                with np.load(self._folder / _digest(spoken)) as saved:
                    self._phrases[spoken] = Speech(saved["pcm"].tobytes(), tuple(saved["word_ends"].tolist()))
            except (OSError, ValueError, EOFError, zipfile.BadZipFile):
                missing.append(spoken)
        return missing

    def add(self, spoken: str, speech: Speech) -> None:
        self._phrases[spoken] = speech
        with suppress(OSError):  # with a read-only cache it is rendered again at the next start
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:
                np.savez(draft, pcm=np.frombuffer(speech.pcm, np.int16), word_ends=speech.word_ends)
            Path(draft.name).replace(self._folder / _digest(spoken))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
