"""Finished calls. A summary is kept apart from the events, frames, words and audio, and outlives them."""

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from appliance import events as e
from appliance.records.database import Database, transaction
from appliance.review import figures
from appliance.review.figures import Spread
from appliance.review.flags import Flag, flags_of
from appliance.review.story import Story
from appliance.review.stream import as_data, from_data

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SHORTEST_PREFIX = 4  # bytes: four letters, or two Korean syllables
_SUMMARY = "id, started, dialled, calls.caller, seconds, outcome, flags"
_OF_CALL = "moment = (SELECT moment FROM calls WHERE id = ?)"


@dataclass(frozen=True, repr=False)
class FinishedCall:
    id: str
    started: datetime
    dialled: str
    caller: str
    events: Sequence[e.Event]
    frames: bytes | bytearray = b""  # as `Trace` keeps them
    audio: bytes | bytearray = b""


@dataclass(frozen=True, repr=False)
class Search:
    number: str = ""  # any part of the caller's, or the whole of the one dialled
    words: str = ""  # all of them, from either side; a longer one may be the start of a word
    since: datetime | None = None
    until: datetime | None = None
    outcome: str = ""
    flags: Flag = Flag(0)  # any of them  # noqa: RUF009
    before: str = ""  # a call's id, for the next page


@dataclass(frozen=True)
class Summary:
    calls: int
    outcomes: dict[str, int]
    flags: dict[str, int]
    gap: Spread | None
    stop: Spread | None


def moment_of(time: datetime) -> int:
    return (time.astimezone(UTC) - EPOCH) // timedelta(microseconds=1)


