"""Runs every check, so that one fault does not hide the next."""

from collections.abc import Iterator

from appliance.doctor import certificates, files, headroom, scheduler, speech, telephony
from appliance.doctor.findings import Finding
from appliance.doctor.subject import Subject
from appliance.explained import EXPLAINED
from appliance.site.settings import Settings

CHECKS = {
    "site": files.site,
    "models": files.models,
    "device": speech.device,
    "voices": speech.voices,
    "certificates": certificates.check,
    "registration": telephony.registration,
    "codecs": telephony.codecs,
    "scheduler": scheduler.check,
    "headroom": headroom.check,
}


def examine(settings: Settings) -> Iterator[tuple[str, Finding]]:
    subject, said = Subject(settings), dict[str, str]()
    for name, check in CHECKS.items():
        try:
            for finding in check(subject):
                yield name, finding
        except EXPLAINED as error:
            if (first := said.setdefault(str(error), name)) != name:
                yield name, Finding("warning", f"Not checked, because of the fault under {first}.")
            else:
                yield from ((name, Finding("fault", line)) for line in str(error).splitlines())
