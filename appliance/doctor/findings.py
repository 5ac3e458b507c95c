"""What a check reports."""

from collections.abc import Iterator
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["ok", "warning", "fault"]
    text: str  # one line; unless all is well, with the cause and the cure


Findings = Iterator[Finding]
