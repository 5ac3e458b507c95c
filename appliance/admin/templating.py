"""The templates, and what all of them may use."""

from datetime import datetime, tzinfo
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from appliance.admin import translation


def _local_time(moment: str | float | datetime, zone: tzinfo, seconds: bool = False) -> str:
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    elif not isinstance(moment, datetime):
        moment = datetime.fromtimestamp(moment, zone)
    return translation.written_moment(moment.astimezone(zone), seconds)


templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals.update(
    _=translation._,
    pgettext=translation.pgettext,
    language=translation.language.get,
    languages=translation.panel_languages,
    choices=lambda values, none="": [("", none), *((value, value) for value in values)],
)
templates.filters.update(
    relayed=translation.relayed,
    local_time=_local_time,
    day=translation.written_day,
    weekday=translation.written_weekday,
    country=translation.country_name,
)
