import re
from datetime import timedelta

from appliance.records.switches import closure_notice, is_switched_off
from appliance.site.editing import own_folder
from tests.admin.busy_day import SCRIPT, add_call, add_callback, menu, report_live


def test_it_shows_health_and_what_is_wrong(panel):
    assert "answers them has stopped" in panel.operator.get("/").text
    report_live(panel.database, "identify.birth_date", site_fault="directory.csv:4: no number.")
    add_callback(panel.database, "Maria Garcia")
    for path in ("/", "/live"):
        text = panel.auditor.get(path).text
        assert all(part in text for part in ("Answering", "birth date", "directory.csv:4"))
        assert re.search(r">1:\d\d<", text) and "Maria" not in text
    fault = "The PBX refused the password."
    report_live(panel.database, sip_fault=fault)
    assert f"Calls are not being answered. {fault}" in panel.admin.get("/live").text


def test_figures_cover_the_chosen_period(panel):
    assert "No calls in this period" in panel.admin.get("/").text
    for id, gap in enumerate((0.4, 0.6, 0.8)):
        add_call(panel.database, str(id), "booked", gap, stop=0.07)
    add_call(panel.database, "old", "transfer", 3.0, ago=timedelta(days=3))
    today, week = (panel.admin.get(f"/?days={days}").text.replace("\xa0", " ") for days in (1, 7))
    assert all(part in today for part in ("600 ms", "440 ms to 760 ms", "70 ms", "100%"))
    assert "Sent to staff" not in today
    assert all(part in week for part in ("Sent to staff", "25%", "3,000 ms"))


def test_the_switches_are_set_shown_and_audited(panel):
    panel.operator.post("/switches/closure", data={"on": "true", "words": f"Snow.\r\n {SCRIPT}"})
    panel.operator.post("/switches/staff", data={"on": "true"})
    assert (closure_notice(panel.database), is_switched_off(panel.database)) == (f"Snow. {SCRIPT}", True)
    panel.operator.get("/live")
    text = panel.operator.get("/").text
    assert all(
        part in text for part in ("New calls now go to staff.", "End the closure", "Answer calls again")
    )
    assert SCRIPT not in text

    assert (
        panel.operator.post("/switches/closure", data={"on": "true", "words": "x" * 301}).status_code == 400
    )
    assert panel.auditor.post("/switches/staff", data={"on": "false"}).status_code == 403
    for switch in ("closure", "staff"):
        panel.admin.post(f"/switches/{switch}", data={"on": "false"})
    assert (closure_notice(panel.database), is_switched_off(panel.database)) == (None, False)
    actions = {action for _, action, _ in panel.audited()}
    assert actions >= {"closure.on", "closure.off", "calls_to_staff.on", "calls_to_staff.off"}


def test_the_panel_starts_with_faulty_site_files_and_recovers_when_they_are_mended(run_panel, settings):
    settings.state_dir.mkdir()
    profile = own_folder(settings) / "site.yaml"
    good = profile.read_text()
    profile.write_text("name: [")
    with run_panel(settings) as panel:
        report_live(panel.database)
        assert panel.anonymous.get("/healthz").json()["ready"]
        pages = {path: panel.admin.get(path) for path in menu(panel.admin.get("/").text)}
        assert all(page.status_code == 200 or "site.yaml" in page.text for page in pages.values())
        assert {pages[path].status_code for path in ("/", "/calls", "/tasks", "/audit")} == {200}
        assert "site.yaml" in pages["/"].text and pages["/tuning"].status_code == 503
        assert panel.admin.post("/switches/staff", data={"on": "true"}).status_code == 303
        profile.write_text(good)
        assert panel.admin.get("/tuning").status_code == 200
        assert "site.yaml" not in panel.admin.get("/").text
