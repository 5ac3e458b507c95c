"""The `wardphone` command."""

import sys

import typer

from appliance.cli import (
    chat,
    check,
    closure,
    demo,
    diary,
    import_,
    init,
    lab,
    serve,
    setup,
    tasks,
    understand,
)
from appliance.explained import EXPLAINED

app = typer.Typer(
    help="An offline voice receptionist for a hospital's PBX.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, which may hold patient details
)
for command in (setup, demo, serve, chat, understand, lab, init, check, import_, diary, tasks, closure):
    app.command(command.__name__.rpartition(".")[2].rstrip("_"))(command.run)


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app()
    except EXPLAINED as error:
        print(error, file=sys.stderr)
        sys.exit(1)
