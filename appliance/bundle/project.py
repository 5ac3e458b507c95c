"""Wardphone's own source tree, put together from a checkout or from an installed package."""

import shutil
import tomllib
from pathlib import Path

PACKAGES = Path(__file__).parents[2]
_INSTALLED = PACKAGES / "wardphone-project"  # where a wheel keeps what is not code
PROJECT = _INSTALLED if _INSTALLED.is_dir() else PACKAGES

_LEFT_OUT = shutil.ignore_patterns("__pycache__", ".*", "*.key", "*.pem", "*.db*", "*.backup", "*.old")


def copy_source(target: Path) -> None:
    """Only what a wheel is made of, so that an inventory or a vault kept in the checkout stays out."""
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    origins = dict.fromkeys(wheel["packages"], PACKAGES) | dict.fromkeys(wheel["force-include"], PROJECT)
    for name, origin in origins.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        if (origin / name).is_dir():
            shutil.copytree(origin / name, target / name, ignore=_LEFT_OUT)
        else:
            shutil.copy(origin / name, target / name)
