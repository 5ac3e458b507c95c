"""The only way from a tool to the network. It reaches listed hosts, at addresses that it has checked."""

import asyncio
import logging
import socket
import ssl
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing
from functools import cached_property
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, cast

import httpx

from appliance.errors import Problem
from appliance.site.sections import outbound
from appliance.tools.attempt import Unavailable

LARGEST_ANSWER = 4 * 2**20  # bytes
REDIRECTS = 3
CONNECT_SECONDS = 2.0

_PRIVATE = [ip_network(each) for each in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")]
# Clouds' metadata services, other than the link-local one that most use.
_METADATA = {
    ip_address(each)
    for each in ("fd00:ec2::254", "fd00:ec2::23", "fd20:ce::254", "100.100.100.200", "168.63.129.16")
}
_PORTS = {"http": 80, "https": 443}

Resolver = Callable[[str], Awaitable[list[str]]]

# httpx logs each URL, and httpcore each answer's headers. Both can name a patient.
for _library in ("httpx", "httpcore"):
    logging.getLogger(_library).setLevel(logging.WARNING)


class NotConnected(Unavailable):
    """No connection was made, so nothing was sent."""


async def _look_up(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


class Outbound:
    def __init__(
        self,
        rules: outbound.Outbound,
        transport: httpx.AsyncBaseTransport | None = None,
        resolve: Resolver = _look_up,
    ) -> None:
        self._rules, self._transport, self._resolve = rules, transport, resolve
        # One for each name, as a connection that was verified for one must not serve another.
        self._pools: dict[str, httpx.AsyncBaseTransport] = {}

    def check(self, url: str) -> None:
        """All that can be known without the network, which may come up after we do."""
        try:
            parsed = httpx.URL(url)
        except httpx.InvalidURL:
            raise Problem("A URL cannot be read; write it as https://host:port/path.") from None
        if objection := self._objection(parsed):
            raise Problem(f"Wardphone may not connect: {objection}.")
        if self._rules.ca_file:
            _ = self._trust

    async def request(
        self,
        method: str,
        url: str | httpx.URL,
        *,
        headers: Mapping[str, str] | None = None,
        params: Any = None,
        content: bytes | str | None = None,
        json: Any = None,
        data: Mapping[str, str] | None = None,
        timeout: float = 30.0,
        follow_redirects: bool = True,
    ) -> httpx.Response:
        """The whole answer, whatever its status. Only a GET is redirected: any other gets its 3xx back.

        A GET that changes something must turn `follow_redirects` off. `params` replace the URL's query.
        """
        try:
            request = httpx.Request(
                method, url, headers=headers, params=params or None, content=content, json=json, data=data
            )
        except (httpx.InvalidURL, ValueError):
            raise NotConnected("its URL or a header holds a character that HTTP cannot carry") from None
        response = await self._send(request, timeout)
        for _ in range(REDIRECTS):
            if not (follow_redirects and request.method == "GET" and response.has_redirect_location):
                break
            try:
                target = request.url.join(response.headers["location"])
                # Any header could hold a credential.
                same = origin(target) == origin(request.url)
                request = httpx.Request("GET", target, headers=request.headers if same else None)
                response = await self._send(request, timeout)
            except httpx.InvalidURL:
                raise Unavailable(f"{_name(request.url)} redirected to what is not a URL") from None
            except NotConnected as fault:
                raise Unavailable(f"a redirect was not followed: {fault}") from None
        return response

    async def close(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].aclose()

    async def _send(self, request: httpx.Request, timeout: float) -> httpx.Response:
        url = request.url
        if objection := self._objection(url):
            raise NotConnected(objection)
        cause = ""
        for address in await self._addresses(url):
            try:
                async with asyncio.timeout(timeout):
                    return await self._exchange(request, address)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
                cause = _why_not_connected(error)
            except httpx.LocalProtocolError:
                raise NotConnected("a header holds a character that HTTP cannot carry") from None
            except TimeoutError:
                raise Unavailable(f"{_name(url)} gave no answer in {timeout:g} s") from None
            except (httpx.HTTPError, OSError) as error:  # its words may quote what was sent
                raise Unavailable(f"{_name(url)} broke off ({type(error).__name__})") from None
        raise NotConnected(f"{_name(url)} {cause}")

    async def _exchange(self, request: httpx.Request, address: str) -> httpx.Response:
        """A bare transport, unlike a client, has no proxy, no cookies and no redirects."""
        host = request.url.raw_host.decode()
        if host not in self._pools:
            # Idle connections are dropped before servers drop them, which would leave a write in doubt.
            limits = httpx.Limits(max_connections=64, keepalive_expiry=2)
            self._pools[host] = self._transport or httpx.AsyncHTTPTransport(self._trust, limits=limits)
        pinned = httpx.Request(
            request.method,
            request.url.copy_with(host=address),
            headers=request.headers,
            stream=request.stream,
            extensions={
                "sni_hostname": host,
                "timeout": {"connect": CONNECT_SECONDS, "pool": CONNECT_SECONDS},
            },
        )
        pinned.headers["accept-encoding"] = "identity"  # so that the limit on size holds
        body = bytearray()
        async with aclosing(await self._pools[host].handle_async_request(pinned)) as answer:
            if answer.headers.get("content-encoding", "identity").lower() != "identity":
                raise Unavailable(f"{_name(request.url)} compressed its answer, though asked not to")
            async for part in cast(httpx.AsyncByteStream, answer.stream):
                body += part
                if len(body) > LARGEST_ANSWER:
                    raise Unavailable(f"{_name(request.url)} answered with over {LARGEST_ANSWER >> 20} MiB")
        return httpx.Response(
            answer.status_code, headers=answer.headers, content=bytes(body), request=request
        )

    async def _addresses(self, url: httpx.URL) -> list[str]:
        if _literal(url.host):
            return [url.host]
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                found = await self._resolve(url.raw_host.decode())
        except (OSError, UnicodeError):
            found = []
        objections = {address: self._objection_to(ip_address(address), url) for address in found}
        if allowed := [address for address, objection in objections.items() if not objection]:
            return allowed
        raise NotConnected(next(iter(objections.values()), f"{_name(url)} has no address; check the DNS"))

    def _objection(self, url: httpx.URL) -> str:
        if url.scheme not in _PORTS or not url.host or not 0 < origin(url)[2] < 65536:
            return "a URL has no scheme, no host or a bad port; write it as https://host:port/path"
        if url.userinfo:
            return f"the URL for {_name(url)} holds a user or password; send a secret in a header instead"
        if not _among(url, self._rules.hosts):
            return f"{_name(url)} is not on the allow-list; add it to outbound.hosts in the settings"
        if address := _literal(url.host):
            return self._objection_to(address, url)
        return "" if url.host == "localhost" else self._objection_to_scheme(url)

    def _objection_to(self, address: IPv4Address | IPv6Address, url: httpx.URL) -> str:
        address = getattr(address, "ipv4_mapped", None) or address
        if address.is_loopback:
            return ""
        unusable = address.is_unspecified or address.is_multicast or address.is_reserved
        if unusable or address.is_link_local or address in _METADATA:
            return f"{_name(url)} has a link-local, metadata or reserved address; give it a private one"
        if not any(address in network for network in _PRIVATE) and not _among(url, self._rules.allow_public):
            return f"{_name(url)} has a public address; use a private one, or add it to outbound.allow_public"
        return self._objection_to_scheme(url)

    def _objection_to_scheme(self, url: httpx.URL) -> str:
        if url.scheme == "https" or _among(url, self._rules.allow_http):
            return ""
        return f"{_name(url)} would be reached without TLS; use https, or add it to outbound.allow_http"

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        if path := self._rules.ca_file:
            try:
                context.load_verify_locations(path)
            except OSError as error:
                cause = "It holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
                raise Problem(f"outbound.ca_file {path}: {cause}; name your CA's PEM file.") from None
        return context


def origin(url: httpx.URL) -> tuple[str, str, int]:
    return url.scheme, url.host, _PORTS.get(url.scheme, 0) if url.port is None else url.port


def _name(url: httpx.URL) -> str:
    return url.netloc.decode()


def _among(url: httpx.URL, entries: tuple[str, ...]) -> bool:
    host = f"[{url.host.lower()}]" if ":" in url.host else url.raw_host.decode()
    return host in entries or f"{host}:{origin(url)[2]}" in entries


def _literal(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _why_not_connected(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"has a certificate that is not trusted ({cause.verify_message}); check outbound.ca_file"
    return "took no connection; check that it is running, and the firewall"
