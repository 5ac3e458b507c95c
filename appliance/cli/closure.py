"""`wardphone closure`: closes everything that is not open at all hours, as for a storm."""

from enum import StrEnum
from typing import Annotated

import typer

from appliance.cli import options
from appliance.errors import Problem


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


def run(
    switch: Annotated[
        Switch | None, typer.Argument(help="Leave it out to see how the switch stands.")
    ] = None,
    notice: Annotated[str, typer.Option(help="What callers are told, in place of the stock line.")] = "",
    demo: options.Demo = False,
    language: options.DemoLanguage = None,
    state_dir: options.StateDir = None,
    config: options.Config = None,
) -> None:
    """Set the closure switch. It acts on the next call."""
    from appliance.cli.records import opened
    from appliance.records.switches import closure_notice, set_closure

    if notice and switch is not Switch.ON:
        raise Problem("--notice is given only during a closure; write `wardphone closure on --notice ...`.")
    records = opened(config, state_dir, demo, language)
    database = records.database
    if switch:
        set_closure(database, notice.strip() if switch is Switch.ON else None)
        records.audit(f"closure.{switch}")
    current = closure_notice(database)
    print("The closure switch is off." if current is None else f"The closure switch is on. {current}".strip())
