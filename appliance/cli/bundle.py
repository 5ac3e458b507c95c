from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import Config


def run(
    folder: Annotated[Path, typer.Argument(help="Where to put the archive and its checksum.")] = Path("dist"),
    config: Config = None,
    pjproject: Annotated[
        Path | None, typer.Option(help="Build this pjproject source archive, not the one in Debian.")
    ] = None,
) -> None:
    """Make one archive that installs Wardphone on a box with no internet. Needs the internet here."""
    from appliance.bundle.making import make_bundle
    from appliance.site.settings import load_settings

    print(make_bundle(load_settings(config), folder, pjproject))
