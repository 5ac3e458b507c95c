"""`wardphone init`: the files to start a site from."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli import options
from appliance.errors import Problem


def run(
    site: Annotated[
        Path | None, typer.Argument(help="The folder to make. By default, the one in the settings.")
    ] = None,
    diary: Annotated[
        bool, typer.Option("--diary", help="Book appointments in Wardphone's own diary.")
    ] = False,
    language: Annotated[str | None, typer.Option(help="The code of the site's own language.")] = None,
    state_dir: options.StateDir = None,
    config: options.Config = None,
) -> None:
    """Start a site: a folder of flows, hours, a directory and answers to edit."""
    from appliance.languages import STOCK_LANGUAGE
    from appliance.site.settings import load_settings
    from appliance.site.starting import write_site

    folder = load_settings(config, state_dir=state_dir, site=site).site
    try:
        if folder.exists() and any(folder.iterdir()):
            raise Problem(f"{folder} is not empty; name a new folder.")
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # by default, the state folder
        write_site(folder, language or STOCK_LANGUAGE, diary)
    except OSError as error:
        raise Problem(f"Cannot write {folder}: {error.strerror}; name a folder that you can write.") from None
    print(f"Made {folder}. Edit site.yaml and directory.csv there, then run `wardphone check {folder}`.")
