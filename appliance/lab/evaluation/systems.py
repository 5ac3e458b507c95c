"""What is being evaluated: flows or `converse`, with some models and settings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from appliance.errors import Problem
from appliance.lab.evaluation.scenarios import Mode
from appliance.site.sections.models import Models
from appliance.site.settings import Settings
from appliance.turns.policy import TurnPolicy


class _Written(BaseModel):
    model_config = ConfigDict(extra="forbid")

    mode: Mode
    models: Models
    turns: TurnPolicy | None = None
    talker: Literal["reckless"] | None = None
    understanding: Literal["rules"] | None = None


@dataclass(frozen=True)
class System:
    name: str
    mode: Mode
    settings: Settings  # the user's own, of which a run takes only the cache, the models and the policy
    reckless: bool = False
    rules_alone: bool = False


def read_system(text: str, settings: Settings, relative_to: Path) -> System:
    """Such as `converse,models.converse=FOLDER,turns.preset=patient`."""
    sections: dict[str, dict[str, Any]] = {"models": dict(settings.models)}
    values: dict[str, Any] = {}
    for part in text.split(","):
        name, _, value = (each.strip() for each in part.rpartition("="))
        section, _, setting = name.partition(".")
        if setting:
            sections.setdefault(section, {})[setting] = value
        else:
            values[name or "mode"] = value
    try:
        written = _Written.model_validate(sections | values)
    except ValidationError as error:
        fault = error.errors()[0]
        raise Problem(
            f"--system {text}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}. Write flows or converse, "
            "then any of models.NAME=VALUE, turns.NAME=VALUE, talker=reckless and understanding=rules."
        ) from None
    folders = {
        role: relative_to / path.expanduser() for role, path in written.models if isinstance(path, Path)
    }
    for role, folder in folders.items():
        if not folder.is_dir():
            raise Problem(f"--system {text}: {folder} is not a folder; name the one with the {role} model.")
    changes = {"models": written.models.model_copy(update=folders), "turns": written.turns or settings.turns}
    settings = settings.model_copy(update=changes)
    return System(text, written.mode, settings, bool(written.talker), bool(written.understanding))
