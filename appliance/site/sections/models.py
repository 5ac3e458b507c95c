"""Which models are used, and where they run."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, field_validator

from appliance.languages import language_codes
from appliance.site.sections import Section
from models.catalogue import Profile
from models.device import Device

_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Models(Section):
    """A folder is used in place of the catalogue's model: for every language, or as in `tts.ko`, for one."""

    device: Annotated[Device, _ANY_CASE] = "cpu"
    profile: Annotated[Profile | None, _ANY_CASE] = None  # small on the CPU, and gpu with CUDA
    vad: Path | None = None
    turn: Path | None = None
    stt: Path | dict[str, Path] | None = None
    llm: Path | dict[str, Path] | None = None
    tts: Path | dict[str, Path] | None = None
    converse: Path | None = None

    @field_validator("stt", "llm", "tts", mode="before")
    @classmethod
    def _folders_of_known_languages(cls, named: object) -> object:
        by_language = named if isinstance(named, dict) else {}
        if unknown := sorted(by_language.keys() - (known := language_codes())):
            raise ValueError(f"there is no language {unknown[0]!r}; use one of: {', '.join(known)}")
        folders = by_language.values() if isinstance(named, dict) else [] if named is None else [named]
        if not all(isinstance(folder, str | Path) for folder in folders):
            raise ValueError('give a folder, in "quotes"')
        return named

    @property
    def profile_in_use(self) -> Profile:
        return self.profile or ("gpu" if self.device == "cuda" else "small")

    def folders(self, language: str) -> dict[str, Path]:
        named = {role: value.get(language) if isinstance(value, dict) else value for role, value in self}
        return {role: folder for role, folder in named.items() if isinstance(folder, Path)}
