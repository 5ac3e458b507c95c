"""Reads from the scheduler, as a call would."""

import asyncio
import time
from contextlib import aclosing
from datetime import date, datetime, timedelta

from appliance.doctor.findings import Finding, Findings
from appliance.doctor.subject import Subject
from appliance.records.database import DatabaseError
from appliance.records.store import Store
from appliance.site.model import Site
from appliance.tools.attempt import ToolFault
from appliance.tools.scheduling import Scheduler
from appliance.tools.systems import Systems

AHEAD = timedelta(days=30)
WITHIN, SLOW = 20.0, 3.0  # seconds for one read
MOST_DEPARTMENTS = 20
NOBODY = date(1880, 1, 2)  # a birth date that fetches no living patient's record


def check(subject: Subject) -> Findings:
    kind = subject.site.profile.scheduler
    if kind == "request_only":
        yield Finding("ok", "There is no diary: requests go to staff.")
    elif kind == "embedded" and not subject.database:
        yield _empty(subject)
    else:
        yield from asyncio.run(_read(subject))


async def _read(subject: Subject) -> list[Finding]:
    site, systems = subject.site, Systems(subject.settings, Store(subject.database))
    mapped = {entry.department or entry.id for entry in site.directory.values() if entry.fhir}
    embedded = site.profile.scheduler == "embedded"
    entries = [e.id for e in site.directory.values() if not e.person] if embedded else sorted(mapped)
    try:
        scheduler, began = systems.scheduler(site), time.monotonic()
        await asyncio.wait_for(scheduler.patients(NOBODY, "0000"), WITHIN)
        seconds = time.monotonic() - began
        entries = entries if embedded else entries[:MOST_DEPARTMENTS]
        free = [entry for entry in entries if await _has_slot(scheduler, site, entry)]
    except TimeoutError:
        return [Finding("fault", f"The scheduler gave no answer in {WITHIN:g} s; check it, and the network.")]
    except (ToolFault, DatabaseError) as fault:
        return [Finding("fault", f"The scheduler could not be read: {fault}.")]
    finally:
        await systems.close()
    took = f"A patient search took {seconds * 1000:.0f} ms"
    return [
        Finding("warning", f"{took}, which callers will notice; look into the server's load.")
        if seconds > SLOW
        else Finding("ok", f"{took}."),
        Finding("ok", f"Free slots within {AHEAD.days} days: {', '.join(free)}.")
        if free
        else _empty(subject),
    ]


async def _has_slot(scheduler: Scheduler, site: Site, entry: str) -> bool:
    now = datetime.now(site.zone).replace(tzinfo=None)
    async with asyncio.timeout(WITHIN), aclosing(scheduler.free_slots(entry, now, now + AHEAD)) as slots:
        return await anext(slots, None) is not None


def _empty(subject: Subject) -> Finding:
    if subject.site.profile.scheduler == "fhir":
        cure = "check the fhir column of directory.csv"
    elif subject.settings.demo:
        return Finding("ok", "The demo's diary is filled when it starts.")
    else:
        cure = "add some with `wardphone import schedules`"
    return Finding("warning", f"No slot is free within {AHEAD.days} days; {cure}.")
