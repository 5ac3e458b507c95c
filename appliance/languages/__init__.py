"""One folder a language. Each folder's package has a `LANGUAGE` that fulfils the protocol."""

import importlib
import pkgutil
from pathlib import Path

from appliance.errors import Problem
from appliance.languages.protocol import Language

__all__ = ["STOCK_LANGUAGE", "Language", "folder_of", "language_codes", "load_language"]

STOCK_LANGUAGE = "en"  # of the flows, the starter site and the demo that ship outside these folders


def language_codes() -> list[str]:
    return [
        module.name for module in pkgutil.iter_modules(__path__) if module.ispkg and module.name != "shared"
    ]


def folder_of(code: str) -> Path:
    if code not in (known := language_codes()):
        raise Problem(f"There is no language {code!r}; use one of: {', '.join(known)}.")
    return next(folder for root in __path__ if (folder := Path(root, code)).is_dir())


def load_language(code: str) -> Language:
    language: Language = importlib.import_module(f"{__name__}.{folder_of(code).name}").LANGUAGE
    return language
