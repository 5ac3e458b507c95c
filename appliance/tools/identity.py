"""Checks who a caller is, and limits the tries against each patient across calls."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from appliance.dialogue.facts import Patient
from appliance.languages.protocol import Language
from appliance.records.database import Database, transaction
from appliance.records.moments import stored
from appliance.site.model import Site

WINDOW = timedelta(days=1)


def verify(
    database: Database,
    candidates: list[Patient],
    site: Site,
    language: Language,
    claim: Mapping[str, Any],
    now: datetime,
) -> Patient | None:
    """None alike for a stranger, a wrong detail and a locked record, so a failure gives nothing away."""
    born, name, ending = claim["birth_date"], claim["name"], str(claim["phone_ending"])
    whole, near = [], []
    for patient in candidates:
        right = (
            (patient.birth_date == born)
            + patient.phone.endswith(ending)
            + language.names_match(name, patient.name)
        )
        whole += [patient] if right == 3 else []
        near += [patient] if right >= 2 else []  # whichever detail is being guessed, the try counts
    if len(whole) > 1:  # twins whose names sound alike
        whole = [patient for patient in whole if patient.name.casefold() == name.casefold()]
    since, limit = stored(now - WINDOW, site.zone), site.profile.identity.tries_per_day
    caller = (claim["caller_id"], claim.get("caller_name"), claim.get("relation"))
    with transaction(database):
        unlocked = [patient for patient in near if _failures(database, patient, since) < limit]
        verified = whole[0] if len(whole) == 1 and whole[0] in unlocked else None
        # Tries against a locked record are not added, so that its owner is not locked out for ever.
        blamed = [] if len(whole) == 1 else unlocked
        database.executemany(
            "INSERT INTO identity_checks VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            [
                (stored(now, site.zone), patient.id, patient is verified, *caller)
                for patient in ([verified] if verified else blamed)
            ],
        )
    return verified


def _failures(database: Database, patient: Patient, since: str) -> int:
    (count,) = database.execute(
        "SELECT count(*) FROM identity_checks WHERE patient = ? AND checked > ? AND NOT passed",
        (patient.id, since),
    ).fetchone()
    return int(count)
