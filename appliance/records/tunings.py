"""Every version of the panel's tuning. Core reads the latest as each call starts."""

from dataclasses import dataclass
from datetime import UTC, datetime

from appliance.errors import Problem
from appliance.records.database import Database, transaction
from appliance.site.tuning import Tuning

LONGEST_NOTE = 200


class StaleTuning(Problem):
    """Someone else saved first."""


@dataclass(frozen=True)
class Version:
    version: int
    saved: datetime
    author: str
    note: str
    tuning: Tuning


def current_tuning(database: Database) -> tuple[int, Tuning]:
    """Version 0 changes nothing."""
    latest = tuning_history(database, 1)
    return (latest[0].version, latest[0].tuning) if latest else (0, Tuning())


def tuning_at(database: Database, version: int) -> Tuning | None:
    row = database.execute("SELECT tuning FROM tunings WHERE version = ?", (version,)).fetchone()
    return Tuning.model_validate_json(row["tuning"]) if row else None if version else Tuning()


def tuning_history(database: Database, limit: int = 50) -> list[Version]:
    """Newest first."""
    rows = database.execute("SELECT * FROM tunings ORDER BY version DESC LIMIT ?", (limit,))
    return [
        Version(version, datetime.fromisoformat(saved), author, note, Tuning.model_validate_json(tuning))
        for version, saved, author, note, tuning in rows
    ]


def save_tuning(database: Database, tuning: Tuning, based_on_version: int, author: str, note: str) -> int:
    """Returns the new version. Raises `StaleTuning` unless `based_on_version` is still the latest."""
    with transaction(database):
        row = database.execute("SELECT version, author FROM tunings ORDER BY version DESC LIMIT 1").fetchone()
        latest, other = row or (0, "nobody")
        if latest != based_on_version:
            raise StaleTuning(
                f"Nothing was saved: this change is based on version {based_on_version}, but the latest is "
                f"version {latest}, saved by {other}; look at that one, then make the change again."
            )
        saved = datetime.now(UTC).isoformat(timespec="seconds")
        database.execute(
            "INSERT INTO tunings VALUES (?, ?, ?, ?, ?)",
            (latest + 1, saved, author, note, tuning.model_dump_json(exclude_unset=True)),
        )
    return based_on_version + 1
