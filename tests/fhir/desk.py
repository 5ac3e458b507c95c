"""Uses a scheduler as the toolbox does, on any back end, from plain test code."""

import uuid
from datetime import datetime

from appliance.calls.conversation import Reception
from appliance.records.database import open_database
from appliance.site.loading import load_site
from appliance.site.settings import load_settings
from appliance.tools.attempt import Attempt
from appliance.tools.scheduling import Change
from appliance.tools.systems import Systems
from tests.calls.simulation import SkippingLoop
from tests.dialogue.phone import MONDAY, Call, InlineStore

SOON, FAR = MONDAY.replace(hour=11), datetime(2028, 1, 1)


def attempt(earlier=None, in_time=True):
    """With `earlier`, the same write as a restart would find it."""

    async def save(_steps):
        pass

    key, sent = (earlier.key, earlier.sent) if earlier else (uuid.uuid4().hex, ())
    return Attempt(key, sent, lambda: in_time, save)


class Desk:
    """One appliance. `server` is the fake, a Medplum repository, or None for the site's own diary."""

    def __init__(self, folder, site, server=None, loop=None, **fhir):
        options = server.settings(**fhir) if server else {}
        folders = {"state_dir": folder / "state", "key_file": folder / "key", "secrets_dir": folder}
        self.settings = load_settings(site=site, **folders, **options)
        self.database = open_database(self.settings)
        self.database.execute("PRAGMA synchronous = OFF")
        self.server, self.site, self.now = server, load_site(site), MONDAY
        self.loop = loop or SkippingLoop()
        self.run = self.loop.run_until_complete
        self.systems = Systems(self.settings, InlineStore(self.database))
        if hasattr(server, "attach"):
            server.attach(self.systems)
        self.scheduler = self.systems.scheduler(self.site)

    def close(self):
        self.run(self.systems.close())
        self.loop.close()

    def free(self, entry="dermatology", start=SOON, end=FAR):
        async def collect():
            return [slot async for slot in self.scheduler.free_slots(entry, start, end)]

        return self.run(collect())

    def booked(self, patient="DEMO-1"):
        return self.run(self.scheduler.appointments(patient, self.now))

    def apply(self, slot=None, old=None, patient="DEMO-1", trying=None):
        change = Change(patient, slot, old, details={"name": "Fictional"})
        return self.run(self.scheduler.apply(change, trying or attempt(), self.now))

    def call(self, *turns, dial="main"):
        if not hasattr(self, "reception"):
            self.reception = Reception(self.systems, None, clock=lambda: self.now)
        return Call(self, dial, "").say(*turns)
