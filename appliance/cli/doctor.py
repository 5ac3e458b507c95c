"""`wardphone doctor`: checks this appliance and what it depends on, and says what to fix."""

from collections import Counter

import typer

from appliance.cli import options


def run(
    demo: options.Demo = False,
    language: options.DemoLanguage = None,
    state_dir: options.StateDir = None,
    config: options.Config = None,
) -> None:
    """Check the PBX, certificates, models, scheduler and speed. Says what to fix, and exits 1 on a fault."""
    from appliance.doctor.examination import examine
    from appliance.site.secrets import with_pbx_password
    from appliance.site.settings import load_settings

    settings = load_settings(config, state_dir=state_dir, demo=demo, demo_language=language)
    counts = Counter[str]()
    for name, (level, text) in examine(with_pbx_password(settings)):
        counts[level] += 1
        print(f"{level:<8}{name:<14}{text}", flush=True)
    print(f"Faults: {counts['fault']}. Warnings: {counts['warning']}.")
    raise typer.Exit(1 if counts["fault"] else 0)
