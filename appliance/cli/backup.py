"""`wardphone backup`: one encrypted file with the records and the site."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import Config, Demo, DemoLanguage, StateDir


def run(
    target: Annotated[Path, typer.Argument(help="A new file, or a folder to put one in.")],
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Back up the records and the site, even while serving. The key is left out."""
    from appliance.cli.records import at_the_keyboard
    from appliance.records.backup import back_up
    from appliance.site.settings import load_settings

    settings = load_settings(config, state_dir=state_dir, demo=demo, demo_language=language)
    made = back_up(settings, target, at_the_keyboard(settings))
    print(f"Backed up to {made}. Only the key {settings.key_file} opens it; keep a copy of that elsewhere.")
