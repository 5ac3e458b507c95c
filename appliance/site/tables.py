"""Reads a CSV or XLSX table as people save them, into rows of text, and writes one as CSV."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path, PosixPath
from typing import Any, Self
from xml.etree.ElementTree import ParseError

from appliance.errors import Problem
from appliance.languages import STOCK_LANGUAGE, load_language
from appliance.site.columns import Columns as Columns
from appliance.site.faults import Faults

MOST_BYTES = 50_000_000
MOST_UNPACKED_BYTES = 500_000_000
MOST_ROWS = 500_000
MOST_COLUMNS = 500
SHEET_ROWS = 2**20
HEADER_WITHIN = 30  # rows
SEPARATORS = ",;\t|"
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|#+)")
# openpyxl has no error of its own for a broken part.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ParseError,
    EOFError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)
# What a spreadsheet would run, or strip of its zeros. An apostrophe in front keeps it text.
_FRAGILE = re.compile(r"'*(\s*[=+@-]|0\d+$)")

Cells = tuple[int, list[str]]  # with the row's number in the file
Rows = Sequence[Sequence[object]]  # the header first


class InMemory(PosixPath):
    """A file that has a name and content, and is on no disk."""

    content: bytes

    @classmethod
    def holding(cls, content: bytes, name: str) -> Self:
        file = cls(name)
        file.content = content
        return file

    def exists(self, **_: Any) -> bool:
        return True

    def open(self, *_: Any, **__: Any) -> Any:
        return io.BytesIO(self.content)


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]
    whole: list[str]  # with the cells of unused columns, up to the last that is filled

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    rows: list[Row]
    ignored: list[str]  # headings that name no column
    faults: Faults

    def fault(self, row: Row, message: str) -> None:
        self.faults.add(self.path, row.line, message)


def read_table(path: Path, columns: Columns, faults: Faults, language: str = STOCK_LANGUAGE) -> Table:
    """Raises Problem if the file cannot be read at all. Faults in single rows are collected."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise Problem(f"{path} is over {MOST_BYTES // 10**6} MB; split it into smaller files.")
        if path.suffix.lower() in (".xls", ".ods", ".numbers"):
            raise Problem(f"{path} is in a format that cannot be read; save it as XLSX or CSV UTF-8.")
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            return _table(path, _workbook(path, content, columns), columns, faults)
        return _table(path, _csv(path, _decoded(content, language), columns), columns, faults)
    except OSError as error:
        raise Problem(f"{path}: {error.strerror or 'not a workbook'}; name a CSV or XLSX file.") from None
    except UnicodeDecodeError:
        raise Problem(f"{path} is not UTF-8 text; save it as CSV UTF-8 or as XLSX.") from None


def as_csv(rows: Rows) -> bytes:
    """Safe to open in a spreadsheet, and read back unchanged by `read_table`."""
    text = io.StringIO()
    cells = (map(str, row) for row in rows)
    csv.writer(text).writerows([f"'{c}" if _FRAGILE.match(c) else c for c in row] for row in cells)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark


def _table(path: Path, lines: Iterator[Cells], columns: Columns, faults: Faults) -> Table:
    top = []
    for line, header in islice(lines, HEADER_WITHIN):
        if not columns.missing_from(header):
            break
        top.append((columns.missing_from(header), line))
    else:
        missing, line = min(top, key=lambda row: len(row[0]), default=(list(columns.required), 1))
        raise Problem(
            f"{path}:{line}: no column is headed {', '.join(missing)}; "
            f"the header row needs {', '.join(columns.required)}."
        )
    names = [columns.named(heading) for heading in header]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise Problem(f"{path}:{line}: two columns give the {twice}; remove or rename one.")
    if any(header[MOST_COLUMNS:]):
        raise Problem(f"{path} has over {MOST_COLUMNS} columns; remove those that are not needed.")
    ignored = [heading for heading, name in zip(header, names, strict=True) if heading and not name]
    table = Table(path, _trimmed(header), [], ignored, faults)
    for line, cells in lines:
        if line > MOST_ROWS and any(cells):
            raise Problem(f"{path} has over {MOST_ROWS:,} rows; split it into smaller files.")
        if not any(cells) or cells == header:
            continue
        named = {name: columns.standard(name, cell) for name, cell in zip(names, cells, strict=False) if name}
        row = Row(line, named, _trimmed(cells))
        broken = [name for name, cell in row.cells.items() if _SPREADSHEET_ERROR.fullmatch(cell)]
        empty = [name for name in columns.required if not row[name]]
        if any(cells[len(header) :]):
            table.fault(row, 'this row has more cells than the header; put "quotes" round text with commas')
        elif broken:
            table.fault(row, f"{broken[0]} holds the spreadsheet error {row[broken[0]]}; type the value in")
        elif empty:
            table.fault(row, f"this row has no {' or '.join(empty)}; fill it in or remove the row")
        else:
            table.rows.append(row)
    return table


def _decoded(content: bytes, language: str) -> str:
    """In the site's language, Excel may save plain CSV in that language's own encoding."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode(load_language(language).spreadsheets.encoding or "utf-8")


def _csv(path: Path, text: str, columns: Columns) -> Iterator[Cells]:
    def split(separator: str, strict: bool) -> Iterator[Cells]:
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
        )
        line = 1
        try:
            for cells in reader:
                yield line, [_text(cell) for cell in cells]
                line = reader.line_num + 1
        except csv.Error:
            if strict:
                raise Problem(f'{path}:{line}: a "quote" is stray or never closed; correct it.') from None

    return split(min(SEPARATORS, key=lambda each: _fewest_missing(split(each, False), columns)), True)


def _workbook(path: Path, content: bytes, columns: Columns) -> Iterator[Cells]:
    try:
        return _sheet(path, io.BytesIO(content), columns)
    except _DAMAGE:
        raise Problem(f"{path} is damaged or has a password; save it again as plain XLSX.") from None


def _sheet(path: Path, file: io.BytesIO, columns: Columns) -> Iterator[Cells]:
    import openpyxl  # slow to import, and a call never needs it

    with zipfile.ZipFile(file) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise Problem(f"{path} unpacks to over {MOST_UNPACKED_BYTES // 10**6} MB; save it as CSV UTF-8.")

    def rows(sheet: Any) -> Iterator[Cells]:
        sheet.reset_dimensions()  # some programs record the size wrongly
        for line, row in enumerate(sheet.iter_rows(), 1):
            if line > SHEET_ROWS:
                raise ValueError("a row is past the end of any sheet")
            yield line, [_cell(cell) for cell in row[: MOST_COLUMNS + 1]]

    with warnings.catch_warnings(action="ignore"):
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
        missing = [_fewest_missing(rows(sheet), columns) for sheet in sheets]
        if missing.count(0) > 1:
            raise Problem(f"{path} has this table on several sheets; put it all on one.")
        return iter(list(rows(sheets[missing.index(min(missing))])))


def _fewest_missing(lines: Iterable[Cells], columns: Columns) -> int:
    counts = (len(columns.missing_from(cells)) for _, cells in islice(lines, HEADER_WITHIN))
    return min(counts, default=len(columns.required))


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((place for place, cell in enumerate(cells, 1) if cell), default=0)]


def _cell(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        zeros = cell.number_format if set(cell.number_format) == {"0"} else ""
        return str(int(value)).zfill(len(zeros))  # as it is shown, with its leading zeros
    return "" if value is None else _text(str(value))


def _text(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", cell).split())
    if text.startswith("'") and _FRAGILE.match(text):
        return text[1:]
    # ="0142" is how some programs keep a spreadsheet from dropping zeros.
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text
