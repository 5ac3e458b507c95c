"""The directory and the answers as their files hold them, to be changed a row at a time."""

import re
from collections.abc import Mapping

from appliance.errors import Problem
from appliance.site import editing, listings
from appliance.site.faults import Faults
from appliance.site.listings import slug
from appliance.site.loading import own_language
from appliance.site.settings import Settings
from appliance.site.tables import Row, Table, as_csv, read_table

SHEETS = {"directory": listings.DIRECTORY, "answers": listings.ANSWERS}


def read_sheet(settings: Settings, what: str) -> Table:
    path, faults = settings.site_folder / f"{what}.csv", Faults()
    if not path.exists():
        return Table(path, list(SHEETS[what].required), [], [], faults)
    table = read_table(path, SHEETS[what], faults, own_language(settings.site_folder))
    faults.raise_any()  # a faulty row is not among the rows, so saving would lose it
    return table


def grid(table: Table) -> list[list[str]]:
    rows = [table.header, *(row.whole for row in table.rows)]
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]


def row_key(row: Row) -> str:
    """It changes with the row, so a change to a row that another has changed finds nothing."""
    return editing.fingerprint(row.whole)


def find_row(table: Table, key: str) -> Row:
    if row := next((row for row in table.rows if row_key(row) == key), None):
        return row
    raise editing.Overtaken


def save_row(settings: Settings, what: str, key: str, cells: Mapping[str, str] | None) -> None:
    """With no key the row is new, and with no cells it is removed."""
    with editing.alone(settings):
        table = read_sheet(settings, what)
        rows = grid(table)
        old = find_row(table, key) if key else None
        if old is None:
            rows.append([""] * len(rows[0]))
        place = table.rows.index(old) + 1 if old else len(rows) - 1
        if cells is None:
            del rows[place]
        else:
            if old and what == "directory" and not old["id"] and slug(cells["name"]) != slug(old["name"]):
                cells = {**cells, "id": slug(old["name"])}  # flows and bookings know it by its first name
            _fill(rows, place, what, cells)
        try:
            editing.replace(settings, f"{what}.csv", as_csv(rows))
        except Problem as problem:
            if cells is None:
                raise Problem(f"This is still needed elsewhere, so it was not removed.\n{problem}") from None
            raise Problem(re.sub(rf"(?m)^{what}\.csv:{place + 1}: ", "", str(problem))) from None


def _fill(rows: list[list[str]], place: int, what: str, cells: Mapping[str, str]) -> None:
    columns = SHEETS[what]
    if empty := [name for name in columns.required if not cells[name].strip()]:
        raise Problem(f"The {' and the '.join(empty)} cannot be empty.")
    for name, typed in cells.items():
        names, text = [columns.named(heading) for heading in rows[0]], " ".join(typed.split())
        if name in names:
            rows[place][names.index(name)] = text
        elif text:
            for number, row in enumerate(rows):
                row.append({0: name, place: text}.get(number, ""))
