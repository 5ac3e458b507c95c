"""`wardphone check`: finds the mistakes in the settings and the site's files."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli import options


def run(
    site: Annotated[
        Path | None, typer.Argument(help="The site's folder. By default, the one in the settings.")
    ] = None,
    demo: options.Demo = False,
    state_dir: options.StateDir = None,
    language: options.Language = None,
    config: options.Config = None,
) -> None:
    """Check a site's files. Names the file, line and cure of each mistake."""
    from appliance.inference.talking import require_qualified
    from appliance.site.loading import load_site
    from appliance.site.settings import load_settings
    from appliance.site.translations import untranslated
    from appliance.tools.fhir.client import FhirClient
    from appliance.tools.fhir.scheduler import FhirScheduler
    from appliance.tools.http_tools import check_connections
    from appliance.tools.outbound import Outbound

    settings = load_settings(config, state_dir=state_dir, demo=demo, site=site, demo_language=language)
    folder = settings.site_folder
    hospital = load_site(folder, language)
    outbound = Outbound(settings.outbound)
    check_connections(hospital, settings, outbound)
    if hospital.profile.scheduler == "fhir":
        # Making one checks its hosts, its key and the directory, and sends nothing.
        FhirScheduler(FhirClient(settings, outbound), hospital)
    for note in untranslated(hospital):
        print(note)
    require_qualified(settings, hospital)
    print(
        f"{folder}: no mistakes. {hospital.profile.name} has {len(hospital.flows)} flows, "
        f"{len(hospital.directory)} directory entries and {len(hospital.answers)} answers."
    )
