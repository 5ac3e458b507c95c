"""The hold sounds that a site can name: the built-in ones, and the files in its sounds folder."""

import os
import re
import unicodedata
import wave
from collections.abc import Callable
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from appliance.demo import is_shipped
from appliance.errors import Problem
from appliance.sounds import keyboard, pieces
from appliance.sounds.mastering import through_g711
from appliance.sounds.uploads import make_loop
from models.audio import TELEPHONE_RATE, Samples, to_pcm

NONE = "none"
_MAKERS: dict[str, Callable[[], Samples]] = {
    "typing": keyboard.typing,
    "elevator_1": pieces.BOSSA_NOVA.render,
    "elevator_2": pieces.WALTZ.render,
    "elevator_3": pieces.AIR.render,
    "elevator_4": pieces.STROLL.render,
}
BUILT_IN = tuple(_MAKERS)
SUFFIXES = (".wav", ".mp3", ".flac", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".aif", ".aiff")
LONGEST_NAME = 40
MOST_UPLOADS = 50


def sound_name(written: str) -> str:
    """`Lobby Music.MP3` is `lobby_music`."""
    text = unicodedata.normalize("NFC", written).strip().lower()
    stem = text.rpartition(".")[0] if text.endswith(SUFFIXES) else text
    return re.sub(r"[^\w-]+", "_", stem)[:LONGEST_NAME].strip("_-")


class Sounds:
    def __init__(self, site_folder: Path) -> None:
        self._folder = site_folder / "sounds"
        self._loops: dict[str, bytes] = {NONE: b""}

    def names(self) -> list[str]:
        return [NONE, *BUILT_IN, *self.uploads()]

    def uploads(self) -> dict[str, Path]:
        named = {sound_name(path.name): path for path in self._files()}
        return {name: path for name, path in sorted(named.items()) if name not in ("", NONE, *BUILT_IN)}

    def pcm(self, name: str) -> bytes:
        """One loop at 8 kHz; empty for `none`, and for a sound that is broken or has been removed."""
        if name not in self._loops:
            try:
                self._loops[name] = self._load(name)
            except Problem:
                return b""
        return self._loops[name]

    def wav(self, name: str) -> bytes:
        """One loop, as a caller would hear it."""
        return _as_wav(b"" if name == NONE else through_g711(self._load(name)))

    def faults(self) -> dict[Path, str]:
        """The files in the folder that cannot be used, and why."""
        found, uploads = {}, self.uploads()
        for path in self._files():
            name = sound_name(path.name)
            if name not in uploads:
                found[path] = "this name is empty, or is that of a built-in sound; rename the file"
            elif uploads[name] != path:
                found[path] = f"{uploads[name].name} is also the sound {name}; rename one of them"
            elif isinstance(loop := _converted(path), Problem):
                found[path] = f"this file {loop}"
        return found

    def add(self, name: str, file: BinaryIO) -> str:
        """Converts and stores a sound, in place of any upload of that name. Returns the name it has."""
        self._refuse_demo()
        name, uploads = sound_name(name), self.uploads()
        path = self._folder / f"{name}.wav"
        if not name:
            raise Problem("A sound needs a name with letters or digits in it, such as lobby.")
        if name in (NONE, *BUILT_IN):
            raise Problem(f"{name} is a built-in sound; choose another name.")
        if uploads.get(name, path) != path:
            raise Problem(
                f"{uploads[name].name} is already the sound {name}; remove it, or choose another name."
            )
        if name not in uploads and len(uploads) >= MOST_UPLOADS:
            raise Problem(f"A site may have {MOST_UPLOADS} sounds of its own; remove one first.")
        try:
            _write(path, _as_wav(to_pcm(make_loop(file))))
        except Problem as fault:
            raise Problem(f"The file for {name} {fault}.") from None
        except OSError as error:
            raise Problem(f"Cannot store {path} ({error.strerror}); check the folder and its disk.") from None
        self._loops.pop(name, None)
        return name

    def remove(self, name: str) -> None:
        self._refuse_demo()
        if name in (NONE, *BUILT_IN):
            raise Problem(f"{name} is built in; only an uploaded sound can be removed.")
        path = self._path(name)
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise Problem(f"Cannot remove {path} ({error.strerror}); check the folder.") from None
        self._loops.pop(name, None)

    def _files(self) -> list[Path]:
        return sorted(path for path in self._folder.glob("[!.]*") if path.suffix.lower() in SUFFIXES)

    def _path(self, name: str) -> Path:
        if path := self.uploads().get(name):
            return path
        raise Problem(f"There is no sound {name!r}; use one of {', '.join(self.names())}.")

    def _load(self, name: str) -> bytes:
        if name in BUILT_IN:
            return _built_in(name)
        path = self._path(name)
        if isinstance(loop := _converted(path), Problem):
            raise Problem(f"{path} {loop}.")
        return loop

    def _refuse_demo(self) -> None:
        if is_shipped(self._folder.parent):
            raise Problem("The demo's files are part of the program; start a site with `wardphone init`.")


@cache
def _built_in(name: str) -> bytes:
    return to_pcm(_MAKERS[name]())


def _converted(path: Path) -> bytes | Problem:
    try:
        status = path.stat()
        return _convert_version(path, (status.st_ino, status.st_ctime_ns, status.st_size))
    except OSError as error:
        return Problem(f"cannot be read ({error.strerror}); check it and its permissions")


@lru_cache(MOST_UPLOADS)
def _convert_version(path: Path, version: object) -> bytes | Problem:
    """Cached, because every change to the site's files loads it again."""
    with path.open("rb") as file:
        try:
            return to_pcm(make_loop(file))
        except Problem as fault:
            return Problem(str(fault))  # without the traceback, which holds the file's content


def _as_wav(pcm: bytes) -> bytes:
    content = BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, TELEPHONE_RATE, 0, "NONE", ""))
        file.writeframes(pcm)
    return content.getvalue()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    partial = path.with_name(f".{uuid4().hex}")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
