"""`wardphone init`: the files to start a site from."""

import re
import shutil
from pathlib import Path
from typing import Annotated

import typer

from appliance.cli import options
from appliance.errors import Problem

STARTER = Path(__file__).parent.parent / "site" / "starter"
DEMO_ONLY = ("appointments", "converse", "hold", "visiting")


def run(
    site: Annotated[
        Path | None, typer.Argument(help="The folder to make. By default, the one in the settings.")
    ] = None,
    diary: Annotated[
        bool, typer.Option("--diary", help="Book appointments in Wardphone's own diary.")
    ] = False,
    state_dir: options.StateDir = None,
    config: options.Config = None,
) -> None:
    """Start a site: a folder of flows, hours, a directory and answers to edit."""
    from appliance.site.settings import DEMO_SITE, load_settings

    folder = load_settings(config, state_dir=state_dir, site=site).site
    try:
        if folder.exists() and any(folder.iterdir()):
            raise Problem(f"{folder} is not empty; name a new folder.")
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # by default, the state folder
        (folder / "flows").mkdir(parents=True)
        for file in STARTER.iterdir():
            shutil.copyfile(file, folder / file.name)
        for flow in (DEMO_SITE / "flows").glob("*.yaml"):
            if flow.stem not in DEMO_ONLY:
                without_demo_departments = re.sub(r"(?m)^ +keys: .*\n", "", flow.read_text("utf-8"))
                (folder / "flows" / flow.name).write_text(without_demo_departments, "utf-8")
        if diary:
            with (folder / "site.yaml").open("a") as profile:
                profile.write("\nscheduler: embedded\n")
    except OSError as error:
        raise Problem(f"Cannot write {folder}: {error.strerror}; name a folder that you can write.") from None
    print(f"Made {folder}. Edit site.yaml and directory.csv there, then run `wardphone check {folder}`.")
