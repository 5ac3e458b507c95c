"""Secrets are files in the secrets folder, so that site files and settings hold only their names."""

import re

from pydantic import SecretStr

from appliance.errors import Problem
from appliance.site.settings import Settings

LONGEST = 64 * 1024  # bytes


def with_pbx_password(settings: Settings) -> Settings:
    """An empty one in the settings stands for the secret of that name."""
    if not settings.pbx or settings.pbx.password.get_secret_value():
        return settings
    password = SecretStr(read_secret(settings, "pbx.password"))
    return settings.model_copy(update={"pbx": settings.pbx.model_copy(update={"password": password})})


def read_secret(settings: Settings, name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}", name):
        # The name is not shown, as it may be the secret itself, pasted in its place.
        raise Problem(
            f"A secret's name is not a plain file name; put the secret in a file in {settings.secrets_dir}, "
            "and name that file with letters, digits, dots, dashes and underscores."
        )
    path = settings.secrets_dir / name
    try:
        with path.open("rb") as file:
            content = file.read(LONGEST + 1)
    except OSError as error:
        raise Problem(f"The secret {path}: {error.strerror}; put it there, readable by Wardphone.") from None
    if len(content) > LONGEST:
        raise Problem(f"The secret {path} is over {LONGEST // 1024} KiB; leave only the secret in the file.")
    try:
        secret = content.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise Problem(f"The secret {path} is not UTF-8 text; save it as UTF-8.") from None
    if not secret:
        raise Problem(f"The secret {path} is empty; put the secret in it.")
    return secret
