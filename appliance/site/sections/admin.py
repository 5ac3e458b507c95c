"""The panel, and what is kept of calls."""

from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, IPvAnyAddress, model_validator

from appliance.site.sections import Port, Section

Days = Annotated[int, Field(ge=1, le=36500)]


class Admin(Section):
    address: IPvAnyAddress = IPv4Address("127.0.0.1")
    port: Port = 8080
    tls_certificate: Path | None = None
    tls_key: Path | None = None
    names: tuple[str, ...] = ()  # host names to answer to, beside the certificate's
    idle_minutes: int = Field(15, ge=1, le=480)
    lockout_tries: int = Field(5, ge=1, le=100)
    lockout_minutes: int = Field(15, ge=1, le=1440)

    @model_validator(mode="after")
    def _encrypted_off_this_machine(self) -> Self:
        if bool(self.tls_certificate) != bool(self.tls_key):
            raise ValueError("tls_certificate and tls_key go together; set both")
        if not (self.address.is_loopback or self.tls_certificate):
            raise ValueError(
                f"other machines can reach {self.address}, so the panel needs TLS; "
                "set tls_certificate and tls_key, or use the address 127.0.0.1"
            )
        return self


class Records(Section):
    record_audio: bool = False
    transcript_days: Days = 30
    recording_days: Days = 30
    call_days: Days = 400
    task_days: Days = 30
    identity_check_days: Days = 30
    appointment_days: Days = 400
