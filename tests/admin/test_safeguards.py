"""The pages for users, privacy and the audit log, and the metrics."""

import re
import zipfile
from datetime import UTC, datetime

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from appliance import events as e
from appliance.demo.seed import seed
from appliance.records.audit import Actor, AuditLog
from appliance.records.calls import FinishedCall, save_call
from appliance.records.tasks import add_task
from appliance.site.loading import load_site

HOSTILE = "=cmd() <script>alert(1)</script>"


def add_a_call(panel):
    events = [e.Commit(1.0, 1, "speech", "James Wilson", "silence", 1), e.Identified(2.0, "DEMO-2")]
    events.append(e.Acted(3.0, "transfer", "oncology"))
    save_call(panel.database, FinishedCall("c1", datetime.now(UTC), "main", "2025550177", events))
    add_task(panel.database, "callback", {"name": "James Wilson"}, datetime.now(UTC).isoformat(), "DEMO-2")


def test_metrics_count_and_name_nobody(panel):
    add_a_call(panel)
    text = panel.with_token("monitor").get("/metrics").text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {
        (sample.name.removeprefix("wardphone_"), *sample.labels.values()): sample.value for sample in samples
    }
    assert [values[key] for key in (("calls_last_hour", "transfer"), ("open_tasks",), ("ready",))] == [
        1,
        1,
        0,
    ]
    assert not [word for word in ("Wilson", "2025550177", "DEMO-2", "oncology") if word in text]


def test_the_log_is_paged_filtered_and_exported_as_text(panel):
    log = AuditLog(panel.settings)
    for subject in (HOSTILE, *map(str, range(55))):
        log.record(panel.database, Actor("kim", ""), "call.read", subject)
    first = panel.auditor.get("/audit?who=kim&since=&until=2100-01-01").text
    assert "before=7" in first
    older = panel.auditor.get("/audit?who=kim&before=7").text
    assert ("&lt;script&gt;alert" in older, "<script>alert" in older) == (True, False)
    assert f",'{HOSTILE}," in panel.auditor.get("/audit/export?subject=CMD").text
    assert "not a date" in panel.auditor.get("/audit?since=9999-99").text
    assert [action for _, action, _ in panel.audited()[-3:]] == ["audit.read", "audit.read", "audit.export"]
    assert panel.auditor.get("/api/audit/verify").json()["faults"] == []
    panel.database.execute("UPDATE audit SET who = 'lee' WHERE id = 9")
    assert "Entry 9 has been altered" in panel.auditor.get("/audit/verify").text


def test_whatever_shows_a_patient_is_audited(panel):
    add_a_call(panel)
    pages = [route.path for route in panel.app.routes if "GET" in route.methods]
    showing = []
    for path in (page.replace("{call}", "c1").replace("{id}", "c1") for page in pages):
        before = len(panel.audited())
        text = panel.admin.get(path).text
        if (
            re.search("Wilson|555.?0177", text) and path != "/chat"
        ):  # which lists the demo's fictional patients
            showing.append(path)
            assert len(panel.audited()) > before, path
    assert "/tasks" in showing


@pytest.mark.slow
def test_an_admin_logs_in_by_keyboard_and_exports_and_erases_a_patient(page, panel):
    def check_accessibility():
        assert not Axe().run(page).response["violations"], page.url

    seed(panel.database, load_site(panel.settings.site_folder), datetime.now())
    add_a_call(panel)
    page.context.clear_cookies()
    page.goto("/privacy")
    check_accessibility()
    expect(page.get_by_label("Name")).to_be_focused()
    page.keyboard.type("admin")
    page.keyboard.press("Tab")
    page.keyboard.type(f"{panel.password}\n")
    page.get_by_label("Full name").fill("james wilson")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="James Wilson").click()
    expect(page.get_by_text("Appointments still to come: 1")).to_be_visible()
    check_accessibility()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a copy").click()
    assert b"James Wilson" in zipfile.ZipFile(download.value.path()).read("transcripts.csv")
    page.get_by_label("I am sure").check()
    page.get_by_role("button", name="Erase these records").click()
    expect(page.get_by_role("status")).to_contain_text("Records erased: 4")
    page.goto("/audit")
    page.get_by_role("link", name="Verify the log").click()
    expect(page.get_by_role("status")).to_contain_text("The log is whole")
    expect(page.get_by_role("cell", name="Erased", exact=True)).to_have_count(2)
    check_accessibility()
    for path in ("/users", "/account"):
        page.goto(path)
        check_accessibility()
