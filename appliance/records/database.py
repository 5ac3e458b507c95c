"""Opens the SQLCipher database, with its key kept apart from it, and brings the schema up to date."""

import hmac
import os
import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

from sqlcipher3 import dbapi2

from appliance.errors import Problem
from appliance.site.settings import Settings

Database: TypeAlias = Any  # sqlcipher3 has sqlite3's interface, and no type information
DatabaseError = dbapi2.Error
FILE_NAME = "wardphone.db"
PATIENCE = 10  # seconds to wait for the write lock
MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))


def open_database(settings: Settings) -> Database:
    """A connection in autocommit mode. It may move between threads, but only one may use it at a time."""
    path = settings.state_dir / FILE_NAME
    try:
        settings.state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        key = _key(settings.key_file, may_create=not path.exists())
        path.touch(mode=0o600)
    except OSError as error:
        raise Problem(f"Cannot use {error.filename}: {error.strerror}; check its owner and mode.") from None
    database = _connect(path, key)
    try:
        database.execute("PRAGMA journal_mode = WAL")
    except dbapi2.DatabaseError:
        raise Problem(f"{path} is damaged or {settings.key_file} is not its key; restore both.") from None
    migrate(database, path)
    return database


def open_copy(settings: Settings, path: Path) -> Database:
    """Another file under the same key, as it is."""
    return _connect(path, _key(settings.key_file, may_create=False))


def _connect(path: Path, key: bytes) -> Database:
    database = dbapi2.connect(str(path), isolation_level=None, check_same_thread=False, timeout=PATIENCE)
    database.row_factory = dbapi2.Row
    database.execute("PRAGMA cipher_log_level = NONE")
    database.execute(f"PRAGMA key = \"x'{key.hex()}'\"")
    for pragma in ("foreign_keys = ON", "temp_store = MEMORY", "secure_delete = ON"):
        database.execute(f"PRAGMA {pragma}")
    return database


def empty_wal(database: Database) -> bool:
    """Deleted rows linger in the write-ahead log until this succeeds.

    It gives up at once if the log is in use, since waiting would keep the write lock from calls.
    """
    database.execute("PRAGMA wal_checkpoint(PASSIVE)")  # the slow part, which blocks nobody
    database.execute("PRAGMA busy_timeout = 0")
    try:
        return not database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        database.execute(f"PRAGMA busy_timeout = {1000 * PATIENCE}")


@contextmanager
def transaction(database: Database) -> Iterator[None]:
    """All or nothing, holding the write lock from the start so that what was read stays true."""
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def derived_key(settings: Settings, purpose: str) -> bytes:
    """32 bytes for one use, so that a hospital has one key to keep. Open the database first."""
    return hmac.digest(_key(settings.key_file, may_create=False), purpose.encode(), "sha256")


def _key(path: Path, may_create: bool) -> bytes:
    if not path.exists():
        if not may_create:
            raise Problem(f"The database key {path} is missing; restore it, or set key_file to where it is.")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A link appears whole or not at all, and never replaces a key that another process made first.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            print(secrets.token_hex(32), file=draft, flush=True)
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    try:
        text = path.read_bytes().strip()
    except OSError as error:
        raise Problem(f"Cannot use {path}: {error.strerror}; check its owner and mode.") from None
    if not re.fullmatch(rb"[0-9a-fA-F]{64}", text):
        raise Problem(f"{path} is not a database key, which is 64 hex digits; restore it from your backup.")
    return bytes.fromhex(text.decode())


def migrate(database: Database, path: Path) -> None:
    with transaction(database):
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise Problem(f"{path} was written by a newer Wardphone; upgrade this one.")
        for number, migration in enumerate(MIGRATIONS[version:], version + 1):
            # executescript would commit first, so the statements run one by one.
            for statement in migration.read_text().split(";\n"):
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {number}")
