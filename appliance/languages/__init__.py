"""One folder a language. Each folder's package has a `LANGUAGE` that fulfils the protocol."""

import importlib
import pkgutil

from appliance.errors import Problem
from appliance.languages.protocol import Language

__all__ = ["Language", "load_language"]


def load_language(code: str) -> Language:
    known = [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg]
    if code not in known:
        raise Problem(f"There is no language {code!r}; use one of: {', '.join(known)}.")
    language: Language = importlib.import_module(f"{__name__}.{code}").LANGUAGE
    return language
