"""`wardphone tasks`: the callbacks that are waiting for staff."""

from datetime import datetime
from typing import Annotated

import typer

from appliance.cli import options, site_options
from appliance.errors import Problem


def run(
    done: Annotated[int | None, typer.Option(min=1, max=10**18, help="Mark this task as done.")] = None,
    demo: options.Demo = False,
    language: options.DemoLanguage = None,
    state_dir: options.StateDir = None,
    site: site_options.Site = None,
    config: options.Config = None,
) -> None:
    """List the callback requests that are still open."""
    from appliance.cli.records import opened
    from appliance.records.moments import local, stored
    from appliance.records.tasks import finish_task, open_tasks
    from appliance.site.loading import load_site

    records = opened(config, state_dir, demo, language, site)
    zone = load_site(records.settings.site_folder).zone
    database = records.database
    if done and not finish_task(database, done, stored(datetime.now(zone), zone)):
        raise Problem(f"No open task has the number {done}; list them with `wardphone tasks`.")
    if done:
        records.audit("task.done", f"task {done}")
    records.audit("tasks.read")
    tasks = open_tasks(database)
    for task in tasks:
        print(f"{task.id}. {task.kind}, {local(task.created, zone):%Y-%m-%d %H:%M}")
        for name, value in sorted(task.details.items()):
            print(f"   {name.replace('_', ' ')}: {''.join(filter(str.isprintable, value))}")
    if not tasks:
        print("No open tasks.")
