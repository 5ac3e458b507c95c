"""The PBX, and our side of SIP."""

import re
from typing import Literal

from pydantic import Field, SecretStr, field_validator

from appliance.site.sections import Port, Section

Codec = Literal["PCMU", "PCMA", "G722"]


class Pbx(Section):
    host: str
    port: Port = 5060
    extension: str = Field(pattern=r"^[\w.+-]+$")
    password: SecretStr
    expires: int = Field(300, ge=10, le=86400)
    retry: int = Field(10, ge=1, le=3600)

    @field_validator("host")
    @classmethod
    def _host_alone(cls, host: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9.-]+", host.strip()):
            raise ValueError("give a name or IPv4 address alone; the port goes in pbx.port")
        return host.strip()


class Sip(Section):
    port: Port = 5060
    codecs: tuple[Codec, ...] = Field(("PCMU", "PCMA", "G722"), min_length=1)
    max_calls: int = Field(8, ge=1, le=64)
