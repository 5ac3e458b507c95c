"""What a table's columns are called and how their cells are written, in any language."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from appliance.languages import language_codes, load_language
from appliance.languages.protocol import Spreadsheets

_TIMES = ("birth_date", "date", "days", "start", "end", "opens", "closes", "minutes")


@dataclass(frozen=True)
class Columns:
    """Each column's name, with the other headings that it goes by."""

    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]]
    table: str = "timetable"  # what the languages file its headings under

    def named(self, heading: str) -> str | None:
        key = _squeeze(heading)
        return self._by_heading.get(key) or self._by_other_heading.get(key)

    def missing_from(self, cells: list[str]) -> list[str]:
        found = set(map(self.named, cells))
        return [name for name in self.required if name not in found]

    def standard(self, column: str, cell: str) -> str:
        """A keyword, date or time as the readers of tables know it."""
        for language in _languages():
            cell = language.keywords.get(column, {}).get(cell, cell)
            if column in _TIMES or (column, self.table) == ("hours", "timetable"):
                cell = language.standard(cell)
        return cell

    @cached_property
    def _by_heading(self) -> dict[str, str]:
        columns = {**self.required, **self.optional}
        return {_squeeze(heading): name for name, others in columns.items() for heading in (name, *others)}

    @cached_property
    def _by_other_heading(self) -> dict[str, str]:
        return {
            _squeeze(heading): name
            for language in _languages()
            for name in (*self.required, *self.optional)
            for heading in language.headings.get(self.table, {}).get(name, ())
        }


@cache
def _languages() -> list[Spreadsheets]:
    return [load_language(code).spreadsheets for code in language_codes()]


def _squeeze(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())
