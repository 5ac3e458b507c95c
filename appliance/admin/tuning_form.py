"""The turn settings as a form, for the whole site or for one step. An empty field sets nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from appliance.admin.translation import _, pgettext
from appliance.errors import Problem
from appliance.site.tuning import Tuning
from appliance.turns.policy import PRESETS, TurnPolicy

SCHEMA: dict[str, dict[str, Any]] = TurnPolicy.model_json_schema()["properties"]
WAITS = (
    "min_delay",
    "whole_delay",
    "max_delay",
    "silence_timeout",
    "hold_timeout",
    "max_turn",
    "endpointing",
    "mode",
)
HEARING = ("vad_threshold", "reflex_threshold")
# They choose which sound is given to the models, and a replay has only what the models said at the time.
NEED_AUDIO = (*HEARING, "mode", "max_turn")


@dataclass(frozen=True)
class Setting:
    name: str
    title: str
    sentence: str
    unit: str
    low: float | None
    high: float | None
    choices: list[tuple[str, str]]
    needs_audio: bool


def groups() -> list[tuple[str, list[Setting]]]:
    others = [name for name in SCHEMA if name not in ("preset", *WAITS, *HEARING)]
    titled = (
        (_("When the caller has finished"), WAITS),
        (_("When the caller speaks over the agent"), others),
        (_("What counts as a voice"), HEARING),
    )
    return [(title, [setting(name) for name in names]) for title, names in titled]


def setting(name: str) -> Setting:
    field = SCHEMA[name]
    values = [True, False] if field["type"] == "boolean" else field.get("enum", [])
    return Setting(
        name,
        _(field["title"]),
        _(field["description"]),
        {"seconds": _("seconds"), "words": _("words"), "score": _("score")}.get(field["unit"], ""),
        field.get("minimum", field.get("exclusiveMinimum")),
        field.get("maximum", field.get("exclusiveMaximum")),
        [(as_text(value), shown(name, value)) for value in values],
        name in NEED_AUDIO,
    )


def as_text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def shown(name: str, value: object) -> str:
    """A setting's value in words."""
    if value is None:
        return _("not set")
    words: dict[str, dict[Any, str]] = {
        "preset": {"balanced": _("Balanced"), "quick": _("Quick"), "patient": pgettext("preset", "Patient")},
        "mode": {
            "all": _("Words and tone"),
            "transcript": _("Words alone"),
            "vad": _("Silence alone"),
            "manual": _("The # key"),
        },
        "endpointing": {"dynamic": _("Learn it"), "fixed": _("Same for all")},
        "interruption": {"adaptive": _("Real words"), "vad": _("Any speech")},
        "resume": {True: _("Go on"), False: _("Ask again")},
        "over_notice": {"keep": _("Answer them"), "discard": _("Ignore them")},
    }
    return words.get(name, {}).get(value, as_text(value))


def typed_in(fields: Mapping[str, Any]) -> dict[str, str]:
    return {name: text for name in SCHEMA if (text := str(fields.get(name, "")).strip())}


def typed_from(tuning: Tuning, step: str) -> dict[str, str]:
    data = tuning.as_data()
    layer = data.get("steps", {}).get(step, {}) if step else data
    return {name: as_text(value) for name, value in layer.get("turns", {}).items()}


def drafted(tuning: Tuning, step: str, typed: Mapping[str, str]) -> Tuning:
    """Other steps, and every hold sound, stay as they are."""
    try:
        values = TurnPolicy.model_validate(typed).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise Problem("\n".join(_refusal(*map(str, fault["loc"])) for fault in error.errors())) from None
    layer = {"turns": dict.fromkeys(SCHEMA) | values}
    return tuning.patched({"steps": {step: layer}} if step else layer)


def _refusal(name: str = "") -> str:
    """Without a name, the fault lies between two settings."""
    if not name:
        message = _("“{low}” is above “{high}”; lower the first or raise the second.")
        return message.format(low=setting("min_delay").title, high=setting("max_delay").title)
    message = {
        "number": _("“{title}” must be a number between {low:g} and {high:g}."),
        "integer": _("“{title}” must be a whole number from {low:g} to {high:g}."),
    }.get(SCHEMA[name]["type"], _("“{title}” must be one of the choices in its list."))
    return message.format(**vars(setting(name)))


def inherited(
    tuning: Tuning, base: TurnPolicy, step: str, own: TurnPolicy | None
) -> dict[str, dict[str, str]]:
    """What each empty field means, under each choice of preset."""
    meanings = {}
    for preset in ("", *PRESETS):
        policy = drafted(tuning, step, {"preset": preset} if preset else {}).policy(base, step, own)
        meanings[preset] = {name: shown(name, value) for name, value in policy}
    return meanings


def changes(before: Tuning, after: Tuning) -> list[str]:
    lines = []
    for path, old, new in after.differences(before):
        name = path[-1]
        what = setting(name).title if name in SCHEMA else _("Hold sound")
        line = _("{what} at {place}: {old} → {new}") if path[0] != "turns" else _("{what}: {old} → {new}")
        lines.append(line.format(what=what, place=path[1], old=shown(name, old), new=shown(name, new)))
    return lines
