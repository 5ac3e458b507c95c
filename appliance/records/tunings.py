"""Every version of the panel's tuning. Core reads the latest as each call starts."""

from appliance.records.database import Database
from appliance.site.tuning import Tuning


def current_tuning(database: Database) -> tuple[int, Tuning]:
    """Version 0 changes nothing."""
    row = database.execute("SELECT version, tuning FROM tunings ORDER BY version DESC LIMIT 1").fetchone()
    return (row["version"], Tuning.model_validate_json(row["tuning"])) if row else (0, Tuning())
