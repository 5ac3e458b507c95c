from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import Config


def run(
    config: Config = None,
    language: Annotated[
        list[str] | None, typer.Option(help="A language to fetch models for, beside the site's own.")
    ] = None,
    pjproject: Annotated[
        Path | None, typer.Option(help="Build this pjproject source archive, not the one in Debian.")
    ] = None,
) -> None:
    """Build pjsua2 and fetch the models. Needs the internet, once."""
    from appliance.installing import install
    from appliance.site.settings import DEMO_SITE, load_settings

    settings = load_settings(config)
    if not settings.site.exists():
        settings = settings.model_copy(update={"site": DEMO_SITE})
    install(settings, pjproject, language or ())
