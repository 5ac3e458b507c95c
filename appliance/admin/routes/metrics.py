"""Prometheus metrics. They are counts and times, and every label comes from a fixed list."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily

from appliance.admin.access import allow
from appliance.admin.web import Panel
from appliance.records.audit import LOGIN_FAILED, count_since, latest
from appliance.records.backup import BACKED_UP
from appliance.records.calls import summary
from appliance.records.database import FILE_NAME, Database
from appliance.records.health import read_health
from appliance.records.switches import closure_notice, is_switched_off
from appliance.site.settings import Settings

OUTCOMES = ("booked", "rescheduled", "cancelled", "transfer", "unreached", "callback", "hangup", "left")
router = APIRouter()


@router.get("/metrics", dependencies=[allow("monitor", "operator", "auditor")])
async def metrics(panel: Panel) -> Response:
    text = await panel.store.run(lambda database: generate_latest(_Metrics(database, panel.settings)))
    return Response(text, media_type=CONTENT_TYPE_LATEST)


@dataclass
class _Metrics:
    """Calls are counted over the last hour, since purging and erasure would make a counter run backwards."""

    database: Database
    settings: Settings

    def collect(self) -> Iterator[GaugeMetricFamily]:
        since = datetime.now(UTC) - timedelta(hours=1)
        yield from self._service()
        yield from self._calls(since)
        yield from self._records(since)

    def _service(self) -> Iterator[GaugeMetricFamily]:
        problem, status = read_health(self.database)
        yield _gauge("ready", "Whether calls can be taken.", problem is None)
        yield _gauge(
            "sip_up", "Whether SIP is listening, and registered if it must be.", not status.sip_fault
        )
        yield _gauge("site_faulty", "Whether the site's changed files were refused.", bool(status.site_fault))
        yield _gauge("switched_off", "Whether every call goes to staff.", is_switched_off(self.database))
        yield _gauge(
            "closure", "Whether the closure switch is on.", closure_notice(self.database) is not None
        )
        yield _gauge("live_calls", "Calls in progress.", len(status.calls))

    def _calls(self, since: datetime) -> Iterator[GaugeMetricFamily]:
        calls = summary(self.database, since)
        outcomes = {outcome: calls.outcomes.get(outcome, 0) for outcome in OUTCOMES}
        outcomes["other"] = calls.calls - sum(outcomes.values())
        yield _gauges("calls_last_hour", "Finished calls, by outcome.", "outcome", outcomes)
        yield _gauges("flagged_calls_last_hour", "Finished calls, by what went wrong.", "flag", calls.flags)
        for name, what, spread in (("gap", "Time to reply", calls.gap), ("stop", "Time to stop", calls.stop)):
            points = {"50": spread.p50, "90": spread.p90, "95": spread.p95} if spread else {}
            yield _gauges(f"{name}_seconds", f"{what}, over the last hour.", "percentile", points)

    def _records(self, since: datetime) -> Iterator[GaugeMetricFamily]:
        def count(query: str) -> int:
            return int(self.database.execute(f"SELECT {query}").fetchone()[0] or 0)

        yield _gauge(
            "open_tasks", "Tasks that wait for staff.", count("count(*) FROM tasks WHERE done IS NULL")
        )
        unsettled = count("count(*) FROM writes WHERE outcome IS NULL")
        yield _gauge("unsettled_writes", "Changes whose result is not yet known.", unsettled)
        failed = count_since(self.database, LOGIN_FAILED, since)
        yield _gauge("failed_logins_last_hour", "Wrong names or passwords.", failed)
        yield _gauge("audit_entries", "It falls only after a restore.", count("max(id) FROM audit"))
        backed_up = latest(self.database, BACKED_UP)
        moment = datetime.fromisoformat(backed_up).timestamp() if backed_up else 0
        yield _gauge("last_backup_timestamp_seconds", "0 if there has been none.", moment)
        state = self.settings.state_dir
        yield _gauge("database_bytes", "The size of the database.", (state / FILE_NAME).stat().st_size)
        yield _gauge("disk_free_bytes", "Space left for the state folder.", shutil.disk_usage(state).free)


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"wardphone_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"wardphone_{name}", meaning, labels=[label])
    for text, value in values.items():
        family.add_metric([text], value)
    return family
