"""The panel, and what is kept of calls."""

from pydantic import Field, SecretStr

from appliance.site.sections import Port, Section


class Admin(Section):
    port: Port = 8080
    api_token: SecretStr | None = Field(None, min_length=20)


class Records(Section):
    record_audio: bool = False
