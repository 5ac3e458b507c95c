"""A call's events as plain data, and back."""

from collections.abc import Iterable, Mapping
from typing import Any

from appliance import events as e
from appliance.turns.evidence import Completeness, Cue
from appliance.turns.policy import TurnPolicy

_TYPED: dict[str, Any] = {
    "completeness": Completeness,
    "cue": Cue,
    "guard": e.Guard,
    # Not validated: a record stays readable when a setting's range is narrowed.
    "policy": lambda fields: TurnPolicy.model_construct(**fields),
    "own": lambda fields: TurnPolicy.model_construct(**fields),
}


def as_data(events: Iterable[e.Event]) -> list[dict[str, Any]]:
    return [{"event": type(event).__name__, **vars(event), **_policies(event)} for event in events]


def from_data(stream: Iterable[Mapping[str, Any]]) -> list[e.Event]:
    return [
        getattr(e, item["event"])(
            **{name: _TYPED[name](x) if name in _TYPED else x for name, x in item.items() if name != "event"}
        )
        for item in stream
    ]


def _policies(event: e.Event) -> dict[str, Any]:
    if not isinstance(event, e.StepEntered):
        return {}
    return {"policy": event.policy.model_dump(), "own": event.own.model_dump(exclude_unset=True)}
