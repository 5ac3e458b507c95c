"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Config = Annotated[
    Path | None, typer.Option(help="The settings file. By default, wardphone.toml in the state folder.")
]
StateDir = Annotated[Path | None, typer.Option(help="Where the database is kept.")]
Demo = Annotated[bool, typer.Option("--demo", help="Use the fictional demo hospital.")]
Language = Annotated[
    str | None,
    typer.Option(help="A language code. By default, the site's. With --demo, it picks the hospital."),
]
DemoLanguage = Annotated[
    str | None, typer.Option("--language", help="With --demo, the code of that hospital's language.")
]
Now = Annotated[str | None, typer.Option(metavar="ISO", help="Take this as the hospital's local time.")]
