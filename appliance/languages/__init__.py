"""One folder a language. Each folder's package has a `LANGUAGE` that fulfils the protocol."""

import importlib
import pkgutil

from appliance.errors import Problem
from appliance.languages.protocol import Language

__all__ = ["Language", "language_codes", "load_language"]


def language_codes() -> list[str]:
    return [
        module.name for module in pkgutil.iter_modules(__path__) if module.ispkg and module.name != "shared"
    ]


def load_language(code: str) -> Language:
    if code not in (known := language_codes()):
        raise Problem(f"There is no language {code!r}; use one of: {', '.join(known)}.")
    language: Language = importlib.import_module(f"{__name__}.{code}").LANGUAGE
    return language
