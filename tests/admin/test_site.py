import html
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime

import pytest

from appliance.site import sheets
from appliance.site.loading import load_site
from appliance.site.settings import DEMO_SITE
from tests.admin.busy_day import FORMULA, SCRIPT

WEEKDAYS = dict.fromkeys(("mon", "tue", "wed", "thu", "fri"), "8am - 12pm, 13:00 to 17:00")
PATIENTS = "id,name,dob,phone\n1,Ruth Baker,3/4/1950,0163\n"


def site(panel):
    return load_site(panel.settings.site_folder)


def said(response):
    return html.unescape(response.text)


def row_form(panel, what, words):
    """The form of the first row that a search finds."""
    key = re.search(r"row\?key=(\w+)", panel.admin.get(f"/site/{what}", params={"q": words}).text)[1]
    return {"key": key, **sheets.find_row(sheets.read_sheet(panel.settings, what), key).cells}


def hours_seen(panel):
    """Of clinic, extended, the office hours and the public holidays."""
    return re.findall(r'name="seen" value="(\w+)"', panel.admin.get("/site/hours").text)


def preview(panel, what, content, **form):
    return panel.admin.post("/site/import", data={"what": what, **form}, files={"file": ("in.csv", content)})


def confirm(panel, previewed):
    token = re.search(r'name="token" value="(\w+)"', previewed.text)[1]
    return panel.admin.post("/site/import/confirm", data={"token": token})


def test_an_edit_goes_to_a_copy_of_the_demo_and_keeps_unused_columns(panel):
    packaged, before = (DEMO_SITE / "directory.csv").read_bytes(), site(panel).directory
    form = row_form(panel, "directory", "anita") | {"number": "+12025550100", "overflow": "Dermatology"}
    assert panel.admin.post("/site/directory/row", data=form).status_code == 303
    after = dict(site(panel).directory)
    patel = after.pop("patel")
    assert (patel.number, patel.overflow) == ("+12025550100", ("dermatology",))
    assert after.items() < before.items()
    assert (panel.settings.state_dir / "site/directory.csv").read_text().count("fictional") == 6
    assert (DEMO_SITE / "directory.csv").read_bytes() == packaged
    assert panel.audited()[-1] == ("admin", "directory.change", "Dr. Anita Patel")


def test_a_change_that_breaks_the_site_is_refused_with_the_cause(panel):
    cases = [
        ("7403", {"number": "call us"}, "cannot be dialled"),
        ("7403", {"name": " "}, "The name cannot be empty"),
        ("7403", {"key": ""}, "give each its own id"),
        ("7911", {"hours": "clinic"}, "must answer 24 hours a day"),
        ("7100", {"remove": "true"}, "still needed elsewhere"),
    ]
    for words, change, cause in cases:
        refused = panel.admin.post("/site/directory/row", data=row_form(panel, "directory", words) | change)
        assert (refused.status_code, cause in said(refused)) == (400, True)
    assert panel.settings.site_folder == DEMO_SITE


def test_admins_who_save_at_once_lose_nothing(panel):
    def save(form):
        return panel.admin.post("/site/answers/row", data=form).status_code

    forms = [row_form(panel, "answers", "valet") | {"answer": f"Use lot {lot}."} for lot in "AB"]
    forms += [{"topic": topic, "answer": "It is free."} for topic in ("wifi", "water")]
    with ThreadPoolExecutor() as pool:
        statuses = list(pool.map(save, forms))
    assert (sorted(statuses[:2]), statuses[2:]) == ([303, 400], [303, 303])
    answers = site(panel).answers
    assert answers["parking", ""].text == forms[statuses.index(303)]["answer"]
    assert {("wifi", ""), ("water", "")} <= answers.keys()


def test_a_renamed_entry_keeps_its_id_and_stays_text(panel):
    panel.admin.post("/site/directory/row", data={"name": "Lab", "number": "0142"})
    form = row_form(panel, "directory", "0142") | {"name": FORMULA, "aliases": SCRIPT}
    panel.admin.post("/site/directory/row", data=form)
    entry = site(panel).directory["lab"]
    assert (entry.name, entry.number) == (FORMULA, "0142")
    assert SCRIPT not in panel.admin.get("/site/directory").text
    assert f"lab,'{FORMULA},'0142," in panel.admin.get("/site/export/directory.csv").text
    panel.admin.post("/site/directory/row", data=row_form(panel, "directory", "0142") | {"remove": "true"})
    assert "lab" not in site(panel).directory


