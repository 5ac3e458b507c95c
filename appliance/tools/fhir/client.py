"""FHIR's reads, searches and writes over HTTP. Each fault says whether the request can have had effect."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import httpx

from appliance.errors import Problem
from appliance.site.secrets import read_secret
from appliance.site.settings import Settings
from appliance.tools.attempt import Refused, Unavailable
from appliance.tools.fhir.resources import Bundle, Json, Resource
from appliance.tools.fhir.smart import Tokens
from appliance.tools.outbound import NotConnected, Outbound, origin

PAGE_SIZE, MOST_PAGES = 500, 100
MOST_VALUES = 40  # in one URL, which servers limit to a few kilobytes
FHIR_JSON = "application/fhir+json"

Kind = TypeVar("Kind", bound=Resource)


class Conflict(Refused):
    """Someone else changed it first."""


class Missing(Refused):
    pass


class TooMany(Unavailable):
    """A search matched more than can be fetched."""


class FhirClient:
    def __init__(self, settings: Settings, outbound: Outbound) -> None:
        if not (fhir := settings.fhir):
            raise Problem("site.yaml names the fhir scheduler; add [fhir] and its url to the settings.")
        for url in filter(None, (fhir.url, fhir.token_url)):
            outbound.check(url)
        self.settings, self._outbound = fhir, outbound
        key = fhir.private_key and read_secret(settings, fhir.private_key)
        self._tokens = Tokens(outbound, fhir, key) if key else None

    async def read(self, kind: type[Kind], reference: str) -> Kind | None:
        try:
            answer = await self._request("GET", f"{self.settings.url}/{reference}", kind)
        except Missing:
            return None
        found = kind.parse(_json(answer))
        if not found.meta.version_id:
            tag = answer.headers.get("etag", "").removeprefix("W/").strip('"')
            found = kind.parse(found.raw | {"meta": found.raw.get("meta", {}) | {"versionId": tag}})
        return found

    async def search(self, kind: type[Kind], **criteria: str | list[str]) -> list[Kind]:
        """Every page. A server may ignore any criterion, and sort as it likes."""
        base = httpx.URL(self.settings.url)
        url = httpx.URL(f"{base}/{kind.__name__}", params=criteria | {"_count": str(PAGE_SIZE)})
        found: dict[str, Kind] = {}  # a page can repeat an entry when the data change under it
        for page in range(MOST_PAGES):
            bundle = Bundle.parse(_json(await self._request("GET", url, kind)))
            if bundle.reports_error:
                raise Unavailable(f"the FHIR server reported an error within a search of {kind.__name__}")
            found |= {each.id: each for each in map(kind.parse, bundle.holding(kind.__name__))}
            if not bundle.next_page:
                if page == 0 and bundle.total > len(bundle.entry):
                    break
                return list(found.values())
            try:
                url = url.join(bundle.next_page)
            except httpx.InvalidURL:
                raise Unavailable("the FHIR server's link to its next page is not a URL") from None
            if origin(url) != origin(base):
                raise Unavailable("the FHIR server's next page is elsewhere; set its base URL to fhir.url")
        raise TooMany(f"the FHIR server did not give all of a search of {kind.__name__}")

    async def search_any(
        self, kind: type[Kind], name: str, values: Sequence[str], **criteria: str | list[str]
    ) -> list[Kind]:
        """Those whose `name` is any of the values."""
        groups = (",".join(values[at : at + MOST_VALUES]) for at in range(0, len(values), MOST_VALUES))
        results = await asyncio.gather(*(self.search(kind, **{name: group}, **criteria) for group in groups))
        return list({each.id: each for found in results for each in found}.values())

    async def update(self, resource: Resource, **changes: Any) -> None:
        """Only if it is still as it was read, so a repeat or a late arrival changes nothing."""
        if not resource.meta.version_id:
            raise Refused("the FHIR server gives no versions, and without them two callers could clash")
        body = {name: value for name, value in resource.raw.items() if name != "text"}  # it would be stale
        url, version = f"{self.settings.url}/{resource.reference}", f'W/"{resource.meta.version_id}"'
        await self._request("PUT", url, type(resource), body | changes, {"if-match": version})

    async def create(self, kind: type[Kind], body: Json, unless: str) -> Kind | None:
        """None if it was created but not sent back. `unless`: the identifier that marks a repeat."""
        headers = {"prefer": "return=representation"}
        if self.settings.drops_repeats:
            headers["if-none-exist"] = f"identifier={unless}"
        answer = await self._request("POST", f"{self.settings.url}/{kind.__name__}", kind, body, headers)
        try:
            return kind.parse(_json(answer))
        except Unavailable:
            if answer.status_code == 201:
                return None
            raise

    async def _request(
        self,
        method: str,
        url: str | httpx.URL,
        kind: type[Resource],
        body: Json | None = None,
        extra: Mapping[str, str] = {},
    ) -> httpx.Response:
        headers = {"accept": FHIR_JSON, "cache-control": "no-cache", **extra}
        if body:
            headers["content-type"] = FHIR_JSON
        token = ""
        for _ in range(2):  # a token can be revoked before its time
            if self._tokens:
                try:
                    token = await self._tokens.get(rejected=token)
                except Unavailable as fault:
                    raise NotConnected(str(fault)) from None
                headers["authorization"] = f"Bearer {token}"
            answer = await self._outbound.request(
                method, url, headers=headers, json=body, timeout=self.settings.timeout_seconds
            )
            if answer.status_code != 401 or not token:
                break
        _raise_for(answer.status_code, f"{method} {kind.__name__}")
        return answer


def _raise_for(status: int, request: str) -> None:
    """The body is left out, as a server's diagnostics can name the patient."""
    said = f"the FHIR server answered {request} with HTTP {status}"
    if status in (200, 201, 204):
        return
    if status == 429:  # turned away at the door, so as good as never sent
        raise NotConnected(said)
    if status in (409, 412):
        raise Conflict(said)
    if status in (404, 410):
        raise Missing(f"{said}; check fhir.url")
    if status in (401, 403):
        raise Refused(f"{said}; check the client's rights and [fhir] in the settings")
    raise (Refused if 400 <= status < 500 and status not in (408, 499) else Unavailable)(said)


def _json(answer: httpx.Response) -> Any:
    try:
        return answer.json()
    except (ValueError, RecursionError):
        raise Unavailable("the FHIR server's answer is not JSON; check fhir.url") from None
