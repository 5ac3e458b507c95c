"""The `wardphone` command."""

import sys

import typer

from appliance.cli import chat, check, demo, import_, lab, serve, setup, understand
from appliance.errors import EXPLAINED

app = typer.Typer(
    help="An offline voice receptionist for a hospital's PBX.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, which may hold patient details
)
for command in (setup, demo, serve, chat, understand, check, import_, lab):
    app.command(command.__name__.rpartition(".")[2].rstrip("_"))(command.run)


def main() -> None:
    try:
        app()
    except EXPLAINED as error:
        print(error, file=sys.stderr)
        sys.exit(1)
