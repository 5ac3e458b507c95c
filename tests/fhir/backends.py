"""The same patients and slots on each back end."""

import asyncio
from datetime import date, datetime

import pytest

from appliance.dialogue.facts import Patient, Visit
from appliance.tools.diary import Diary
from tests.dialogue.phone import edit
from tests.fhir.clinic import ZONE, fhir_site
from tests.fhir.desk import Desk
from tests.fhir.fake_server import FakeFhirServer

DIARIES = ("embedded", "fake_fhir", pytest.param("medplum", marks=pytest.mark.slow))
_DIARY_OF = {
    "Schedule/patel": ("dermatology", "patel"),
    "Schedule/okafor": ("cardiology", "okafor"),
    "Schedule/eye-clinic": ("eye_clinic", ""),
}


@pytest.fixture
def open_desk(request, tmp_path):
    """Call it with a back end's name, FHIR resources, and more lines for site.yaml."""
    desks = []

    def open_(backend, resources, profile="", **fhir):
        site = fhir_site(tmp_path)
        scheduler = backend if backend in ("embedded", "request_only") else "fhir"
        edit(site / "site.yaml", "scheduler: fhir", f"scheduler: {scheduler}\n{profile}")
        if backend == "medplum":
            server = request.getfixturevalue("medplum")(resources)
            desk = Desk(tmp_path, site, server, asyncio.new_event_loop(), **fhir)
        elif backend == "fake_fhir":
            desk = Desk(tmp_path, site, FakeFhirServer(resources, fhir.get("drops_repeats", False)), **fhir)
        else:
            desk = Desk(tmp_path, site)
            _fill(Diary(desk.database, ZONE), resources)
        desks.append(desk)
        return desk

    yield open_
    for desk in desks:
        desk.close()


def _fill(diary, resources):
    def local(instant):
        return datetime.fromisoformat(instant).astimezone(ZONE).replace(tzinfo=None)

    def patient(record):
        name = " ".join([*record["name"][0]["given"], record["name"][0]["family"]])
        phone = record["telecom"][0]["value"].replace("-", "")
        return Patient(record["id"], name, date.fromisoformat(record["birthDate"]), phone)

    def visit(slot):
        who, kind = _DIARY_OF[slot["schedule"]["reference"]], slot.get("appointmentType", {}).get("text", "")
        return Visit("", local(slot["start"]), local(slot["end"]), *who, kind)

    diary.save_patients(patient(each) for each in resources if each["resourceType"] == "Patient")
    diary.save_slots([visit(each) for each in resources if each.get("status") == "free"])
