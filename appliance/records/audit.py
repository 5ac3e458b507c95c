"""Who read or changed what. Each entry is sealed with a key over the seal before it.

The newest seal is also kept in a file beside the database, so that cutting entries off the end shows.
A seal covers a salted digest of the subject, so that a subject can be erased and the chain still holds.
"""

import hmac
import json
import os
import secrets
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from appliance.records.database import Database, derived_key, transaction
from appliance.records.users import digest
from appliance.site.settings import Settings

HEAD_FILE = "audit.head"
LOGIN_FAILED = "login.failed"
HEAD_LOST = "audit.head_lost"
LONGEST_SUBJECT = 2000
SHOWN = ("id", "at", "who", "source", "action", "subject", "seal")
_SEALED = ("id", "at", "who", "source", "action", "subject_digest", "blanked")

Head = tuple[int, str]  # the newest entry's number and seal


@dataclass(frozen=True)
class Actor:
    who: str
    source: str  # an address, or the command line


APPLIANCE = Actor("(wardphone)", "")


@dataclass(frozen=True, repr=False)
class Search:
    who: str = ""
    action: str = ""
    subject: str = ""  # any part of it
    since: str = ""  # as stored
    until: str = ""
    before: int = 0  # an entry's number, for the next page


@dataclass(frozen=True)
class Verdict:
    entries: int
    seal: str
    faults: list[str]


