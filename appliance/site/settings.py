"""The appliance's settings: one TOML file, with `WARDPHONE_SECTION__NAME` variables over it."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import BaseModel, Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from appliance.demo import demo_folder
from appliance.errors import Problem
from appliance.site.sections.admin import Admin, Records
from appliance.site.sections.models import Models
from appliance.site.sections.outbound import Fhir, Outbound
from appliance.site.sections.telephony import Pbx, Sip, Trunk
from appliance.turns.policy import TurnPolicy

DEMO_SITE = demo_folder(None)  # as `site`, it stands for the demo hospital of `demo_language`
FILE_NAME = "wardphone.toml"
PREFIX = "WARDPHONE_"


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default) / "wardphone"


def _secrets_dir() -> Path:
    return Path(os.environ.get("CREDENTIALS_DIRECTORY") or _home("XDG_CONFIG_HOME", ".config") / "secrets")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        extra="forbid", frozen=True, env_prefix=PREFIX, env_nested_delimiter="__"
    )

    demo: bool = False
    demo_language: str | None = None
    state_dir: Path
    cache_dir: Path = Field(default_factory=lambda: _home("XDG_CACHE_HOME", ".cache"))
    key_file: Path = Field(default_factory=lambda: _home("XDG_CONFIG_HOME", ".config") / "database.key")
    secrets_dir: Path = Field(default_factory=_secrets_dir)
    site: Path
    pbx: Pbx | None = None
    trunk: Trunk | None = None
    sip: Sip = Sip()
    admin: Admin = Admin()
    records: Records = Records()
    outbound: Outbound = Outbound()
    fhir: Fhir | None = None
    models: Models = Models()
    turns: TurnPolicy = TurnPolicy()

    @property
    def site_folder(self) -> Path:
        """The demo's files ship with the program, so the panel edits a copy in the state folder."""
        copy = self.state_dir / "site"
        if self.site != DEMO_SITE:
            return self.site
        return copy if copy.is_dir() else demo_folder(self.demo_language)

    @model_validator(mode="after")
    def _state_dir_is_a_folder(self) -> Self:
        if self.state_dir.exists() and not self.state_dir.is_dir():
            raise ValueError(f"the state folder {self.state_dir} is a file; name a folder")
        return self

    @model_validator(mode="after")
    def _one_way_to_the_pbx(self) -> Self:
        if self.pbx and self.trunk:
            raise ValueError("both [pbx] and [trunk] are set; keep [pbx] to register, or [trunk] not to")
        if self.trunk and self.sip.transport == "tls" and not self.sip.certificate:
            raise ValueError(
                "a trunk over TLS needs our own certificate; set sip.certificate and private_key"
            )
        return self


def load_settings(
    config: Path | None = None, *, state_dir: Path | None = None, demo: bool = False, **options: Any
) -> Settings:
    """Command-line options win over the environment, and the environment over the file."""
    try:
        environment = EnvSettingsSource(Settings)()
    except SettingsError as error:
        raise Problem(f"A {PREFIX} variable cannot be read ({error}); write a list as JSON.") from None
    _refuse_unknown_variables()
    default_state = _home("XDG_STATE_HOME", ".local/state") / ("demo" if demo else "live")
    state = state_dir or Path(environment.get("state_dir", default_state))
    path = config or state / FILE_NAME
    values = _merge(_read(path) if config or path.exists() else {}, environment, options, {"demo": demo})
    state = state_dir or Path(values.get("state_dir", state))
    language = str(values.pop("demo_language", ""))
    if demo and language and demo_folder(language) != DEMO_SITE:
        values["demo_language"], state = language, state / language  # so that two demos' patients never mix
    values = {"site": DEMO_SITE if demo else state / "site"} | values | {"state_dir": state}
    try:
        return Settings(**values)
    except ValidationError as error:
        faults = {fault["loc"][:2]: fault for fault in reversed(error.errors())}.values()  # one a setting
        raise Problem("\n".join(_explain(fault, path, environment) for fault in faults)) from None


def _read(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise Problem(f"{path}: {error.strerror}; name a readable settings file with --config.") from None
    except UnicodeDecodeError:
        raise Problem(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise Problem(
            f'{path}: {error}; write each setting as name = value, with text in "quotes".'
        ) from None
    # A relative path in the file starts at the file, wherever the command is run.
    tables: list[tuple[Any, type[BaseModel]]] = [(values.get(name), m) for name, m in _SECTIONS.items()]
    tables.append((values, Settings))
    for table, model in tables:
        for name in _fields_of(model, Path):
            if isinstance(table, dict) and name in table:
                table[name] = _from_folder(path.parent, table[name])
    return values


def _from_folder(folder: Path, value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _from_folder(folder, each) for name, each in value.items()}
    return folder / Path(value).expanduser() if isinstance(value, str) else value


def _fields_of(model: type[BaseModel], kind: type) -> dict[str, Any]:
    """The fields that hold a `kind`, or None."""
    return {
        name: option
        for name, field in model.model_fields.items()
        for option in (field.annotation, *get_args(field.annotation))
        if isinstance(option, type) and issubclass(option, kind)
    }


_SECTIONS: dict[str, type[BaseModel]] = _fields_of(Settings, BaseModel)


def _merge(*layers: dict[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in layers:
        for name, value in layer.items():
            if isinstance(value, dict):
                below = merged.get(name)
                merged[name] = _merge(below if isinstance(below, dict) else {}, value)
            elif value is not None:
                merged[name] = value
    return merged


def _refuse_unknown_variables() -> None:
    for variable in os.environ:
        name = variable.removeprefix(PREFIX).split("__")[0].lower()
        if variable.startswith(PREFIX) and name not in Settings.model_fields:
            raise Problem(f"{variable} is not a setting; {_suggest(name, None)}.")


def _suggest(name: str, section: str | None) -> str:
    known = list(_SECTIONS.get(section or "", Settings).model_fields)
    known += (
        [] if section else [f"{s}.{field}" for s, model in _SECTIONS.items() for field in model.model_fields]
    )
    close = difflib.get_close_matches(name, known, n=1)
    return f"did you mean {close[0]}?" if close else "remove it (docs/settings.md lists the settings)"


def _explain(fault: Any, path: Path, environment: dict[str, Any]) -> str:
    place = [part for part in fault["loc"] if isinstance(part, str)]
    found: Any = environment
    for part in place:
        found = found.get(part) if isinstance(found, dict) else None
    source = path if found is None or not place else PREFIX + "__".join(place).upper()
    name = ".".join(place)
    if fault["type"] == "extra_forbidden":
        return f"{source}: {name} is not a setting; {_suggest(place[-1], place[0] if place[1:] else None)}"
    if fault["type"] == "missing":
        return f"{source}: {name} is missing; add it."
    return f"{source}: {name or 'settings'}: {fault['msg'].removeprefix('Value error, ')}."
