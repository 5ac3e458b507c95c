"""Keeps something that is made from the site's files in step with them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from appliance.explained import EXPLAINED
from appliance.site.settings import Settings

Loaded = TypeVar("Loaded")


class Watched(Generic[Loaded]):
    def __init__(self, settings: Settings, load: Callable[[], Loaded]) -> None:
        self._settings, self._load = settings, load
        self._stamp = _stamp(settings.site_folder)
        self._loading = asyncio.Lock()
        self.current = load()
        self.fault: str | None = None

    async def refresh(self) -> bool:
        """Whether the files have changed. Faulty ones leave the last good version in use."""
        async with self._loading:
            stamp = await asyncio.to_thread(_stamp, self._settings.site_folder)
            if stamp == self._stamp:
                return False
            try:
                self.current, self.fault = await asyncio.to_thread(self._load), None
            except EXPLAINED as error:
                self.fault = str(error)
            self._stamp = stamp
            return True


def _stamp(folder: Path) -> object:
    found = []
    for path in sorted(folder.rglob("[!.]*.*")):
        with suppress(OSError):  # an editor may have just replaced it
            if not path.suffix.startswith(".py"):
                found.append((path, path.stat().st_mtime_ns, path.stat().st_size))
    return found
