"""Whether calls can be taken. Core writes it and admin reads it: they meet nowhere else."""

import time

from appliance.records.database import Database

REFRESH = 2.0  # seconds
STALE = 3 * REFRESH


def report_health(database: Database, problem: str | None) -> None:
    database.execute("INSERT OR REPLACE INTO health VALUES (1, ?, ?)", (time.time(), problem))


def health_problem(database: Database) -> str | None:
    row = database.execute("SELECT checked, problem FROM health").fetchone()
    problem: str | None = (
        row["problem"] if row and time.time() - row["checked"] < STALE else "Core is not running."
    )
    return problem
