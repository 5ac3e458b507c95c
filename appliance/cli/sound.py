"""`wardphone sound`: lists, adds, removes and saves hold sounds."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from appliance.cli import options, site_options
from appliance.errors import Problem


class Act(StrEnum):
    LIST = "list"
    ADD = "add"
    REMOVE = "remove"
    SAVE = "save"


def run(
    act: Annotated[Act, typer.Argument(help="save writes a WAV of what callers hear.")] = Act.LIST,
    name: Annotated[str, typer.Argument(help="The sound's name, as site files give it.")] = "",
    file: Annotated[Path | None, typer.Argument(help="The file to add, or to save to.")] = None,
    site: site_options.Site = None,
    demo: options.Demo = False,
    language: options.DemoLanguage = None,
    state_dir: options.StateDir = None,
    config: options.Config = None,
) -> None:
    """List the hold sounds, or add, remove or save one."""
    from appliance.site.loading import load_site
    from appliance.site.settings import load_settings
    from appliance.sounds.library import Sounds

    if bool(name) == (act is Act.LIST) or bool(file) != (act in (Act.ADD, Act.SAVE)):
        raise Problem("Write `wardphone sound` and then list, add NAME FILE, remove NAME or save NAME FILE.")
    folder = load_settings(
        config, state_dir=state_dir, demo=demo, demo_language=language, site=site
    ).site_folder
    sounds = Sounds(folder)
    try:
        if act is Act.ADD and file:
            with file.open("rb") as content:
                print(f"Added. To use it, write tool_call_sound: {sounds.add(name, content)}")
        elif act is Act.SAVE and file:
            wav = sounds.wav(name)
            with file.open("xb") as content:
                content.write(wav)
        elif act is Act.REMOVE:
            path = sounds.uploads().get(name)
            if path and path not in sounds.faults() and name in load_site(folder).sounds_named:
                raise Problem(f"The site's files use {name}; choose another sound there first.")
            sounds.remove(name)
        else:
            print("\n".join(sounds.names()))
    except OSError as error:
        raise Problem(f"{file}: {error.strerror}; name another file.") from None