class AuditLog:
    def __init__(self, settings: Settings) -> None:
        self._key = derived_key(settings, "audit")
        self._head_file = settings.state_dir / HEAD_FILE

    def record(
        self, database: Database, actor: Actor, action: str, subject: str = "", blank: Sequence[int] = ()
    ) -> None:
        """`blank` lists earlier entries whose subjects are to be erased. This one vouches for that."""
        with transaction(database):
            head, noted = _newest(database), self._noted_head()
            if noted is None and head[0]:
                head = self._append(database, head, APPLIANCE, HEAD_LOST)
            elif noted and noted[0] >= head[0]:
                head = noted  # so that entries cut off the end leave a gap for good
            query = "UPDATE audit SET subject = NULL, salt = NULL WHERE id = ?"
            database.executemany(query, [(number,) for number in blank])
            if noted is None:
                self._note_head((0, ""))  # or another writer could take the first entry for a lost head
            head = self._append(database, head, actor, action, subject, blank)
        self._note_head(head)

    def alias(self, subject: str) -> str:
        """Stands for someone who has been erased. With their id and the key, the entry can still be found."""
        return f"#{self._seal('alias', subject)[:16]}"

    def search(self, database: Database, search: Search, limit: int = -1) -> list[dict[str, Any]]:
        """Newest first."""
        asked = {
            "who = :who": search.who,
            "action = :action": search.action,
            "(instr(lower(subject), lower(:subject)) OR instr(subject, :alias))": search.subject,
            "at >= :since": search.since,
            "at < :until": search.until,
            "id < :before": search.before,
        }
        where = " AND ".join(condition for condition, value in asked.items() if value) or "true"
        query = f"SELECT {', '.join(SHOWN)} FROM audit WHERE {where} ORDER BY id DESC LIMIT :limit"
        values = vars(search) | {"alias": self.alias(search.subject), "limit": limit}
        return [dict(row) for row in database.execute(query, values)]

    def start_from(self, database: Database) -> None:
        """After a restore, the restored log is the whole log."""
        self._note_head(_newest(database))

    def verify(self, database: Database, known_seal: str = "") -> Verdict:
        """`known_seal` is one written down earlier, which shows even a rewrite by someone with the key."""
        noted = self._noted_head()
        faults, blanked, vouched = [], set(), set()
        number, seal, seen = 0, "", not known_seal
        for row in database.execute("SELECT * FROM audit ORDER BY id"):
            if row["id"] != number + 1:
                faults.append(f"Entries {number + 1} to {row['id'] - 1} are missing.")
            elif row["seal"] != self._seal(seal, *(row[name] for name in _SEALED)) or not _subject_holds(row):
                faults.append(f"Entry {row['id']} has been altered.")
            elif row["action"] == HEAD_LOST:
                faults.append(
                    f"{HEAD_FILE} was lost before entry {row['id']}, so entries may be missing there."
                )
            else:
                vouched.update(json.loads(row["blanked"]))
            if row["subject"] is None:
                blanked.add(row["id"])
            number, seal = row["id"], row["seal"]
            seen = seen or seal == known_seal
        faults += [f"Entry {each} has lost its subject." for each in sorted(blanked - vouched)]
        if noted is None and number:
            faults.append(f"{HEAD_FILE} is missing or altered, so the newest entries may be missing.")
        elif noted and noted[0] > number:
            faults.append(f"Entries {number + 1} to {noted[0]} are missing.")
        if not seen:
            faults.append("No entry has the seal that you gave, so the log has been cut or rewritten.")
        return Verdict(number, seal, faults)

    def _append(
        self,
        database: Database,
        head: Head,
        actor: Actor,
        action: str,
        subject: str = "",
        blank: Sequence[int] = (),
    ) -> Head:
        subject = "".join(c if c.isprintable() else " " for c in subject[:LONGEST_SUBJECT])
        number, salt = head[0] + 1, secrets.token_hex(16)
        at = datetime.now(UTC).isoformat(timespec="seconds")
        sealed = (
            number,
            at,
            actor.who,
            actor.source,
            action,
            digest(salt + subject),
            json.dumps(list(blank)),
        )
        seal = self._seal(head[1], *sealed)
        query = f"INSERT INTO audit ({', '.join(_SEALED)}, subject, salt, seal) VALUES (?{', ?' * 9})"
        database.execute(query, (*sealed, subject, salt, seal))
        return number, seal

    def _seal(self, *parts: object) -> str:
        return hmac.digest(self._key, json.dumps(parts, default=repr).encode(), "sha256").hex()

    def _noted_head(self) -> Head | None:
        try:
            number, seal, proof = json.loads(self._head_file.read_bytes())
        except (FileNotFoundError, ValueError, TypeError):
            return None
        return (number, seal) if proof == self._seal(HEAD_FILE, number, seal) else None

    def _note_head(self, head: Head) -> None:
        """After the commit, so the file may lag behind the log but is never ahead of it."""
        with tempfile.NamedTemporaryFile("w", dir=self._head_file.parent, delete=False) as draft:
            json.dump([*head, self._seal(HEAD_FILE, *head)], draft)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(self._head_file)


def latest(database: Database, action: str) -> str | None:
    row = database.execute("SELECT at FROM audit WHERE action = ? ORDER BY id DESC", (action,)).fetchone()
    return str(row["at"]) if row else None


def count_since(database: Database, action: str, since: datetime, source: str = "") -> int:
    query = "SELECT count(*) FROM audit INDEXED BY audit_by_time WHERE at >= ? AND action = ? "
    query += "AND ? IN ('', source)"
    return int(database.execute(query, (since.isoformat(timespec="seconds"), action, source)).fetchone()[0])


def distinct(database: Database, column: Literal["who", "action"]) -> list[str]:
    """It leaps through the index, where DISTINCT would read all of it."""
    query = f"SELECT min({column}) FROM audit WHERE {column} > ?"
    found = [""]
    while following := database.execute(query, found[-1:]).fetchone()[0]:
        found.append(following)
    return found[1:]


def _newest(database: Database) -> Head:
    row = database.execute("SELECT id, seal FROM audit ORDER BY id DESC LIMIT 1").fetchone()
    return (row["id"], row["seal"]) if row else (0, "")


def _subject_holds(row: Any) -> bool:
    return row["subject"] is None or row["subject_digest"] == digest(f"{row['salt']}{row['subject']}")
