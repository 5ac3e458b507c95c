"""The closure switch. It is in the database, so that it acts on the next call without a restart."""

from appliance.records.database import Database


def closure_notice(database: Database) -> str | None:
    """None while the switch is off; empty for the stock notice."""
    row = database.execute("SELECT notice FROM closure").fetchone()
    return str(row["notice"]) if row else None


def set_closure(database: Database, notice: str | None) -> None:
    if notice is None:
        database.execute("DELETE FROM closure")
    else:
        database.execute("INSERT OR REPLACE INTO closure VALUES (1, ?)", (notice,))
