"""The PBX, and our side of SIP."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, field_validator, model_validator

from appliance.site.sections import Port, Section

HOST = r"[A-Za-z0-9.-]+"
PORTS_A_CALL = 4  # RTP and RTCP, for the caller and for a transfer
SPARE_PORTS = 16  # a call has its ports before it can be refused


def _address(text: str) -> str:
    found = re.fullmatch(rf"{HOST}(?::(\d{{1,5}}))?", text.strip())
    if not found or not 0 < int(found[1] or 1) < 65536:
        raise ValueError('give a name or IPv4 address, with its port if you like, as in "pbx.example:5060"')
    return found[0]


def _number(text: str) -> str:
    if not re.fullmatch(r"[\w.+*-]{1,64}", text.strip(), re.ASCII):
        raise ValueError("give the number or name alone, without spaces or a host")
    return text.strip()


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _digits(value: object) -> object:
    return int(value) if isinstance(value, str) and value.isdecimal() else value


Codec = Literal["PCMU", "PCMA", "G722"]
Address = Annotated[str, AfterValidator(_address)]
Number = Annotated[str, AfterValidator(_number)]
Dscp = Annotated[int, Field(ge=0, le=63)]


class Pbx(Section):
    """Extension mode: we register, as a phone does."""

    host: str
    port: Port | None = None  # 5060, or 5061 with TLS
    extension: Number
    auth_name: str | None = Field(None, pattern=r'^[^\s"\\]+$')
    password: SecretStr
    proxy: Address | None = None
    backup: Address | None = None
    expires: int = Field(300, ge=10, le=86400)
    retry: int = Field(10, ge=1, le=3600)
    unregister: bool = True

    @field_validator("host")
    @classmethod
    def _host_alone(cls, host: str) -> str:
        if not re.fullmatch(HOST, host.strip()):
            raise ValueError("give a name or IPv4 address alone; the port goes in pbx.port")
        return host.strip()


class Trunk(Section):
    """Trunk mode: no registration, and calls from these peers alone."""

    peers: tuple[Address, ...] = Field(min_length=1, max_length=32)
    number: Number = "wardphone"


class Sip(Section):
    port: Port = 5060
    transport: Annotated[Literal["udp", "tcp", "tls"], BeforeValidator(_lower)] = "udp"
    ca_file: Path | None = None
    certificate: Path | None = None
    private_key: Path | None = None
    srtp: Literal["required", "optional", "off"] | None = None  # required with TLS, and otherwise off
    codecs: tuple[Codec, ...] = Field(("PCMU", "PCMA", "G722"), min_length=1)
    rtp_ports: tuple[Port, Port] = (40000, 41999)
    media_dscp: Dscp = 46
    signalling_dscp: Dscp = 24
    session_expires: int = Field(1800, ge=90, le=86400)
    dead_media: float = Field(60, ge=2, le=3600)
    present_caller: bool = True
    max_calls: int = Field(8, ge=1, le=60)
    refuse_with: Annotated[Literal[503, 486, 302], BeforeValidator(_digits)] = 503
    redirect_to: Number | None = None
    drain: float = Field(120, ge=0, le=3600)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        (first, last), needed = self.rtp_ports, PORTS_A_CALL * self.max_calls + SPARE_PORTS
        if (self.refuse_with == 302) != bool(self.redirect_to):
            raise ValueError("refuse_with = 302 and redirect_to, the number for refused calls, go together")
        if bool(self.certificate) != bool(self.private_key):
            raise ValueError("certificate and private_key go together")
        if self.transport != "tls" and (self.ca_file or self.certificate):
            raise ValueError('certificates are used only with transport = "tls"; set that, or remove them')
        if first % 2 or last - first + 1 < needed:
            raise ValueError(f"rtp_ports must start at an even port, and span {needed} for max_calls")
        return self
