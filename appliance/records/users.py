"""The people who may log in. Hashing is slow, so it is apart from the jobs that hold the database."""

import hashlib
import re
import secrets
import time
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Any

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from appliance.errors import Problem
from appliance.records.database import Database, transaction
from appliance.site.sections.admin import Admin

ROLES = ("admin", "operator", "auditor")
SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 256
_hasher = PasswordHasher(parallelism=1)  # Argon2id, on one core so that calls keep the others


@dataclass(frozen=True)
class User:
    name: str
    role: str


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def plain_name(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().casefold()


def checked_name(typed: str) -> str:
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name := plain_name(typed)):
        raise Problem("That name cannot be used; give up to 64 letters, digits and . _ - @, with no spaces.")
    return name


def check_role(role: str, known: tuple[str, ...] = ROLES) -> None:
    if role not in known:
        raise Problem(f"There is no such role; choose one of {', '.join(known)}.")


def hash_password(name: str, password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise Problem(
            f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters; "
            "a few unrelated words make a good one."
        )
    rest = password.casefold()
    for known in (plain_name(name), "wardphone", "password"):
        rest = rest.replace(known, "")
    if len(set(rest)) < 5 or rest in "01234567890123456789 abcdefghijklmnopqrstuvwxyz qwertyuiopasdfghjkl":
        raise Problem("That password is too easy to guess; a few unrelated words make a good one.")
    return _hasher.hash(_typed(password))


def password_matches(hashed: str | None, password: str) -> bool:
    """Takes as long for a user who does not exist."""
    try:
        return _hasher.verify(hashed or _nobodys_hash(), _typed(password))
    except VerificationError:
        return False


def _typed(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="replace")  # keyboards differ


@cache
def _nobodys_hash() -> str:
    return _hasher.hash(secrets.token_bytes())


def find_user(database: Database, name: str) -> Any:
    return database.execute("SELECT * FROM users WHERE name = ?", (plain_name(name),)).fetchone()


def has_users(database: Database) -> bool:
    return bool(database.execute("SELECT 1 FROM users").fetchone())


def list_users(database: Database, rules: Admin) -> list[dict[str, Any]]:
    rows = database.execute("SELECT name, role, last_login FROM users ORDER BY name").fetchall()
    return [{**row, "locked": _tries(database, row["name"], rules) >= rules.lockout_tries} for row in rows]


def add_user(database: Database, name: str, role: str, hashed: str) -> None:
    name = checked_name(name)
    check_role(role)
    with transaction(database):
        if find_user(database, name):
            raise Problem(f"There is already a user named {name}; choose another name.")
        if role != "admin" and not has_users(database):
            raise Problem("The first user must be an admin; add one first.")
        database.execute("INSERT INTO users (name, role, password) VALUES (?, ?, ?)", (name, role, hashed))
        _forget_tries(database, name)


def set_password(database: Database, name: str, hashed: str) -> None:
    """Logs the user out everywhere, and lifts a lock-out."""
    with transaction(database):
        name = _existing(database, name)
        database.execute("UPDATE users SET password = ? WHERE name = ?", (hashed, name))
        database.execute("DELETE FROM sessions WHERE name = ?", (name,))
        _forget_tries(database, name)


def set_role(database: Database, name: str, role: str) -> None:
    check_role(role)
    with transaction(database):
        database.execute("UPDATE users SET role = ? WHERE name = ?", (role, _existing(database, name)))
        _keep_an_admin(database)


def set_language(database: Database, name: str, language: str | None) -> None:
    database.execute("UPDATE users SET language = ? WHERE name = ?", (language, name))


def remove_user(database: Database, name: str) -> None:
    with transaction(database):
        database.execute("DELETE FROM users WHERE name = ?", (_existing(database, name),))
        _keep_an_admin(database)


def unlock(database: Database, name: str) -> None:
    _forget_tries(database, _existing(database, name))


def count_try(database: Database, name: str, rules: Admin) -> bool:
    """False while locked out. A try counts before it is judged, so guesses sent at once gain nothing."""
    with transaction(database):
        now = time.time()
        database.execute("DELETE FROM login_tries WHERE latest < ?", (now - 60 * rules.lockout_minutes,))
        tries = _tries(database, name, rules)
        if tries < rules.lockout_tries:
            row = (digest(plain_name(name)), tries + 1, now)
            database.execute("INSERT OR REPLACE INTO login_tries VALUES (?, ?, ?)", row)
        return tries < rules.lockout_tries


def _tries(database: Database, name: str, rules: Admin) -> int:
    row = database.execute(
        "SELECT tries FROM login_tries WHERE name_digest = ? AND latest >= ?",
        (digest(plain_name(name)), time.time() - 60 * rules.lockout_minutes),
    ).fetchone()
    return int(row["tries"]) if row else 0


def _forget_tries(database: Database, name: str) -> None:
    database.execute("DELETE FROM login_tries WHERE name_digest = ?", (digest(name),))


def _existing(database: Database, name: str) -> str:
    if not (row := find_user(database, name)):
        raise Problem("There is no user of that name; check it against the list of users.")
    return str(row["name"])


def _keep_an_admin(database: Database) -> None:
    if not database.execute("SELECT 1 FROM users WHERE role = 'admin'").fetchone():
        raise Problem("That would leave no admin; make another user an admin first.")
