"""Collects the mistakes in a site's files, so that all are reported at once."""

import difflib
from collections.abc import Iterable
from pathlib import Path

from appliance.errors import Problem

MOST_SHOWN = 30


class Faults:
    def __init__(self) -> None:
        self._found: dict[str, None] = {}

    def __len__(self) -> int:
        return len(self._found)

    def add(self, path: Path, line: int | None, message: str) -> None:
        message = " ".join(message.split())
        stop = "" if message.endswith(("?", ".")) else "."
        self._found[f"{path}{f':{line}' if line else ''}: {message}{stop}"] = None

    def raise_any(self) -> None:
        lines = list(self._found)
        if lines[MOST_SHOWN:]:
            lines[MOST_SHOWN:] = [f"And {len(lines) - MOST_SHOWN} more."]
        if lines:
            raise Problem("\n".join(lines))


def suggest(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """The cure for a name that is not among the known ones."""
    names = list(known)
    if close := difflib.get_close_matches(name, names, n=1):
        return f"did you mean {close[0]}?"
    return otherwise or f"use one of {', '.join(names)}"
