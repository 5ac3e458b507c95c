"""`wardphone user`: who may log in to the panel."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import Config, Demo, DemoLanguage, StateDir
from appliance.errors import Problem

app = typer.Typer(help="Manage the panel's users.", no_args_is_help=True)
ROLE = "admin, operator or auditor."
PasswordFile = Annotated[
    Path | None, typer.Option(help="A file with the password. Without it, it is typed or piped in.")
]


@app.command()
def add(
    name: str,
    role: Annotated[str, typer.Option(help=f"{ROLE} By default admin for the first, then operator.")] = "",
    password_file: PasswordFile = None,
    if_missing: Annotated[
        bool, typer.Option("--if-missing", help="Leave an existing user as they are.")
    ] = False,
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Add a user. There is no default one."""
    from appliance.cli.records import opened, read_secret
    from appliance.records import users

    records, name = opened(config, state_dir, demo, language), users.checked_name(name)
    if users.find_user(records.database, name):
        if not if_missing:
            raise Problem(
                f"There is already a user named {name}; use `wardphone user password`, or --if-missing."
            )
        return print(f"Unchanged: {name} is a user already.")
    role = role or ("operator" if users.has_users(records.database) else "admin")
    users.check_role(role)
    users.add_user(records.database, name, role, users.hash_password(name, read_secret(password_file)))
    records.audit("user.add", f"{name} as {role}")
    return print(f"Added {name} as {role}, in {records.settings.state_dir}.")


@app.command()
def password(
    name: str,
    password_file: PasswordFile = None,
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Set a user's password. It logs them out, and lifts a lock-out."""
    from appliance.cli.records import opened, read_secret
    from appliance.records import users

    records = opened(config, state_dir, demo, language)
    users.set_password(records.database, name, users.hash_password(name, read_secret(password_file)))
    records.audit("user.password", name)
    print(f"{name} has a new password.")


@app.command("role")
def change_role(
    name: str,
    role: Annotated[str, typer.Argument(help=ROLE)],
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Change a user's role."""
    from appliance.cli.records import opened
    from appliance.records.users import set_role

    records = opened(config, state_dir, demo, language)
    set_role(records.database, name, role)
    records.audit("user.role", f"{name} as {role}")
    print(f"{name} is now an {role}.")


@app.command()
def unlock(
    name: str,
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Lift a lock-out."""
    from appliance.cli.records import opened
    from appliance.records import users

    records = opened(config, state_dir, demo, language)
    users.unlock(records.database, name)
    records.audit("user.unlock", name)
    print(f"{name} can try again.")


@app.command()
def remove(
    name: str,
    demo: Demo = False,
    language: DemoLanguage = None,
    state_dir: StateDir = None,
    config: Config = None,
) -> None:
    """Remove a user, and log them out."""
    from appliance.cli.records import opened
    from appliance.records.users import remove_user

    records = opened(config, state_dir, demo, language)
    remove_user(records.database, name)
    records.audit("user.remove", name)
    print(f"Removed {name}.")


@app.command("list")
def show(
    demo: Demo = False, language: DemoLanguage = None, state_dir: StateDir = None, config: Config = None
) -> None:
    """List the users."""
    from appliance.cli.records import opened
    from appliance.records.users import list_users

    records = opened(config, state_dir, demo, language)
    found = list_users(records.database, records.settings.admin)
    lines = [f"{user['name']}  {user['role']}{'  locked out' if user['locked'] else ''}" for user in found]
    print("\n".join(lines) or "No users; add the first admin with `wardphone user add NAME`.")
