"""The appliance under examination: what several checks need to know of it."""

from functools import cached_property

from appliance.records.database import FILE_NAME, Database, open_database
from appliance.records.health import NOT_RUNNING, STOPPED, Status, read_health
from appliance.site.loading import load_site
from appliance.site.model import Site
from appliance.site.settings import Settings


class Subject:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def site(self) -> Site:
        return load_site(self.settings.site_folder)

    @cached_property
    def database(self) -> Database | None:
        """None before the first start. One made here could have an owner that `serve` cannot use."""
        return open_database(self.settings) if (self.settings.state_dir / FILE_NAME).exists() else None

    def health(self) -> tuple[str | None, Status] | None:
        """None unless it is running."""
        health = read_health(self.database) if self.database else None
        return None if health and health[0] in (NOT_RUNNING, STOPPED) else health
