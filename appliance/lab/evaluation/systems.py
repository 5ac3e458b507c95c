"""What is being evaluated: flows or `converse`, with some models and settings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from appliance.errors import Problem
from appliance.lab.evaluation.scenarios import Mode
from appliance.site.settings import Models, Settings
from appliance.turns.policy import TurnPolicy


class _Written(BaseModel):
    model_config = ConfigDict(extra="forbid")

    mode: Mode
    models: Models = Models()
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

    def asks_llm(self, language: str) -> bool:
        """For intents. The catalogue's model knows only English."""
        return not self.rules_alone and (language == "en" or bool(self.settings.models.llm))


def read_system(text: str, settings: Settings, relative_to: Path) -> System:
    """Such as `converse,models.converse=FOLDER,turns.preset=patient`."""
    values: dict[str, Any] = {"models": {}}
    for part in text.split(","):
        name, _, value = (each.strip() for each in part.rpartition("="))
        section, _, setting = name.rpartition(".")
        if section in ("models", "turns"):
            values.setdefault(section, {})[setting] = value
        else:
            values[name or "mode"] = value
    try:
        written = _Written.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        raise Problem(
            f"--system {text}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}. Write flows or converse, "
            "then any of models.ROLE=FOLDER, turns.NAME=VALUE, talker=reckless and understanding=rules."
        ) from None
    named = {role: relative_to / folder.expanduser() for role, folder in written.models if folder}
    for role, folder in named.items():
        if not folder.is_dir():
            raise Problem(
                f"--system {text}: {folder} is not a folder; name the one that holds the {role} model."
            )
    changes = {"models": settings.models.model_copy(update=named), "turns": written.turns or settings.turns}
    return System(
        text,
        written.mode,
        settings.model_copy(update=changes),
        bool(written.talker),
        bool(written.understanding),
    )
