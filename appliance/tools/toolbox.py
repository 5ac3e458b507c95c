"""Runs the tools that flows name."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from appliance.dialogue.facts import FAILED, TIMED_OUT, TOO_LATE, TOOLS, Patient, Visit
from appliance.dialogue.meaning import When
from appliance.dialogue.moves import ToolCall, ToolResult
from appliance.languages.protocol import Language
from appliance.records.database import DatabaseError
from appliance.records.writes import Write
from appliance.site.model import Entry, Site
from appliance.tools import identity
from appliance.tools.attempt import Attempt, ToolFault
from appliance.tools.http_tools import HttpTools
from appliance.tools.openings import find_openings
from appliance.tools.request_only import RequestOnly
from appliance.tools.scheduling import Change
from appliance.tools.systems import Systems

WAIT_SECONDS = 6
_NOT_FOR_STAFF = ("closure", "closure_notice", "office", "phone_ending")
_CHANGE = TypeAdapter(Change)

log = logging.getLogger(__name__)


class Toolbox:
    def __init__(self, systems: Systems, site: Site, language: Language, now: Callable[[], datetime]) -> None:
        self._systems, self._site, self._language, self._now = systems, site, language, now
        self._scheduler = systems.scheduler(site)
        self._http = HttpTools(site, language, systems.settings, systems.outbound)

    async def run(self, call: str, tool: ToolCall) -> ToolResult:
        """A read may be cancelled. A write must not be."""
        if tool.kind == "write":
            return await self._write(call, tool)
        try:
            async with asyncio.timeout(tool.timeout):
                return await (
                    self._read(tool.name, tool.arguments) if tool.name in TOOLS else self._http.read(tool)
                )
        except TimeoutError:
            log.error("The tool %s gave no answer in %g s.", tool.name, tool.timeout)
            return ToolResult(TIMED_OUT)
        except (ToolFault, DatabaseError) as fault:
            log.error("The tool %s failed: %s.", tool.name, fault)
            return ToolResult(FAILED)

    async def send(self, write: Write, attempt: Attempt) -> ToolResult:
        """For the ledger. It uses only what was recorded, so it works after a restart."""
        if write.tool not in TOOLS:
            return await self._http.send(write, attempt)
        change, store, zone = _CHANGE.validate_python(write.payload), self._systems.store, self._site.zone
        if write.tool == "request_callback":
            outcome = await RequestOnly(store, zone, "callback").apply(change, attempt, self._now())
            return ToolResult("filed" if outcome == "requested" else outcome)
        scheduler = RequestOnly(store, zone) if write.tool == "request_appointment" else self._scheduler
        return ToolResult(await scheduler.apply(change, attempt, self._now()))

    async def _read(self, name: str, facts: Mapping[str, Any]) -> ToolResult:
        scheduler, site, now = self._scheduler, self._site, self._now()
        match name:
            case "verify_identity":
                found = await scheduler.patients(facts["birth_date"], str(facts["phone_ending"]))
                store = self._systems.store
                patient = await store.run(identity.verify, found, site, self._language, facts, now)
                return ToolResult("verified", {"patient": patient}) if patient else ToolResult("no_match")
            case "find_openings":
                return await find_openings(scheduler, site, facts, now)
            case "find_appointments":
                booked = tuple(await scheduler.appointments(facts["patient"].id, now))
                return ToolResult("found", {"appointments": booked}) if booked else ToolResult("none")
            case "wait":
                await asyncio.sleep(WAIT_SECONDS)
                return ToolResult("done")
        raise ValueError(f"no read is named {name}")

    async def _write(self, call: str, tool: ToolCall) -> ToolResult:
        facts, ledger = tool.arguments, self._systems.ledger
        patient, details = facts["patient"].id if "patient" in facts else "", self._for_staff(facts)
        if tool.name in TOOLS:
            change = self._change(tool, patient, details)
            if objection := self._against_rules(change):
                return ToolResult(objection)
            payload = _CHANGE.dump_python(change, mode="json")
        else:
            try:
                payload = self._http.payload(tool)
            except ToolFault as fault:
                log.error("The tool %s failed: %s.", tool.name, fault)
                return ToolResult(FAILED)
        write = ledger.draft(call, tool.name, patient, payload, details)
        return await ledger.perform(write, self.send, tool.timeout)

    def _change(self, tool: ToolCall, patient: str, details: dict[str, str]) -> Change:
        facts, needs = tool.arguments, TOOLS[tool.name].needs
        slot, appointment = (facts[name] if name in needs else None for name in ("slot", "appointment"))
        by = f"{facts.get('caller_name', '?')} (for their {facts['relation']})" if "relation" in facts else ""
        return Change(patient, slot, appointment, by, details)

    def _against_rules(self, change: Change) -> str | None:
        """Time has passed since these were offered, and a tool must not trust its caller to have checked."""
        if change.appointment and not self._site.may_change(change.appointment, self._now()):
            return TOO_LATE
        return "taken" if change.slot and not self._site.may_book(change.slot, self._now()) else None

    def _for_staff(self, facts: Mapping[str, Any]) -> dict[str, str]:
        details: dict[str, str] = {}
        results = {name for tool in self._site.http_tools.values() for name in tool.results}
        for name, value in facts.items():
            match value:
                case _ if name in results:  # kept apart, so that none can pass for the ledger's own words
                    details[f"looked_up_{name}"] = str(value)
                case Patient():
                    details |= {"verified_patient": value.id, "patient_phone": value.phone}
                case Entry():
                    details[name] = value.name
                case Visit():
                    who = value.clinician or value.department
                    entry = self._site.directory.get(who)
                    details[name] = f"{value.start:%Y-%m-%d %H:%M}, {entry.name if entry else who}"
                case When():
                    hours = " between {:%H:%M} and {:%H:%M}".format(*value.hours) if value.hours else ""
                    details[name] = f"{value.start:%Y-%m-%d %H:%M} to {value.end:%Y-%m-%d %H:%M}{hours}"
                case _ if name not in _NOT_FOR_STAFF and value != "" and not isinstance(value, tuple):
                    details[name] = str(value)
        return details
