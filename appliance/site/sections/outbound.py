"""The hospital's other systems, and which hosts tools may reach."""

from appliance.site.sections import Section


class Outbound(Section):
    hosts: tuple[str, ...] = ()


class Fhir(Section):
    url: str