def test_hours_change_and_the_rest_of_site_yaml_does_not(panel):
    def save(**form):
        return panel.admin.post("/site/hours", data=form)

    form = {"name": "clinic", "seen": hours_seen(panel)[0], **WEEKDAYS}
    slip = said(save(**form, sat="9-5"))
    assert "cannot be read as a time" in slip and 'value="9-5"' in slip
    assert save(**form).status_code == 303
    expected = (DEMO_SITE / "site.yaml").read_text().replace("08:00-17:00", "08:00-12:00, 13:00-17:00")
    assert (panel.settings.site_folder / "site.yaml").read_text() == expected
    assert "Someone else has changed this" in said(save(**form, sat="09:00-10:00"))
    assert "is in use" in said(save(name="extended", seen=hours_seen(panel)[1], remove="true"))
    assert "never open" in said(save(name="nights"))

    save(name="nights", sun="8pm-6am")
    assert site(panel).calendar.is_open("nights", datetime(2031, 3, 3, 5))
    panel.admin.post("/site/hours/office", data={"office": "nights", "seen": "clinic"})
    assert site(panel).profile.office_hours == "nights"


def test_holidays_are_ticked_and_added(panel):
    year = date.today().year + 1
    form = {"seen": hours_seen(panel)[3], "public": "on", "shown": ["Veterans Day", "Christmas Day"]}
    assert panel.admin.post("/site/hours/public", data=form | {"closed": "Veterans Day"}).status_code == 303
    panel.admin.post("/site/hours/extra", data={"day": f"{year}-08-14"})
    closed = site(panel).calendar.holidays
    assert [date(year, *day) in closed for day in ((11, 11), (12, 25), (8, 14), (6, 19))] == [
        True,
        False,
        True,
        False,
    ]
    assert panel.admin.post("/site/hours/public", data=form).status_code == 400
    panel.admin.post("/site/hours/extra", data={"day": f"{year}-08-14", "remove": "true"})
    assert site(panel).profile.holidays.extra == ()


def test_a_preview_saves_nothing_and_is_not_confirmed_over_a_later_edit(panel):
    previewed = preview(panel, "answers", "topic,answer\nwifi,It is free.\nparking,On the street.")
    assert re.findall(r'class="value">(\d+)', previewed.text) == ["2", "1", "1", "13"]
    assert panel.settings.site_folder == DEMO_SITE
    panel.admin.post("/site/answers/row", data={"topic": "pets", "answer": "Only service animals."})
    assert "Someone else has changed this" in said(confirm(panel, previewed))
    assert "choose the file again" in said(confirm(panel, previewed))
    assert ("pets", "") in site(panel).answers


def test_patients_are_imported_from_memory(panel, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/no/such/folder")
    long = PATIENTS.replace("phone", "phone,note").replace("0163", "0163," + "x" * 100_000)
    long += "".join(f"{n},Ruth Baker,3/4/1950,0163,{'x' * 100_000}\n" for n in range(2, 16))
    assert "in.csv:2: birth_date is ambiguous: it reads two ways; say below" in said(
        preview(panel, "patients", long)
    )
    assert confirm(panel, preview(panel, "patients", long, order="day")).status_code == 303
    assert tuple(panel.database.execute("SELECT count(*), max(birth_date) FROM patients").fetchone()) == (
        15,
        "1950-04-03",
    )
    assert panel.audited()[-1] == ("admin", "patients.import", "15 rows")
    assert "not UTF-8" in preview(panel, "patients", b"\x89PNG\xff").text


@pytest.mark.slow
def test_a_large_directory_is_imported_searched_and_edited_in_a_browser(panel, page):
    people = "".join(f",Dr. Test Person{n},{20000 + n},,,Cardiology,,fictional\n" for n in range(5000))
    content = (DEMO_SITE / "directory.csv").read_bytes() + people.encode()
    page.goto("/site/directory")
    page.get_by_role("main").get_by_role("link", name="Import").click()
    chooser = page.get_by_label("Spreadsheet")
    assert "over the limit of 50 MB" in chooser.evaluate(
        """input => {
            const chosen = new DataTransfer();
            chosen.items.add(new File([new ArrayBuffer(50_000_001)], "huge.csv"));
            input.files = chosen.files;
            input.dispatchEvent(new Event("change", {bubbles: true}));
            return input.validationMessage;
        }"""
    )
    chooser.set_input_files({"name": "staff.csv", "mimeType": "text/csv", "buffer": content})
    page.get_by_role("button", name="Preview").click()
    page.get_by_text("5,000", exact=True).wait_for()
    page.get_by_role("button", name="Import it").click()
    page.get_by_text("Page 1 of 101").wait_for()

    page.get_by_role("searchbox").fill("person4999")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Dr. Test Person4999").click()
    page.get_by_label("Number").fill("7999")
    page.keyboard.press("Enter")
    page.get_by_text("Saved: Dr. Test Person4999").wait_for()
    assert site(panel).directory["dr_test_person4999"].number == "7999"
