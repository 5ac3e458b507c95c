"""A backup is a copy of the database under the same key, with the site's files in one more table."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from appliance.demo import is_shipped
from appliance.errors import Problem
from appliance.records.audit import HEAD_FILE, Actor, AuditLog
from appliance.records.database import FILE_NAME, Database, DatabaseError, migrate, open_copy, open_database
from appliance.site.settings import DEMO_SITE, Settings

BACKED_UP = "backup.made"


def back_up(settings: Settings, target: Path, actor: Actor) -> Path:
    """Safe while serving. A folder gets a file named by the time, and no file is ever replaced."""
    if target.is_dir():
        target /= f"wardphone-{datetime.now():%Y%m%d-%H%M%S}.backup"
    if target.exists():
        raise Problem(f"{target} exists already; name another file, or a folder.")
    if not (settings.state_dir / FILE_NAME).exists():
        raise Problem(f"{settings.state_dir} has no database; name the state folder with --state-dir.")
    with closing(open_database(settings)) as database, _explained("No backup was made"):
        with _draft(target.parent) as draft:
            with closing(open_copy(settings, draft)) as copy:
                database.backup(copy)  # one snapshot, which holds no writer up
                copy.execute("PRAGMA journal_mode = DELETE")
                copy.execute("DELETE FROM sessions")
                copy.execute("DELETE FROM health")
                copy.execute("CREATE TABLE site_files (path TEXT PRIMARY KEY, content BLOB NOT NULL)")
                folder = settings.site_folder
                files = [(str(name), (folder / name).read_bytes()) for name in _site_files(folder)]
                copy.executemany("INSERT INTO site_files VALUES (?, ?)", files)
                _check(copy, settings, target)
            draft.replace(target)
        AuditLog(settings).record(database, actor, BACKED_UP, target.name)
    return target


def restore(settings: Settings, source: Path, actor: Actor, replace: bool = False) -> Path | None:
    """Nothing changes until the backup has proved whole. Returns the folder with what it replaced."""
    state = settings.state_dir
    folder = state / "site" if settings.site == DEMO_SITE else settings.site
    if not source.is_file():
        raise Problem(f"{source} is not a file; name one made by `wardphone backup`.")
    with _explained("The restore failed"), _not_serving(state), _draft(state) as draft:
        shutil.copyfile(source, draft)
        with closing(open_copy(settings, draft)) as copy:
            _check(copy, settings, source)
            files = {Path(name): content for name, content in copy.execute("SELECT * FROM site_files")}
            if any(name.is_absolute() or ".." in name.parts for name in files):
                raise Problem(f"{source} names a file outside the site's folder; use another backup.")
            copy.execute("DROP TABLE site_files")
            migrate(copy, source)
        present = {path: Path(path.name) for path in (*state.glob(f"{FILE_NAME}*"), *state.glob(HEAD_FILE))}
        present = {path: name for path, name in present.items() if not path.samefile(source)}
        if files:
            present |= {folder / name: "site" / name for name in _site_files(folder)}
            folder.mkdir(parents=True, exist_ok=True)
            if not os.access(folder, os.W_OK):
                raise Problem(f"Cannot write to the site's folder {folder}; check its owner and mode.")
        if present and not replace:
            raise Problem(f"{state} has records or a site already; add --replace to set them aside.")
        aside = _set_aside(present, state) if present else None
        draft.replace(state / FILE_NAME)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        with closing(open_database(settings)) as database:
            log = AuditLog(settings)
            log.start_from(database)
            log.record(database, actor, "backup.restored", source.name)
    return aside


def _site_files(folder: Path) -> list[Path]:
    """Named by kind, so that a key or a password that is kept in the same folder stays out."""
    if is_shipped(folder):
        return []
    found = [path for kind in ("*.yaml", "*.csv", "flows/*.yaml", "sounds/*") for path in folder.glob(kind)]
    return sorted(path.relative_to(folder) for path in found if path.is_file() and path.name[0] != ".")


def _check(copy: Database, settings: Settings, path: Path) -> None:
    try:
        is_backup = copy.execute("SELECT 1 FROM sqlite_schema WHERE name = 'site_files'").fetchone()
        damaged = copy.execute("PRAGMA cipher_integrity_check").fetchone()
    except DatabaseError:
        raise Problem(
            f"{path} is damaged, or {settings.key_file} is not its key; use the key that it was made with."
        ) from None
    if not is_backup:
        raise Problem(f"{path} is not a backup; name a file made by `wardphone backup`.")
    if damaged:
        raise Problem(f"{path} is damaged; copy it again, or use another backup.")


def _set_aside(files: dict[Path, Path], state: Path) -> Path:
    aside = Path(tempfile.mkdtemp(prefix=f"replaced-{datetime.now():%Y%m%d}-", dir=state))
    for path, name in files.items():
        (aside / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, aside / name)
    return aside


@contextmanager
def _draft(folder: Path) -> Iterator[Path]:
    """A private file beside its final place, so that it appears whole or not at all."""
    if not folder.is_dir():
        raise Problem(f"The folder {folder} does not exist; make it first.")
    with tempfile.TemporaryDirectory(prefix=".wardphone-", dir=folder) as drafts:
        (draft := Path(drafts) / FILE_NAME).touch(mode=0o600)
        yield draft


@contextmanager
def _not_serving(state: Path) -> Iterator[None]:
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (state / "serve.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Problem(f"{state} is in use by `wardphone serve`; stop it before you restore.") from None
        yield


@contextmanager
def _explained(failure: str) -> Iterator[None]:
    try:
        yield
    except (OSError, DatabaseError) as error:
        raise Problem(f"{failure}: {error}; check the free space, and the folder's owner.") from None
