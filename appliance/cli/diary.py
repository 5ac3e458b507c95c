"""`wardphone diary`: the appointments in the embedded scheduler."""

from datetime import datetime, time, timedelta
from typing import Annotated

import typer

from appliance.cli import options, site_options


def run(
    start: Annotated[str | None, typer.Option("--from", help="The first day. By default, today.")] = None,
    days: Annotated[int, typer.Option(min=1, max=3660, help="How many days to list.")] = 366,
    demo: options.Demo = False,
    language: options.DemoLanguage = None,
    state_dir: options.StateDir = None,
    site: site_options.Site = None,
    config: options.Config = None,
) -> None:
    """List booked appointments."""
    from appliance.cli.records import opened
    from appliance.site.loading import load_site
    from appliance.tools.diary import Diary

    records = opened(config, state_dir, demo, language, site)
    zone = load_site(records.settings.site_folder).zone
    first = datetime.combine(
        site_options.read_moment(start, "--from") if start else datetime.now(zone), time()
    )
    records.audit("diary.read", f"{days} days from {first:%Y-%m-%d}")
    booked = Diary(records.database, zone).booked_between(first, first + timedelta(days))
    for visit, patient_id, name, by in booked:
        diary = "/".join(filter(None, (visit.department, visit.clinician)))
        who = f"{name} ({patient_id})" + (f", booked by {by}" if by else "")
        print(f"{visit.start:%a %Y-%m-%d %H:%M}-{visit.end:%H:%M}  {diary}  {who}")
    if not booked:
        print("No appointments.")
