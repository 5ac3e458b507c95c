"""`wardphone token`: what programs send in place of a password."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import Config, Demo, DemoLanguage, StateDir

app = typer.Typer(help="Manage API tokens.", no_args_is_help=True)


@app.command()
def add(
    name: str,
    role: Annotated[
        str, typer.Option(help="monitor (metrics only), auditor, operator or admin.")
    ] = "monitor",
    days: Annotated[int | None, typer.Option(min=1, max=3650, help="Let it expire.")] = None,
    secret_file: Annotated[
        Path | None, typer.Option(help="Use this file's token. Running it again then changes nothing.")
    ] = None,
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Make a token and print it. Only its hash is kept."""
    from appliance.cli.records import opened, read_secret
    from appliance.records.sessions import add_token, token_user
    from appliance.records.users import User, checked_name

    records, name = opened(config, state_dir, demo, language), checked_name(name)
    given = read_secret(secret_file) if secret_file else None
    if given and token_user(records.database, given) == User(f"token:{name}", role):
        return print(f"Unchanged: {name} is a token already.")
    secret = add_token(records.database, name, role, days, given)
    records.audit("token.add", f"{name} as {role}")
    return print(f"Added {name} as {role}." if given else secret)


@app.command()
def revoke(
    name: str,
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Stop a token from working."""
    from appliance.cli.records import opened
    from appliance.records.sessions import revoke_token

    records = opened(config, state_dir, demo, language)
    revoke_token(records.database, name)
    records.audit("token.revoke", name)
    print(f"Revoked {name}.")


@app.command("list")
def show(
    demo: Demo = False, language: DemoLanguage = None, state_dir: StateDir = None, config: Config = None
) -> None:
    """List the tokens."""
    from appliance.cli.records import opened
    from appliance.records.sessions import list_tokens

    tokens = list_tokens(opened(config, state_dir, demo, language).database)
    for token in tokens:
        until = f"  until {datetime.fromtimestamp(token['expires']):%Y-%m-%d}" if token["expires"] else ""
        print(f"{token['name']}  {token['role']}{until}")
    if not tokens:
        print("No tokens.")
