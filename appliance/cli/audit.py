"""`wardphone audit`: who read or changed what."""

import sys
from typing import Annotated

import typer

from appliance.cli.options import Config, Demo, DemoLanguage, StateDir
from appliance.errors import Problem

app = typer.Typer(help="Read or verify the audit log.", no_args_is_help=True)


@app.command()
def verify(
    seal: Annotated[str, typer.Option(help="A seal that an earlier check printed.")] = "",
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Check that no entry has been altered or removed."""
    from appliance.cli.records import opened

    records = opened(config, state_dir, demo, language)
    verdict = records.log.verify(records.database, seal.strip())
    records.audit("audit.verify", "faulty" if verdict.faults else "whole")
    if verdict.faults:
        raise Problem("\n".join([*verdict.faults[:20], "Tell your security officer, and keep your backups."]))
    print(f"The log is whole. Entries: {verdict.entries:,}. Seal: {verdict.seal or 'none yet'}")


@app.command("list")
def show(
    who: Annotated[str, typer.Option(help="Only this user's entries.")] = "",
    action: Annotated[str, typer.Option(help="Only this action, such as login.failed.")] = "",
    subject: Annotated[str, typer.Option(help="Only entries about this call, task or patient id.")] = "",
    last: Annotated[int, typer.Option(min=1, max=10**9, help="How many of the newest.")] = 100,
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Print entries as CSV, newest first."""
    from appliance.cli.records import opened
    from appliance.records.audit import SHOWN, Search
    from appliance.records.spreadsheet import safe_csv

    records = opened(config, state_dir, demo, language)
    records.audit("audit.read")
    entries = records.log.search(records.database, Search(who, action, subject), last)
    sys.stdout.write(safe_csv(SHOWN, entries).decode("utf-8-sig"))
