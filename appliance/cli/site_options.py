"""What the commands about a site's files and records share."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from appliance.errors import Problem

Site = Annotated[Path | None, typer.Option(help="The site's folder. By default, the one in the settings.")]


def read_moment(written: str, option: str) -> datetime:
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        moment = None
    if moment is None or not 1970 < moment.year < 2100:
        raise Problem(f"{option} cannot be {written!r}; write it like 2027-01-07 or 2027-01-07T09:00.")
    return moment
