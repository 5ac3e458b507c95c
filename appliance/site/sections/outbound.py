"""The hospital's other systems, and which hosts tools may reach."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from appliance.site.sections import Section


def _host(entry: str) -> str:
    entry = entry.strip().lower()
    if not re.fullmatch(r"([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:[1-9][0-9]{0,4})?", entry):
        raise ValueError(
            "give each host alone, or with a port, such as fhir.example.org, 10.0.0.7:8443 or [fd00::7]"
        )
    return entry


Hosts = tuple[Annotated[str, AfterValidator(_host)], ...]


class Outbound(Section):
    hosts: Hosts = ()
    allow_public: Hosts = ()  # those of the hosts that need not have a private address
    allow_http: Hosts = ()  # those that need not use TLS
    ca_file: Path | None = None

    @model_validator(mode="after")
    def _exceptions_are_listed(self) -> Self:
        for entry in (*self.allow_public, *self.allow_http):
            if entry not in self.hosts:
                raise ValueError(f"{entry} has an exception but is not in hosts; add it there, spelt alike")
        return self


class Fhir(Section):
    url: str
    client_id: str | None = Field(None, min_length=1)
    private_key: str | None = None  # the name of a secret
    key_id: str | None = Field(None, min_length=1)
    token_url: str | None = None
    scope: str = "system/Patient.read system/Schedule.read system/Slot.* system/Appointment.*"
    drops_repeats: bool = False  # whether the server honours If-None-Exist
    visit_type: Literal["appointmentType", "serviceType"] = "appointmentType"
    timeout_seconds: float = Field(8, gt=0, le=60)  # for each request

    @field_validator("url")
    @classmethod
    def _base(cls, url: str) -> str:
        if not re.fullmatch(r"(?i)https?://[^\s?#]+", url.strip()):
            raise ValueError("give the server's base with no query, such as https://fhir.example.org/r4")
        return url.strip().rstrip("/")

    @model_validator(mode="after")
    def _whole_credentials(self) -> Self:
        given = (self.client_id, self.private_key, self.key_id)
        if (any(given) or self.token_url) and not all(given):
            raise ValueError("SMART authorisation needs client_id, private_key and key_id; give all three")
        return self
