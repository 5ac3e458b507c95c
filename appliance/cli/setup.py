from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import Config


def run(
    config: Config = None,
    pjproject: Annotated[
        Path | None, typer.Option(help="Build this pjproject source archive, not the one in Debian.")
    ] = None,
) -> None:
    """Build pjsua2 and fetch the models. Needs the internet, once."""
    from appliance.installing import install
    from appliance.site.settings import DEMO_SITE, load_settings

    settings = load_settings(config)
    install(
        settings if settings.site.exists() else settings.model_copy(update={"site": DEMO_SITE}), pjproject
    )
