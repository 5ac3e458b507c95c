"""The fictional demo hospital, with its diary on a FHIR server."""

import csv
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from appliance.site.settings import DEMO_SITE
from tests.dialogue.phone import MONDAY, copy_demo, edit

ZONE = ZoneInfo("America/New_York")
ACTORS = {
    "patel": "Practitioner/patel",
    "okafor": "Practitioner/okafor",
    "eye_clinic": "HealthcareService/eyes",
}
HOURS = {"patel": (8, 9, 10, 11), "okafor": (13, 14, 15), "eye_clinic": (9,)}


def fhir_site(folder, actors=ACTORS):
    """A copy of the demo's site that names the fhir scheduler."""
    site = copy_demo(folder)
    edit(site / "site.yaml", "scheduler: embedded", "scheduler: fhir")
    header, *rows = (site / "directory.csv").read_text().splitlines()
    mapped = [f"{header},fhir", *(f"{row},{actors.get(row.split(',')[0], '')}" for row in rows)]
    (site / "directory.csv").write_text("\n".join(mapped) + "\n")
    return site


def patient(name, full_name, born, phone):
    *given, family = full_name.split()
    return {
        "resourceType": "Patient",
        "id": name,
        "name": [{"given": given, "family": family}],
        "birthDate": str(born),
        "telecom": [{"system": "phone", "value": phone}],
    }


def schedule(entry):
    return {
        "resourceType": "Schedule",
        "id": entry.replace("_", "-"),
        "actor": [{"reference": ACTORS[entry]}],
    }


def slot(entry, start, minutes=30, kind="", written_in=UTC):
    """`start` is on the hospital's clock."""
    start, diary = start.replace(tzinfo=ZONE).astimezone(UTC), schedule(entry)["id"]
    return {
        "resourceType": "Slot",
        "id": f"{diary}-{start:%Y%m%dT%H%M}",
        "schedule": {"reference": f"Schedule/{diary}"},
        "status": "free",
        "start": start.astimezone(written_in).isoformat(),
        "end": (start + timedelta(minutes=minutes)).astimezone(written_in).isoformat(),
    } | ({"appointmentType": {"text": kind}} if kind else {})


def booked_by_staff(patient_id, entry, start):
    """The busy slot, and the appointment in it."""
    taken = slot(entry, start) | {"status": "busy"}
    actors = (f"Patient/{patient_id}", ACTORS[entry])
    return taken, {
        "resourceType": "Appointment",
        "id": f"at-{taken['id']}",
        "status": "booked",
        "start": taken["start"],
        "end": taken["end"],
        "slot": [{"reference": f"Slot/{taken['id']}"}],
        "participant": [{"actor": {"reference": actor}, "status": "accepted"} for actor in actors],
    }


def demo_resources(now=MONDAY, days=12):
    """The demo's patients and slots on every weekday. DEMO-2 has cardiology at 1 pm, nine days on."""
    with (DEMO_SITE / "patients.csv").open() as file:
        people = [patient(r["id"], r["name"], r["birth_date"], r["phone"]) for r in csv.DictReader(file)]
    today = datetime.combine(now, time())
    weekdays = [day for n in range(days) if (day := today + timedelta(days=n)).weekday() < 5]
    slots = [slot(entry, day.replace(hour=h)) for day in weekdays for entry in HOURS for h in HOURS[entry]]
    appointment = booked_by_staff("DEMO-2", "okafor", today + timedelta(days=9, hours=13))
    return [*people, *map(schedule, ACTORS), *slots, *appointment]
