"""How the stack is set up. It needs no pjsua2."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import quote

Transport = Literal["udp", "tcp", "tls"]
Srtp = Literal["required", "optional", "off"]


@dataclass(frozen=True)
class Peer:
    """A machine that we exchange SIP with: a registrar, a proxy, or the far end of a trunk."""

    host: str
    port: int
    transport: Transport = "udp"
    domain: str | None = None  # whom it is a proxy for

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    def uri(self, number: str = "") -> str:
        """A number behind this peer or, without one, its registrar."""
        return f"<sip:{_user(number)}{self.domain or self}{self._parameters}>"

    def identity(self, number: str) -> str:
        return f"<sip:{_user(number)}{self.domain or self.host}>"

    @property
    def route(self) -> str:
        return f"<sip:{self}{self._parameters};lr>"

    @property
    def _parameters(self) -> str:
        return "" if self.transport == "udp" else f";transport={self.transport}"


def _user(number: str) -> str:
    return f"{quote(number, safe='+*')}@" if number else ""


@dataclass(frozen=True)
class Login:
    name: str
    password: str = field(repr=False)
    expires: int
    retry: int


@dataclass(frozen=True)
class Config:
    port: int
    transport: Transport
    peers: tuple[Peer, ...]  # with none, calls come straight from this machine
    user: str  # our extension, or our number on a trunk
    login: Login | None  # with one, we register with the first peer that will have us
    codecs: tuple[str, ...]
    srtp: Srtp
    rtp_ports: tuple[int, int]
    media_dscp: int
    signalling_dscp: int
    session_expires: int
    ca_file: Path | None
    certificate: Path | None
    private_key: Path | None
