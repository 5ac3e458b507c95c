"""`wardphone prompts`: the lines that a person can record, as a sheet for the studio."""

import sys

import typer

from appliance.cli import options, site_options


def run(
    language: options.Language = None,
    site: site_options.Site = None,
    demo: options.Demo = False,
    state_dir: options.StateDir = None,
    config: options.Config = None,
) -> None:
    """List the fixed lines as CSV, each with the name to give its recording, and check the recordings."""
    from appliance.calls.recorded import FOLDER, code_of, read_recordings
    from appliance.dialogue.script import Script
    from appliance.languages import load_language
    from appliance.site.loading import load_site
    from appliance.site.settings import load_settings
    from appliance.site.tables import as_csv

    folder = load_settings(
        config, state_dir=state_dir, demo=demo, site=site, demo_language=language
    ).site_folder
    hospital = load_site(folder, language)
    fixed = Script(hospital, load_language(hospital.language)).fixed_lines()
    lines = {code_of(line.spoken): line for line in fixed}
    recordings = read_recordings(folder, hospital.language)
    files, recorded = recordings.files, len(lines.keys() & recordings.files.keys())

    rows = [
        (
            files[code].name if code in files else f"{code}.wav",
            "yes" if code in files else "no",
            line.text,
            line.spoken,
        )
        for code, line in lines.items()
    ]
    sys.stdout.buffer.write(as_csv([("file", "recorded", "line", "said as"), *rows]))
    sys.stdout.flush()
    notes = [
        f"{recorded} of {len(lines)} lines are recorded in {folder / FOLDER / hospital.language}.",
        *(
            f"{path} is for none of these; was its line reworded?"
            for c, path in files.items()
            if c not in lines
        ),
        *recordings.faults,
    ]
    print(*notes, sep="\n", file=sys.stderr)
    raise typer.Exit(1 if recordings.faults else 0)
