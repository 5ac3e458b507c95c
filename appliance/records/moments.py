"""The database keeps UTC; the dialogue and staff use the hospital's wall clock."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo


def stored(local: datetime, zone: ZoneInfo) -> str:
    return local.replace(tzinfo=zone).astimezone(UTC).isoformat(timespec="seconds")


def local(moment: str, zone: ZoneInfo) -> datetime:
    """Keeps `fold`, so the second of two equal wall times goes back to the right moment."""
    return datetime.fromisoformat(moment).astimezone(zone).replace(tzinfo=None)
