from typing import Annotated

import typer

from appliance.cli.options import Config, Demo, StateDir


def run(
    demo: Demo = False,
    config: Config = None,
    state_dir: StateDir = None,
    sip_port: Annotated[int | None, typer.Option(min=1, max=65535, help="The port for SIP.")] = None,
    admin_port: Annotated[int | None, typer.Option(min=1, max=65535, help="The TCP port for HTTP.")] = None,
) -> None:
    """Answer calls until stopped. SIGTERM lets live calls end first; Ctrl-C stops at once."""
    from appliance.errors import Problem
    from appliance.site.settings import FILE_NAME, load_settings
    from appliance.supervisor import serve

    settings = load_settings(
        config, state_dir=state_dir, demo=demo, sip={"port": sip_port}, admin={"port": admin_port}
    )
    if not (demo or settings.pbx or settings.trunk):
        file = config or settings.state_dir / FILE_NAME
        raise Problem(
            f"No PBX is set; add [pbx] with host, extension and password, or [trunk] with peers, to {file}, "
            "or use --demo."
        )
    serve(settings)
