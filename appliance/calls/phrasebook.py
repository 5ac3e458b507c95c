"""One voice's fixed phrases, rendered ahead and kept on disk. A patient's details never come here."""

import hashlib
import logging
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from appliance.calls.recorded import Recordings, read_recordings
from appliance.inference.loading import model_store
from appliance.site.settings import Settings
from models.tts import RENDERING, Speech

log = logging.getLogger(__name__)


class Phrasebook:
    def __init__(self, settings: Settings, language: str) -> None:
        self._settings, self._language = settings, language
        store = model_store(settings, self._language)
        files = sorted(store.folder("tts").glob("*.onnx*")) if store.has("tts") else []
        stamps = [(file.name, file.stat().st_size, file.stat().st_mtime) for file in files]
        self._folder = settings.cache_dir / "phrases" / _digest(repr((RENDERING, stamps or self._language)))
        self._recordings = Recordings()
        self._phrases: dict[str, Speech] = {}

    def get(self, spoken: str) -> Speech | None:
        return self._recordings.get(spoken) or self._phrases.get(spoken)

    def load(self, phrases: Iterable[str]) -> list[str]:
        """Returns those that have yet to be rendered. The site's recordings are read again too."""
        known = self._recordings.faults
        self._recordings = read_recordings(self._settings.site_folder, self._language)
        for fault in (fault for fault in self._recordings.faults if fault not in known):
            log.warning("A recording is not in use: %s", fault)
        missing = []
        for spoken in dict.fromkeys(phrases):
            try:
                with np.load(self._folder / _digest(spoken)) as saved:
                    self._phrases[spoken] = Speech(saved["pcm"].tobytes(), tuple(saved["word_ends"].tolist()))
            except (OSError, ValueError, EOFError, zipfile.BadZipFile):
                missing.append(spoken)
        return missing

    def add(self, spoken: str, speech: Speech) -> None:
        if not speech.pcm:
            return
        self._phrases[spoken] = speech
        with suppress(OSError):  # with a read-only cache it is rendered again at the next start
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:
                np.savez(draft, pcm=np.frombuffer(speech.pcm, np.int16), word_ends=speech.word_ends)
            Path(draft.name).replace(self._folder / _digest(spoken))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
