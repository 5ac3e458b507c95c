"""The `wardphone` command."""

import resource
import sys

import typer

from appliance.cli import (
    audit,
    backup,
    bundle,
    chat,
    check,
    closure,
    demo,
    diary,
    doctor,
    evaluate,
    import_,
    init,
    lab,
    patient,
    prompts,
    restore,
    serve,
    setup,
    sound,
    tasks,
    token,
    understand,
    user,
)
from appliance.explained import EXPLAINED

app = typer.Typer(
    help="An offline voice receptionist for a hospital's PBX.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, which may hold patient details
)
for command in (
    *(setup, bundle, demo, serve, doctor, chat, understand, lab, evaluate),
    *(init, check, import_, sound, prompts),
    *(diary, tasks, closure, backup, restore),
):
    app.command(command.__name__.rpartition(".")[2].rstrip("_"))(command.run)
for group in (user, token, patient, audit):
    app.add_typer(group.app, name=group.__name__.rpartition(".")[2])


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold patients' details
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app()
    except EXPLAINED as error:
        print(error, file=sys.stderr)
        sys.exit(1)
