"""CSV that a spreadsheet shows as it is."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Mapping, Sequence


def safe_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)  # some split at semicolons, unless they are quoted
    writer.writerow(columns)
    writer.writerows([_as_text(row.get(column)) for column in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")  # Excel needs the mark


def _as_text(value: object) -> str:
    text = "" if value is None else str(value).replace("\0", "")
    formula = unicodedata.normalize("NFKC", text).lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if formula or text.startswith(("\t", "\r", "\n")) else text
