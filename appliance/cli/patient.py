"""`wardphone patient`: one person's records."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from appliance.cli.options import Config, Demo, DemoLanguage, StateDir
from appliance.errors import Problem

if TYPE_CHECKING:
    from appliance.records.dossier import Dossier

app = typer.Typer(help="Find, export or erase one person's records.", no_args_is_help=True)
Patient = Annotated[str, typer.Argument(help="The patient's id.", show_default=False)]
Phone = Annotated[str, typer.Option(help="A number that they call from, beside the one in the diary.")]
Name = Annotated[str, typer.Option(help="Also take what mentions this full name, namesakes included.")]


@app.command()
def find(
    patient: Patient = "",
    phone: Phone = "",
    name: Name = "",
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Count what an export or an erasure would take."""
    from appliance.records.erasure import look_up

    _describe(look_up(*_request(patient, phone, name, config, state_dir, demo, language)))


@app.command()
def export(
    out: Annotated[Path, typer.Option(help="The ZIP file to make.")],
    patient: Patient = "",
    phone: Phone = "",
    name: Name = "",
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Write their records to a ZIP of CSV files and recordings."""
    from appliance.records import erasure

    content = erasure.export(*_request(patient, phone, name, config, state_dir, demo, language))
    try:
        out.touch(mode=0o600, exist_ok=False)
        out.write_bytes(content)
    except OSError as error:
        raise Problem(
            f"{out}: {error.strerror}; name a new file in a folder that you can write to."
        ) from None
    print(f"Wrote {out}. It is not encrypted; delete it once it has been handed over.")


@app.command()
def erase(
    patient: Patient = "",
    phone: Phone = "",
    name: Name = "",
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Erase their records. This cannot be undone."""
    from appliance.records import erasure

    request = _request(patient, phone, name, config, state_dir, demo, language)
    _describe(erasure.look_up(*request))
    if not (yes or (sys.stdin.isatty() and typer.confirm("Erase all this?"))):
        raise Problem("Nothing was erased; add --yes if you are sure.")
    erasure.erase(*request)
    print("Erased. Earlier backups still hold these records.")


def _request(
    patient: str,
    phone: str,
    name: str,
    config: Path | None,
    state_dir: Path | None,
    demo: bool,
    language: str | None,
) -> tuple[Any, ...]:
    from appliance.cli.records import opened
    from appliance.records.dossier import Person
    from appliance.site.loading import load_site

    records = opened(config, state_dir, demo, language)
    country = load_site(records.settings.site_folder).profile.country
    return records.database, records.log, records.actor, Person(patient, phone, name), country


def _describe(dossier: "Dossier") -> None:
    for table, count in dossier.counts.items():
        print(f"{table.replace('_', ' ')}: {count}")
    warnings = {
        "Appointments still to come, which erasing cancels": dossier.appointments_to_come,
        "Open staff tasks, which erasing removes": dossier.open_tasks,
        "Other calls and tasks that mention the name, which --name would add": dossier.mentions,
    }
    for warning, count in warnings.items():
        if count:
            print(f"{warning}: {count}")
    if ids := ", ".join(row["id"] for row in dossier.others):
        print(f"Patients with this number or name, whose unverified calls may be among these: {ids}")
