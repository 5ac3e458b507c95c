"""What tools share across calls, and across reloads of the site."""

from functools import cached_property

from appliance.records.store import Store
from appliance.site.model import Site
from appliance.site.settings import Settings
from appliance.tools.embedded import EmbeddedScheduler
from appliance.tools.fhir.client import FhirClient
from appliance.tools.fhir.scheduler import FhirScheduler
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
                return FhirScheduler(self._fhir, site)
        return RequestOnly(self.store, site.zone)

    @cached_property
    def _fhir(self) -> FhirClient:
        return FhirClient(self.settings, self.outbound)

    async def close(self) -> None:
        await self.ledger.stop()
        await self.outbound.close()
