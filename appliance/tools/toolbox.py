"""Runs the tools that flows name. One thread at a time may use it."""

import logging
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from appliance.dialogue.facts import Patient
from appliance.dialogue.meaning import When
from appliance.dialogue.moves import ToolCall, ToolResult
from appliance.languages.protocol import Language
from appliance.records.database import Database, DatabaseError
from appliance.records.moments import stored
from appliance.records.tasks import add_task
from appliance.site.model import Entry, Site
from appliance.tools import identity
from appliance.tools.openings import find_openings
from appliance.tools.scheduling import Scheduler

log = logging.getLogger(__name__)

_NOT_FOR_STAFF = ("closure", "closure_notice", "office", "phone_ending")


class Toolbox:
    def __init__(self, database: Database, scheduler: Scheduler, site: Site, language: Language) -> None:
        self._database = database
        self._scheduler = scheduler
        self._site = site
        self._language = language

    def run(self, call: ToolCall, now: datetime) -> ToolResult:
        try:
            return self._run(call.name, call.arguments, now)
        except DatabaseError as error:  # its transaction has been rolled back
            log.error("The tool %s failed: %s", call.name, error)
            return ToolResult("error")

    def _run(self, name: str, facts: Mapping[str, Any], now: datetime) -> ToolResult:
        scheduler, site = self._scheduler, self._site
        by = f"{facts.get('caller_name', '?')} (for their {facts['relation']})" if "relation" in facts else ""
        match name:
            case "verify_identity":
                patient = identity.verify(self._database, scheduler, site, self._language, facts, now)
                return ToolResult("verified" if patient else "no_match", patient)
            case "find_openings":
                return find_openings(scheduler, site, facts, now)
            case "find_appointments":
                found = tuple(scheduler.appointments(facts["patient"].id, now))
                return ToolResult("found", found) if found else ToolResult("none")
            case "book":
                return ToolResult(scheduler.book(facts["patient"].id, facts["slot"], now, by))
            case "reschedule":
                old, new = facts["appointment"], facts["slot"]
                return ToolResult(scheduler.reschedule(facts["patient"].id, old, new, now, by))
            case "cancel":
                return ToolResult(scheduler.cancel(facts["patient"].id, facts["appointment"], now, by))
            case "request_callback":
                add_task(self._database, "callback", _for_staff(facts), stored(now, site.zone))
                return ToolResult("filed")
        raise ValueError(f"no tool is named {name}")


def _for_staff(facts: Mapping[str, Any]) -> dict[str, str]:
    details = {}
    for name, value in facts.items():
        match value:
            case Patient():
                details["verified_patient"] = value.id
            case Entry():
                details[name] = value.name
            case When():
                details[name] = value.start.isoformat(" ", "minutes")
            case _ if name not in _NOT_FOR_STAFF and value != "" and not isinstance(value, tuple):
                details[name] = str(value)
    return details
