"""The directory and the approved answers, from their tables."""

import re
from collections.abc import Collection, Mapping

from appliance.site.faults import MOST_SHOWN, suggest
from appliance.site.hours import ALWAYS
from appliance.site.model import Answer, Entry
from appliance.site.tables import Columns, Row, Table

DIRECTORY = Columns(
    {"name": ("full name",), "number": ("extension", "ext", "phone", "phone number", "telephone")},
    {
        "id": (),
        "aliases": ("alias", "also known as", "other names"),
        "kind": ("type",),
        "department": ("dept",),
        "hours": (),
        "transfer": (),
        "overflow": (),
        "fhir": (),
    },
    "directory",
)
ANSWERS = Columns(
    {"topic": ("id", "subject"), "answer": ("text", "reply")},
    {"asked_as": ("keywords", "aliases", "question"), "department": ("dept",)},
    "answers",
)
_PERSON = {"department": False, "person": True, "doctor": True}
_NUMBER = re.compile(r"(?:ext\.? ?|x)?(\+?[0-9*#]+)(?:[.,]00?)?", re.IGNORECASE)
_REFERENCE = re.compile(r"[A-Z][A-Za-z]+/[A-Za-z0-9.-]{1,64}")


def slug(name: str) -> str:
    return re.sub(r"\W+", "_", name.casefold()).strip("_")


def ids_by_name(directory: Mapping[str, Entry]) -> dict[str, str]:
    """Tables may refer to an entry by its id, or by a name that only it has."""
    names: dict[str, set[str]] = {}
    for entry in directory.values():
        for name in (entry.name, *entry.aliases):
            names.setdefault(slug(name), set()).add(entry.id)
    return {name: ids.pop() for name, ids in names.items() if len(ids) == 1} | {id: id for id in directory}


def refer(table: Table, row: Row, column: str, ids: Mapping[str, str]) -> str:
    return _named(table, row, column, row[column], ids)


def _named(table: Table, row: Row, column: str, written: str, ids: Mapping[str, str]) -> str:
    name = slug(written)
    if name and name not in ids:
        shown = len(table.faults) < MOST_SHOWN  # a search for each of a long file's rows would take minutes
        cure = suggest(name, ids if shown else (), "use an id from the directory")
        table.fault(row, f"{column} {written!r} names no single directory entry; {cure}")
    return ids.get(name, "")


def read_directory(table: Table, hours: Collection[str]) -> dict[str, Entry]:
    rows: dict[str, Row] = {}
    for row in table.rows:
        id = slug(row["id"] or row["name"])
        if not id:
            table.fault(row, "this row's id has no letters or digits; give it some")
        elif rows.setdefault(id, row) is not row:
            table.fault(row, f"{id} is on line {rows[id].line} too; remove one, or give each its own id")
    departments = {id: Entry(id, row["name"], "") for id, row in rows.items() if not _is_person(row)}
    ids = ids_by_name(departments)
    known_hours = {name.casefold(): name for name in (ALWAYS, *hours)} | {"": ""}
    all_ids = ids_by_name({id: Entry(id, row["name"], "") for id, row in rows.items()})
    directory = {}
    for id, row in rows.items():
        number = _NUMBER.fullmatch(re.sub(r"[ ()-]|\.(?=\d{3})", "", row["number"]))
        if not number:
            table.fault(row, f"{row['number']!r} cannot be dialled; write one number, in digits")
        if row["kind"] and row["kind"].casefold() not in _PERSON:
            table.fault(row, f"kind {row['kind']!r} is unknown; write department or person")
        if row["hours"].casefold() not in known_hours:
            cure = suggest(row["hours"], (ALWAYS, *hours))
            table.fault(row, f"site.yaml has no hours named {row['hours']!r}; {cure}")
        if row["transfer"].casefold() not in ("", "warm", "blind"):
            table.fault(row, f"transfer {row['transfer']!r} is unknown; write warm or blind")
        overflow = tuple(_named(table, row, "overflow", name, all_ids) for name in _split(row["overflow"]))
        if row["fhir"] and not _REFERENCE.fullmatch(row["fhir"]):
            table.fault(row, f"fhir {row['fhir']!r} is not a reference; write one such as Practitioner/12")
        directory[id] = Entry(
            id,
            row["name"],
            number[1] if number else "",
            _split(row["aliases"]),
            _is_person(row),
            refer(table, row, "department", ids),
            known_hours.get(row["hours"].casefold(), ""),
            row["transfer"].casefold() == "blind",
            overflow,
            row["fhir"],
        )
    return directory


def read_answers(table: Table, directory: Mapping[str, Entry]) -> dict[tuple[str, str], Answer]:
    ids = ids_by_name(directory)
    answers = {}
    for row in table.rows:
        topic, department = slug(row["topic"]), refer(table, row, "department", ids)
        if (topic, department) in answers:
            table.fault(row, f"{topic} is answered twice; remove one, or name a department for it")
        answers[topic, department] = Answer(topic, row["answer"], _split(row["asked_as"]), department)
    return answers


def _is_person(row: Row) -> bool:
    return _PERSON.get(row["kind"].casefold(), bool(row["department"]))


def _split(names: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in re.split(r"[;,|]", names) if name.strip())
