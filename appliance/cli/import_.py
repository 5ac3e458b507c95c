"""`wardphone import`: a table from CSV or XLSX, all of it or none."""

import csv
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from appliance.cli import options, site_options


class What(StrEnum):
    DIRECTORY = "directory"
    ANSWERS = "answers"
    HOURS = "hours"
    HOLIDAYS = "holidays"
    PATIENTS = "patients"
    SCHEDULES = "schedules"


def run(
    what: What,
    file: Annotated[Path, typer.Argument(help="A CSV or XLSX file.")],
    day_first: Annotated[
        bool | None,
        typer.Option("--day-first/--month-first", help="How to read 01/02/2027.", show_default=False),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the rows as read; save nothing.")] = False,
    demo: options.Demo = False,
    language: options.DemoLanguage = None,
    state_dir: options.StateDir = None,
    site: site_options.Site = None,
    config: options.Config = None,
) -> None:
    """Import one of the site's tables, patients or schedules. A file with any fault changes nothing."""
    from appliance.cli.records import Records
    from appliance.site.importing import prepare
    from appliance.site.settings import load_settings

    settings = load_settings(config, state_dir=state_dir, demo=demo, demo_language=language, site=site)
    pending = prepare(settings, what, file, day_first)
    if pending.ignored:
        print(f"These columns are not used: {', '.join(pending.ignored)}.", file=sys.stderr)
    if dry_run:
        csv.writer(sys.stdout, lineterminator="\n").writerows(pending.rows)
    else:
        records = Records(settings)
        print(pending.save())
        records.audit("import", f"{what}, rows={len(pending.rows) - 1}")
