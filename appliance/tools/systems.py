"""What tools share across calls, and across reloads of the site."""

from appliance.errors import Problem
from appliance.records.store import Store
from appliance.site.model import Site
from appliance.site.settings import Settings
from appliance.tools.embedded import EmbeddedScheduler
from appliance.tools.ledger import Ledger
from appliance.tools.outbound import Outbound
from appliance.tools.request_only import RequestOnly
from appliance.tools.scheduling import Scheduler


class Systems:
    def __init__(self, settings: Settings, store: Store, owner: str = "chat") -> None:
        self.settings, self.store = settings, store
        self.ledger = Ledger(store, owner)
        self.outbound = Outbound(settings.outbound)

    def scheduler(self, site: Site) -> Scheduler:
        match site.profile.scheduler:
            case "embedded":
                return EmbeddedScheduler(self.store, site.zone)
            case "fhir":
                raise Problem("site.yaml names the fhir scheduler; add [fhir] to the settings.")
        return RequestOnly(self.store, site.zone)

    async def close(self) -> None:
        await self.ledger.stop()
        await self.outbound.close()
