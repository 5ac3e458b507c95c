"""Rows of the database as CSV that a spreadsheet will not run."""

from collections.abc import Iterable, Mapping, Sequence

from appliance.site.tables import as_csv


def safe_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> bytes:
    cells = (["" if row.get(column) is None else row[column] for column in columns] for row in rows)
    return as_csv([columns, *cells])
