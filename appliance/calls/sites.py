"""Keeps the reception in step with the site's files. A live call keeps the one that it began with."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from appliance.calls.conversation import Reception
from appliance.explained import EXPLAINED
from appliance.site.settings import Settings

log = logging.getLogger(__name__)


class CurrentSite:
    def __init__(self, settings: Settings, load: Callable[[], Reception]) -> None:
        self._settings, self._load = settings, load
        self._stamp = _stamp(settings.site_folder)
        self.reception = load()
        self.fault: str | None = None

    async def refresh(self) -> bool:
        """Whether there is a new reception. Faulty files leave the last good one in use."""
        stamp = await asyncio.to_thread(_stamp, self._settings.site_folder)
        if stamp == self._stamp:
            return False
        self._stamp = stamp
        try:
            self.reception, self.fault = await asyncio.to_thread(self._load), None
        except EXPLAINED as error:
            self.fault = str(error)
            log.error("The site's changed files are not in use: %s", error)
        return self.fault is None


def _stamp(folder: Path) -> object:
    found = []
    for path in sorted(folder.rglob("[!.]*.*")):
        with suppress(OSError):  # an editor may have just replaced it
            if not path.suffix.startswith(".py"):
                found.append((path, path.stat().st_mtime_ns, path.stat().st_size))
    return found
