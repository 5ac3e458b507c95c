"""What stands for a password: a browser's session, or a program's token. Only digests are stored."""

import secrets
import time
from dataclasses import dataclass
from typing import Any

from appliance.errors import Problem
from appliance.records.database import Database, transaction
from appliance.records.users import ROLES, User, check_role, checked_name, digest, plain_name

TOKEN_ROLES = (*ROLES, "monitor")  # a monitor reads the metrics and nothing else
LONGEST_SESSION = 12 * 3600
SHORTEST_TOKEN = 32
_NOTED_EVERY = 5  # seconds; activity is not worth a write on each request


@dataclass(frozen=True, repr=False)
class Session:
    digest: str
    user: User
    csrf: str
    language: str | None  # that the user chose


def start_session(database: Database, name: str) -> str:
    """Returns the cookie's value."""
    cookie, now = secrets.token_urlsafe(32), time.time()
    with transaction(database):
        database.execute("DELETE FROM sessions WHERE started < ?", (now - LONGEST_SESSION,))
        row = (digest(cookie), name, secrets.token_urlsafe(32), now, now)
        database.execute("INSERT INTO sessions VALUES (?, ?, ?, ?, ?)", row)
        database.execute("UPDATE users SET last_login = ? WHERE name = ?", (now, name))
    return cookie


def find_session(database: Database, cookie: str, idle_seconds: float, active: bool) -> Session | None:
    """`active` says that a person did something, which starts the idle time again."""
    now = time.time()
    row = database.execute(
        "SELECT * FROM sessions JOIN users USING (name) WHERE digest = ? AND active > ? AND started > ?",
        (digest(cookie), now - idle_seconds, now - LONGEST_SESSION),
    ).fetchone()
    if row is None:
        return None
    if active and now - row["active"] > _NOTED_EVERY:
        database.execute("UPDATE sessions SET active = ? WHERE digest = ?", (now, row["digest"]))
    return Session(row["digest"], User(row["name"], row["role"]), row["csrf"], row["language"])


def end_session(database: Database, session: Session) -> None:
    database.execute("DELETE FROM sessions WHERE digest = ?", (session.digest,))


def add_token(
    database: Database, name: str, role: str, days: int | None = None, secret: str | None = None
) -> str:
    """Returns the secret, which cannot be had again. Without one given, it makes one."""
    name, now = checked_name(name), time.time()
    check_role(role, TOKEN_ROLES)
    secret = f"wp_{secrets.token_urlsafe(32)}" if secret is None else secret
    if len(secret) < SHORTEST_TOKEN or not all("!" <= character <= "~" for character in secret):
        raise Problem(f"A token needs {SHORTEST_TOKEN} or more ASCII characters and no spaces; use another.")
    row = (name, role, digest(secret), now, now + days * 86400 if days else None)
    if not database.execute("INSERT OR IGNORE INTO tokens VALUES (?, ?, ?, ?, ?)", row).rowcount:
        raise Problem(f"A token has the name {name} or this secret already; revoke it, or choose another.")
    return secret


def token_user(database: Database, secret: str) -> User | None:
    query = "SELECT name, role FROM tokens WHERE digest = ? AND (expires IS NULL OR expires > ?)"
    row = database.execute(query, (digest(secret), time.time())).fetchone()
    return User(f"token:{row['name']}", row["role"]) if row else None


def list_tokens(database: Database) -> list[dict[str, Any]]:
    return [
        dict(row) for row in database.execute("SELECT name, role, created, expires FROM tokens ORDER BY 1")
    ]


def revoke_token(database: Database, name: str) -> None:
    if not database.execute("DELETE FROM tokens WHERE name = ?", (plain_name(name),)).rowcount:
        raise Problem("There is no token of that name; check it against the list of tokens.")
