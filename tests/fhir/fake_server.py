"""A fake FHIR server, for faults and vendors' quirks. It has no socket or thread, so any clock will do.

server = FakeFhirServer(demo_resources(), conditional_create=True)  # see clinic.py
server.fault = lambda request: "drop_reply" if request.method == "POST" else None
server.attach(systems)  # before any Reception or Toolbox is made; its settings come from server.settings()
"""

import asyncio
import json
from collections import defaultdict
from datetime import datetime
from itertools import count

import httpx

from appliance.tools.outbound import Outbound

BASE = "http://127.0.0.1/fhir"  # never connected to
FAULTS = (
    "refuse_connection",
    "drop_request",  # never arrives, and the client waits in vain
    "drop_reply",  # takes effect, and the client waits in vain
    "reset_after_commit",
    "delay_commit",  # the connection breaks at once, and the request takes effect `commit_delay` later
    "slow",  # takes effect, and is answered, `commit_delay` later
    "error_before_commit",  # 503
    "error_after_commit",  # 500
)


class FakeFhirServer(httpx.AsyncBaseTransport):
    def __init__(self, resources=(), conditional_create=False):
        self.conditional_create = conditional_create
        self.fault = lambda request: None  # gives one of FAULTS, an HTTP status, a whole Response, or None
        self.on_commit = lambda resource: None
        self.latency, self.commit_delay = 0.0, 5.0  # seconds; the latency is each way
        self.page_size, self.ignored, self.bare_created = 50, set(), False
        self.requests, self.on_their_way = [], 0
        self._stored, self._serial = defaultdict(dict), count(1)
        for resource in resources:
            self.put(resource)

    def settings(self, **fhir):
        """Options for `load_settings`."""
        fhir = {"url": BASE, "drops_repeats": self.conditional_create} | fhir
        return {"outbound": {"hosts": ["127.0.0.1"]}, "fhir": fhir}

    def attach(self, systems):
        systems.outbound = Outbound(systems.settings.outbound, self)
        return systems

    def put(self, resource):
        """As the hospital's staff would: at once, whatever the version."""
        serial = next(self._serial)
        resource = {"id": f"n{serial}"} | resource | {"meta": {"versionId": str(serial)}}
        self._stored[resource["resourceType"]][resource["id"]] = resource
        return resource

    def amend(self, reference, **fields):
        return self.put(self.get(reference) | fields)

    def get(self, reference):
        kind, name = reference.split("/")
        return self._stored[kind].get(name)

    def all(self, kind, status=None):
        return [each for each in self._stored[kind].values() if status in (None, each.get("status"))]

    async def handle_async_request(self, request):
        await request.aread()
        self.requests.append(request)
        fault = self.fault(request)
        assert not isinstance(fault, str) or fault in FAULTS
        if fault == "refuse_connection":
            raise httpx.ConnectError("refused")
        if fault == "drop_request":
            await asyncio.Future()
        if isinstance(fault, httpx.Response):
            return fault
        if isinstance(fault, int) or fault == "error_before_commit":
            return _outcome(fault if isinstance(fault, int) else 503)
        arrival = self._deliver(request, self.commit_delay if fault in ("delay_commit", "slow") else 0)
        if fault == "delay_commit":
            raise httpx.ReadError("reset")
        response = await asyncio.shield(arrival)
        await asyncio.sleep(self.latency)
        if fault == "drop_reply":
            await asyncio.Future()
        if fault == "reset_after_commit":
            raise httpx.ReadError("reset")
        return _outcome(500) if fault == "error_after_commit" else response

    def _deliver(self, request, delay):
        """On a timer, as what has been sent arrives even if its sender is cancelled or killed."""
        loop = asyncio.get_running_loop()
        arrival = loop.create_future()

        def arrive():
            self.on_their_way -= 1
            try:
                arrival.set_result(self.answer(request))
            except Exception as error:  # noqa: BLE001 (a bug in the fake should fail the test, not hang it)
                arrival.set_exception(error)

        self.on_their_way += 1
        loop.call_later(self.latency + delay, arrive)
        return arrival

    def answer(self, request):
        path = request.url.path.removeprefix("/fhir/")
        if request.method == "GET" and "/" not in path:
            return self._search(path, request.url)
        if request.method == "POST":
            condition = httpx.QueryParams(request.headers.get("if-none-exist", ""))
            if self.conditional_create and condition and (same := self._matching(path, condition)):
                return httpx.Response(200, json=same[0])
            created = self._commit(request)
            return httpx.Response(201, json=None if self.bare_created else created)
        if not (current := self.get(path)):
            return _outcome(404)
        version = f'W/"{current["meta"]["versionId"]}"'
        if request.method == "GET":
            return httpx.Response(200, json=current, headers={"etag": version})
        if request.headers.get("if-match", version) != version:
            return _outcome(412)
        return httpx.Response(200, json=self._commit(request))

    def _commit(self, request):
        resource = self.put(json.loads(request.content))
        self.on_commit(resource)
        return resource

    def _search(self, kind, url):
        found = self._matching(kind, url.params)[::-1]  # newest first: it never sorts
        offset = int(url.params.get("_offset", 0))
        end = offset + self.page_size
        bundle = {"resourceType": "Bundle", "type": "searchset", "total": len(found)}
        bundle["entry"] = [{"resource": each} for each in found[offset:end]]
        if end < len(found):
            bundle["link"] = [{"relation": "next", "url": str(url.copy_set_param("_offset", end))}]
        return httpx.Response(200, json=bundle)

    def _matching(self, kind, params):
        found = self.all(kind)
        for name, value in params.multi_items():
            if name in ("start", "date") and name not in self.ignored:
                bound, sign = datetime.fromisoformat(value[2:]), {"ge": 1, "le": -1}[value[:2]]
                starts = ((each, datetime.fromisoformat(each["start"])) for each in found if "start" in each)
                found = [each for each, start in starts if sign * (start - bound).total_seconds() >= 0]
            elif name in _VALUES and name not in self.ignored:
                wanted = set(value.split(","))
                found = [each for each in found if not wanted.isdisjoint(_VALUES[name](each))]
        return found


def _references(items):
    return ["/".join(each.get("reference", "").split("/_history")[0].split("/")[-2:]) for each in items]


_VALUES = {
    "birthdate": lambda r: [r.get("birthDate")],
    "status": lambda r: [r["status"]],
    "actor": lambda r: _references(r["actor"]),
    "schedule": lambda r: _references([r["schedule"]]),
    "slot": lambda r: _references(r.get("slot", ())),
    "patient": lambda r: _references(each["actor"] for each in r["participant"]),
    "identifier": lambda r: [f"{each['system']}|{each['value']}" for each in r.get("identifier", ())],
}


def _outcome(status):
    issue = {"severity": "error", "code": "processing", "diagnostics": "about Maria Garcia"}
    return httpx.Response(status, json={"resourceType": "OperationOutcome", "issue": [issue]})