def save_call(database: Database, call: FinishedCall) -> None:
    events, story = call.events, Story(call.events, call.frames)
    seconds = round(story.end, 2)
    row = (call.id, call.started.isoformat(), call.dialled, call.caller, seconds, figures.outcome(story))
    reviewed = int(flags_of(story)), _packed(figures.gaps(story)), _packed(figures.stops(story))
    details = zlib.compress(json.dumps(as_data(events)).encode()), zlib.compress(call.frames)
    said = "\n".join(event.text for event in events if isinstance(event, e.Commit))
    heard = "\n".join(event.heard for event in events if isinstance(event, e.Said))
    with transaction(database):
        moment = moment_of(call.started)
        while database.execute("SELECT 1 FROM calls WHERE moment = ?", (moment,)).fetchone():
            moment += 1
        database.execute("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (moment, *row, *reviewed))
        database.execute("INSERT INTO call_details VALUES (?, ?, ?)", (moment, *details))
        database.execute(
            "INSERT INTO call_words (rowid, caller, agent) VALUES (?, ?, ?)", (moment, said, heard)
        )
        for patient in {event.patient for event in events if isinstance(event, e.Identified)}:
            database.execute("INSERT INTO call_patients VALUES (?, ?)", (moment, patient))
        if call.audio:
            database.execute("INSERT INTO recordings VALUES (?, ?)", (moment, call.audio))


def recent_calls(database: Database, limit: int = 100) -> list[dict[str, Any]]:
    return search_calls(database, Search(), limit)


def search_calls(database: Database, search: Search, limit: int = 100) -> list[dict[str, Any]]:
    """Summaries, newest first."""
    source, key = "calls INDEXED BY calls_to_filter", "moment"
    words = " ".join(map(_term, set(re.findall(r"[^\W_]+", search.words))))
    if search.words.strip() and not words:  # only punctuation
        return []
    if words:
        source, key = f"call_words CROSS JOIN {source} ON moment = call_words.rowid", "call_words.rowid"
    number = re.sub(r"[\s().+-]", "", search.number)
    asked = {
        "call_words MATCH :words": words,
        "(instr(calls.caller, :number) OR dialled = :number)": number,
        f"{key} >= :since": search.since,
        f"{key} < :until": search.until,
        "outcome = :outcome": search.outcome,
        "flags & :flags": search.flags,
        f"{key} < (SELECT moment FROM calls WHERE id = :before)": search.before,
    }
    where = " AND ".join(condition for condition, value in asked.items() if value) or "true"
    values: dict[str, Any] = vars(search) | {
        "words": words,
        "number": number,
        "flags": int(search.flags),
        "limit": limit,
    }
    values |= {name: moment_of(values[name]) for name in ("since", "until") if values[name]}
    found = f"SELECT moment FROM {source} WHERE {where} ORDER BY {key} DESC LIMIT :limit"
    query = f"SELECT {_SUMMARY} FROM calls WHERE moment IN ({found}) ORDER BY moment DESC"
    return [_summary(row) for row in database.execute(query, values)]


def first_words(database: Database, calls: Iterable[str]) -> dict[str, str]:
    """Each caller's first turn, by the call's id."""
    query = (
        "SELECT id, call_words.caller FROM calls CROSS JOIN call_words ON call_words.rowid = moment "
        "WHERE id IN (SELECT value FROM json_each(?))"
    )
    rows = database.execute(query, (json.dumps(list(calls)),))
    return {id: (said or "").strip().partition("\n")[0] for id, said in rows}


def call_summary(database: Database, call: str) -> dict[str, Any] | None:
    row = database.execute(f"SELECT {_SUMMARY} FROM calls WHERE id = ?", (call,)).fetchone()
    return _summary(row) if row else None


def call_events(database: Database, call: str) -> list[dict[str, Any]] | None:
    """None for an unknown call, and for one whose transcript has been purged."""
    row = database.execute(f"SELECT events FROM call_details WHERE {_OF_CALL}", (call,)).fetchone()
    if row is None:
        return None
    stream: list[dict[str, Any]] = json.loads(row[0] if isinstance(row[0], str) else zlib.decompress(row[0]))
    return stream


def load_call(database: Database, call: str) -> FinishedCall | None:
    """Without its audio."""
    found, stream = call_summary(database, call), call_events(database, call)
    row = database.execute(f"SELECT frames FROM call_details WHERE {_OF_CALL}", (call,)).fetchone()
    if not (found and row and stream is not None):
        return None
    started, frames = datetime.fromisoformat(found["started"]), row[0] and zlib.decompress(row[0])
    return FinishedCall(call, started, found["dialled"], found["caller"], from_data(stream), frames)


def summary(database: Database, since: datetime | None = None) -> Summary:
    first = (moment_of(since) if since else 0,)
    rows = database.execute(
        "SELECT outcome, count(*), group_concat(hex(gaps), ''), group_concat(hex(stops), '') "
        "FROM calls INDEXED BY calls_to_sum WHERE moment >= ? GROUP BY outcome",
        first,
    ).fetchall()
    outcomes = Counter({row[0]: row[1] for row in rows})
    gap, stop = (figures.spread(_unpacked("".join(row[column] for row in rows))) for column in (2, 3))
    return Summary(outcomes.total(), dict(outcomes.most_common()), flag_counts(database, since), gap, stop)


def flag_counts(database: Database, since: datetime | None = None) -> dict[str, int]:
    rows = database.execute(
        "SELECT flags, count(*) FROM calls INDEXED BY calls_flagged "
        "WHERE flags > 0 AND moment >= ? GROUP BY flags",
        (moment_of(since) if since else 0,),
    ).fetchall()
    return {str(flag.name): sum(count for flags, count in rows if flags & flag) for flag in Flag}


def calls_of_patient(database: Database, patient: str) -> list[str]:
    """The ids of the calls in which this patient was verified, oldest first."""
    query = "SELECT id FROM call_patients JOIN calls USING (moment) WHERE patient = ? ORDER BY moment"
    return [row["id"] for row in database.execute(query, (patient,))]


def purge_transcripts(database: Database, before: datetime, limit: int) -> int:
    """Leaves the oldest `limit` calls with only their time, outcome and figures. Returns how many."""
    with transaction(database):
        query = "DELETE FROM call_details WHERE moment < ? RETURNING moment ORDER BY moment LIMIT ?"
        purged = [tuple(row) for row in database.execute(query, (moment_of(before), limit))]
        database.executemany("UPDATE calls SET caller = '' WHERE moment = ?", purged)
    return len(purged)


def erase_calls(database: Database, calls: Iterable[str]) -> int:
    """One statement, so it may be part of a larger transaction. Returns how many there were."""
    query = "DELETE FROM calls WHERE id IN (SELECT value FROM json_each(?))"
    return int(database.execute(query, (json.dumps(list(calls)),)).rowcount)


def _term(word: str) -> str:
    """So many words start with "a" or "the" that gathering them all would be slow, and no help."""
    return f'"{word}"' + "*" * (len(word.encode()) >= SHORTEST_PREFIX)


def _summary(row: Any) -> dict[str, Any]:
    return dict(row) | {"flags": Flag(row["flags"]).names}


def _packed(seconds: Sequence[float]) -> bytes:
    return bytes(np.clip(np.round(np.array(seconds) * 1000), 0, 65535).astype("<u2").tobytes())


def _unpacked(hexadecimal: str) -> Any:
    return np.frombuffer(bytes.fromhex(hexadecimal), "<u2") / 1000
