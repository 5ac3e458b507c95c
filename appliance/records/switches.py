"""The two switches. They are in the database, so that they act on the next call without a restart."""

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


def is_switched_off(database: Database) -> bool:
    """Whether calls are refused, so that the PBX sends them to staff."""
    return bool(database.execute("SELECT 1 FROM switched_off").fetchone())


def switch_off(database: Database, off: bool) -> None:
    database.execute("INSERT OR IGNORE INTO switched_off VALUES (1)" if off else "DELETE FROM switched_off")
