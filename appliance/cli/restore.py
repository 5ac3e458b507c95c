"""`wardphone restore`: the records and the site, from a backup."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import Config, Demo, DemoLanguage, StateDir


def run(
    backup: Annotated[Path, typer.Argument(help="A file made by `wardphone backup`.")],
    replace: Annotated[bool, typer.Option("--replace", help="Set aside what is there now.")] = False,
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Restore a backup. Put its key in place first, and stop the appliance."""
    from appliance.cli.records import at_the_keyboard
    from appliance.records.backup import restore
    from appliance.site.settings import load_settings

    settings = load_settings(config, state_dir=state_dir, demo=demo, demo_language=language)
    aside = restore(settings, backup, at_the_keyboard(settings), replace)
    print(f"Restored to {settings.state_dir}. Repeat any erasure or removal of a user made since the backup.")
    if aside:
        print(f"What was there is in {aside}, where nothing purges it; delete it once you are sure.")
