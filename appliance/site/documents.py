"""Reads a YAML file into a model, keeping the line of every value for messages."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from appliance.site import flows, model, tool_files
from appliance.site.faults import Faults, suggest
from appliance.turns.policy import TurnPolicy

Shape = TypeVar("Shape")
Where = tuple[str | int, ...]
Fault = tuple[Where, str]

LONGEST_FILE = 2**20  # characters
MOST_VALUES = 20_000  # counted with each alias written out

_SHAPES: dict[str | int, type[BaseModel]] = {
    "<ask>": flows.Ask,
    "<confirm>": flows.Confirm,
    "<branch>": flows.Branch,
    "<tool>": flows.UseTool,
    "<converse>": flows.Converse,
    "limits": flows.Limits,
    "<run>": flows.Run,
    "<transfer>": flows.Transfer,
    "<end>": flows.End,
    "<say>": flows.Say,
    "<http>": tool_files.HttpTool,
    "<waiting>": flows.Waiting,
    "turn": TurnPolicy,
    "languages": model.Offer,
    "targets": model.Targets,
    "holidays": model.Holidays,
    "identity": model.Identity,
    "booking": model.Booking,
    "transfers": model.Transfers,
    "departments": model.Rules,
    "arguments": tool_files.Argument,
    "results": tool_files.Result,
    "outcomes": tool_files.Outcome,
}
_QUOTE = 'put "quotes" round text that starts with { or holds a colon'
_CURES = {
    "string_type": f"should be text; {_QUOTE}",
    "tuple_type": f"should be text or a list; {_QUOTE}",
    "string_too_short": "is empty; fill it in or remove it",
    "too_short": "is empty; fill it in",
    "string_pattern_mismatch": "is not well formed; docs/site.md, flows.md and tools.md have examples",
    "zoneinfo_str": "is not a time zone; write one such as America/Chicago",
    "model_type": "should be name: value lines",
    "dict_type": "should be name: value lines",
}


class _TooLarge(Exception):
    pass


class Document:
    def __init__(self, path: Path, faults: Faults) -> None:
        self.path = path
        self._faults = faults
        self._lines: dict[Where, int] = {(): 1}

    def fault(self, where: Where, message: str) -> None:
        while where not in self._lines:
            where = where[:-1]
        self._faults.add(self.path, self._lines[where], message)

    def read(self, shape: type[Shape]) -> Shape | None:
        """None if the file has faults."""
        try:
            with self.path.open(encoding="utf-8-sig") as file:
                if len(text := file.read(LONGEST_FILE + 1)) > LONGEST_FILE:
                    raise _TooLarge
            # Every scalar stays text, so that no, 0142 and 08:00 mean what they say.
            root = yaml.compose(text, yaml.BaseLoader)
            return TypeAdapter(shape).validate_python(self._plain(root, ()) if root else {})
        except OSError as error:
            self._faults.add(self.path, None, f"{error.strerror}; docs/site.md lists a site's files")
        except _TooLarge:
            self._faults.add(self.path, None, f"this is over 1 MB or {MOST_VALUES:,} values; make it smaller")
        except UnicodeDecodeError:
            self._faults.add(self.path, None, "this is not UTF-8 text; save it as UTF-8")
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            cure = f"indent with spaces, and {_QUOTE}"
            self._faults.add(self.path, mark.line + 1 if mark else None, f"{error.problem}; {cure}")
        except (yaml.YAMLError, RecursionError):
            self._faults.add(self.path, None, "this is not plain YAML; remove control characters and loops")
        except ValidationError as error:
            self._explain(error.errors(), shape)
        return None

    def _plain(self, node: yaml.Node, where: Where) -> Any:
        self._lines.setdefault(where, node.start_mark.line + 1)
        if len(self._lines) > MOST_VALUES:
            raise _TooLarge
        in_body = where[1:2] == ("json",)  # a tool's, where names and types are the server's
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*where, index)) for index, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return tool_files.Quoted(node.value) if in_body and getattr(node, "style", None) else node.value
        mapping = {}
        for key, value in node.value:
            name = "tool_call_sound" if key.value == "toolCallSound" and not in_body else str(key.value)
            self._lines[*where, name] = key.start_mark.line + 1
            if in_body and not value.value and isinstance(value, yaml.ScalarNode) and not value.style:
                self.fault((*where, name), f"{name} has no value; {_QUOTE}")
            if name in mapping:
                self.fault((*where, name), f"{name} is given twice; remove one, or start a new step with -")
            mapping[name] = self._plain(value, (*where, name))
        return mapping

    def _explain(self, errors: list[ErrorDetails], shape: type) -> None:
        for error in errors:
            place = error["loc"]
            if any(other["loc"][: len(place)] == place != other["loc"] for other in errors):
                continue  # a list is "too short" only because an item in it has a fault
            where = tuple(part for part in place if not str(part).startswith(("<", "[")))
            name = next((part for part in reversed(where) if isinstance(part, str)), "the file")
            message = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
            if error["type"] == "extra_forbidden":
                around = next((_SHAPES[part] for part in reversed(place[:-1]) if part in _SHAPES), shape)
                known = [field.alias or key for key, field in getattr(around, "model_fields", {}).items()]
                message = f"{name} does not belong here; {suggest(name, known)}"
            elif error["type"] == "missing":
                message = f"{name} is missing; add it"
            elif error["type"] in _CURES:
                message = f"{name} {_CURES[error['type']]}"
            elif error["type"] != "no_verb":
                message = f"{name}: {message}"
            self.fault(where, message)
