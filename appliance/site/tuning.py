"""What admins change in the panel. It lies over the settings file and the site's files."""

import json
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pydantic import Field, ValidationError

from appliance.errors import Problem
from appliance.site.flows import Ask, Confirm, Shape, SoundName, Step, Waiting, step_name
from appliance.site.model import Site
from appliance.turns.policy import TurnPolicy, changed, resolve


class ToolTuning(Shape):
    tool_call_sound: SoundName = None


class StepTuning(ToolTuning):
    turns: TurnPolicy = TurnPolicy()


class Tuning(Shape):
    """Only what was set counts, so dump it with `exclude_unset`."""

    turns: TurnPolicy = TurnPolicy()
    steps: dict[str, StepTuning] = Field(default_factory=dict)
    tools: dict[str, ToolTuning] = Field(default_factory=dict)

    def policy(self, base: TurnPolicy, step: str = "", own: TurnPolicy | None = None) -> TurnPolicy:
        """In force at a step. `base` is from the settings file, and `own` from the step's flow."""
        layer = own or TurnPolicy()
        if tuned := self.steps.get(step):
            layer = layer.model_copy(update=tuned.turns.model_dump(exclude_unset=True))
        low, high = layer.min_delay, layer.max_delay
        if {"min_delay", "max_delay"} <= layer.model_fields_set and low > high:
            layer = layer.model_copy(update={"max_delay": low})
        return resolve(changed(resolve(base), self.turns), layer)

    def sound(self, step: str, of_step: str | None, tool: str, of_tool: str | None) -> str:
        """A step's sound wins over its tool's, and for each, the panel's over the site's."""
        tuned_step, tuned_tool = self.steps.get(step, StepTuning()), self.tools.get(tool, ToolTuning())
        return tuned_step.tool_call_sound or of_step or tuned_tool.tool_call_sound or of_tool or "none"

    def as_data(self) -> dict[str, Any]:
        """Only what was set."""
        return _pruned(self.model_dump(exclude_unset=True))

    def patched(self, changes: Mapping[str, Any]) -> "Tuning":
        """A JSON merge patch: null unsets, and what is not named stays."""
        return read_tuning(_pruned(_merged(self.as_data(), changes)), strict=True)

    def differences(self, before: "Tuning") -> list[tuple[tuple[str, ...], Any, Any]]:
        """Each path with its old and new value. None is unset."""
        old, new = dict(_leaves(before.as_data())), dict(_leaves(self.as_data()))
        return [(path, old.get(path), new.get(path)) for path in old | new if old.get(path) != new.get(path)]


def read_tuning(data: Mapping[str, Any], strict: bool = False) -> Tuning:
    """Unless it is `strict`, numbers may be text, as a form sends them."""
    try:
        return Tuning.model_validate_json(json.dumps(data), strict=strict)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {_cause(fault)}." for fault in error.errors()[:10])
        raise Problem("\n".join(faults)) from None


def check_names(tuning: Tuning, before: Tuning, site: Site, sounds: Collection[str]) -> None:
    """Only what is new, so that a step which has since left the site does not block every other change."""
    steps = named_steps(site)
    for path, _, value in tuning.differences(before):
        if value is None or path[0] == "turns":
            continue
        group, name, setting = path[:3]
        known: Collection[str]
        if group == "tools":
            what, known = "tool", site.tools
        elif setting == "turns":
            what, known = "step that listens", listening_steps(site)
        else:
            what, known = "step that runs a tool", [x for x in steps if isinstance(steps[x], Waiting)]
        if name not in known:
            raise Problem(f"{group}: there is no {what} called {name[:80]!r}; use one of {', '.join(known)}.")
        if setting == "tool_call_sound" and value not in sounds:
            raise Problem(
                f"{'.'.join(path)}: there is no sound {value[:80]!r}; use one of {', '.join(sounds)}."
            )


def named_steps(site: Site) -> dict[str, Step]:
    return {
        step_name(name, position, step): step
        for name, flow in sorted(site.flows.items())
        for position, step in enumerate(flow.steps)
    }


def listening_steps(site: Site) -> dict[str, Ask | Confirm]:
    return {name: step for name, step in named_steps(site).items() if isinstance(step, Ask | Confirm)}


def _cause(fault: Any) -> str:
    if fault["type"] == "extra_forbidden":
        return "there is no such setting; check its spelling"
    return str(fault["msg"]).removeprefix("Value error, ").replace("Input should be", "this must be")


def _merged(data: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(data)
    for name, value in changes.items():
        name = "tool_call_sound" if name == "toolCallSound" else name
        both = isinstance(value, Mapping) and isinstance(data.get(name, {}), Mapping)
        merged[name] = _merged(data.get(name, {}), value) if both else value
    return merged


def _pruned(data: Mapping[str, Any]) -> dict[str, Any]:
    inner = {name: _pruned(value) if isinstance(value, Mapping) else value for name, value in data.items()}
    return {name: value for name, value in inner.items() if value is not None and value != {}}


def _leaves(data: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in data.items():
        yield from _leaves(value, (*path, name)) if isinstance(value, Mapping) else [((*path, name), value)]
