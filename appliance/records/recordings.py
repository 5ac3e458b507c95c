"""A call's audio, where recording is on: 16-bit pairs at 8 kHz, the caller first."""

from datetime import datetime

from appliance.records.calls import moment_of
from appliance.records.database import Database

_OF_CALL = "FROM recordings JOIN calls USING (moment) WHERE id = ?"


def is_recorded(database: Database, call: str) -> bool:
    return bool(database.execute(f"SELECT 1 {_OF_CALL}", (call,)).fetchone())


def recording(database: Database, call: str) -> bytes | None:
    row = database.execute(f"SELECT pcm {_OF_CALL}", (call,)).fetchone()
    return bytes(row["pcm"]) if row else None


def purge_recordings(database: Database, before: datetime, limit: int) -> int:
    """For audio that is kept less long than transcripts. Purging a transcript takes its audio too."""
    query = "DELETE FROM recordings WHERE moment < ? ORDER BY moment LIMIT ?"
    return int(database.execute(query, (moment_of(before), limit)).rowcount)
