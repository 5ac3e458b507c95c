"""Changes a site's files: the whole site is checked first, and a file is replaced in one step."""

import fcntl
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from appliance.demo import demo_folder, is_shipped
from appliance.errors import Problem
from appliance.site.loading import load_site
from appliance.site.model import Site
from appliance.site.settings import Settings
from appliance.site.tables import InMemory

PROFILE = "site.yaml"
_NOT_SITE_FILES = shutil.ignore_patterns("*.py", "__pycache__", "patients.csv", "clinics.csv")


class Overtaken(Problem):
    def __init__(self) -> None:
        super().__init__("Someone else has changed this meanwhile, so nothing was saved; look at it again.")


def fingerprint(value: object) -> str:
    """Of what a user was shown. A change that comes back with another one is `Overtaken`."""
    return hashlib.sha256(json.dumps(value, default=repr).encode()).hexdigest()[:16]


def content_of(settings: Settings, name: str) -> bytes:
    path = settings.site_folder / name
    try:
        return path.read_bytes() if path.exists() else b""
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}; check its owner and mode.") from None


@contextmanager
def alone(settings: Settings) -> Iterator[None]:
    """Holds off every other writer, in any process, from reading a file until it is replaced."""
    try:
        settings.state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (settings.state_dir / "site.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except OSError as error:
        cause = error.strerror or "a file could not be copied"
        raise Problem(
            f"Nothing was saved in {settings.site_folder}: {cause}; check its owner and space."
        ) from None


def own_folder(settings: Settings) -> Path:
    """The site's folder, to write in while `alone`. The demo that ships with the program is copied first."""
    if settings.site_folder == demo_folder(settings.demo_language):
        with tempfile.TemporaryDirectory(dir=settings.state_dir) as draft:
            copy = Path(draft, "site")
            shutil.copytree(settings.site_folder, copy, ignore=_NOT_SITE_FILES, copy_function=shutil.copyfile)
            copy.rename(settings.state_dir / "site")
    if is_shipped(settings.site_folder):
        raise Problem("The demo's own files stay as they are; make a site with `wardphone init`.")
    return settings.site_folder


def check(settings: Settings, name: str, content: bytes) -> Site:
    """The site as it would be with this file. Raises Problem if that has a fault."""
    folder = settings.site_folder
    if name != PROFILE:
        return load_site(folder, tables={Path(name).stem: InMemory.holding(content, name)})
    with tempfile.TemporaryDirectory() as trial:
        for path in folder.absolute().iterdir():
            if path.name != name:
                Path(trial, path.name).symlink_to(path)
        Path(trial, name).write_bytes(content)
        try:
            return load_site(Path(trial))
        except Problem as problem:
            raise Problem(str(problem).replace(trial, str(folder))) from None


def replace(settings: Settings, name: str, content: bytes) -> None:
    """Call it while `alone`. The file as it was is kept, with .old after its name."""
    check(settings, name, content)
    path = (own_folder(settings) / name).resolve()
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
            shutil.copy2(path, f"{path}.old")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
