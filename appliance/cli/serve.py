from typing import Annotated

import typer

from appliance.cli.options import Config, Demo, DemoLanguage, StateDir


def run(
    demo: Demo = False,
    language: DemoLanguage = None,
    config: Config = None,
    state_dir: StateDir = None,
    sip_port: Annotated[int | None, typer.Option(min=1, max=65535, help="The port for SIP.")] = None,
    admin_port: Annotated[int | None, typer.Option(min=1, max=65535, help="The TCP port for HTTP.")] = None,
    trial: Annotated[
        bool, typer.Option("--trial", help="Open SIP only once all else runs, as after an upgrade.")
    ] = False,
) -> None:
    """Answer calls until stopped. SIGTERM lets live calls end first; Ctrl-C does not; SIGHUP reloads."""
    from appliance.errors import Problem
    from appliance.site.secrets import with_pbx_password
    from appliance.site.settings import FILE_NAME, Settings, load_settings
    from appliance.supervisor import serve

    def read_settings() -> Settings:
        settings = load_settings(
            config,
            state_dir=state_dir,
            demo=demo,
            demo_language=language,
            sip={"port": sip_port},
            admin={"port": admin_port},
        )
        if not (demo or settings.pbx or settings.trunk):
            file = config or settings.state_dir / FILE_NAME
            raise Problem(
                "No PBX is set; add [pbx] with host, extension and password, or [trunk] with peers, "
                f"to {file}, or use --demo."
            )
        return with_pbx_password(settings)

    serve(read_settings, trial)
