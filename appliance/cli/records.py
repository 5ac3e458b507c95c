"""What the commands that read or change records share. Import it inside a command, as it is slow to load."""

import getpass
import os
import pwd
import sys
from pathlib import Path

from appliance.errors import Problem
from appliance.records.audit import Actor, AuditLog
from appliance.records.database import open_database
from appliance.site.settings import Settings, load_settings


def at_the_keyboard(settings: Settings) -> Actor:
    if os.geteuid() == 0 and settings.state_dir.exists() and (owner := settings.state_dir.stat().st_uid):
        raise Problem(f"Files made by root would lock the appliance out; run this with sudo -u '#{owner}'.")
    names = {user.pw_uid: user.pw_name for user in pwd.getpwall()}
    name = os.environ.get("SUDO_USER") or names.get(os.getuid(), str(os.getuid()))
    return Actor(f"os:{name}", "command line")


class Records:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.actor = settings, at_the_keyboard(settings)
        self.database = open_database(settings)
        self.log = AuditLog(settings)

    def audit(self, action: str, subject: str = "") -> None:
        self.log.record(self.database, self.actor, action, subject)


def opened(
    config: Path | None, state_dir: Path | None, demo: bool, language: str | None, site: Path | None = None
) -> Records:
    return Records(load_settings(config, state_dir=state_dir, demo=demo, demo_language=language, site=site))


def read_secret(file: Path | None) -> str:
    """From a file, a pipe or the keyboard; never an argument, which other users can see."""
    try:
        if file and str(file) != "-":
            return file.read_text(encoding="utf-8-sig").rstrip("\r\n")
        if not sys.stdin.isatty():
            return sys.stdin.readline().rstrip("\r\n")
    except OSError as error:
        raise Problem(f"{file}: {error.strerror}; name a file that holds only the secret.") from None
    except UnicodeDecodeError:
        raise Problem("The secret is not UTF-8 text; save it as UTF-8.") from None
    if (typed := getpass.getpass("Password: ")) != getpass.getpass("Again: "):
        raise Problem("The two passwords differ; try again.")
    return typed
