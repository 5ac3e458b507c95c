"""What holds for every page of the panel, in a real browser."""

from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe

from appliance.records.switches import closure_notice
from tests.admin.busy_day import DAY, SCRIPT, fill, menu, report_live

TABLET = {"width": 768, "height": 1024}


def test_each_role_is_offered_exactly_the_pages_that_it_may_open(panel):
    every_page = menu(panel.admin.get("/").text)
    assert len(every_page) > 10
    for client in (panel.admin, panel.operator, panel.auditor):
        assert menu(client.get("/").text) == [
            path for path in every_page if client.get(path).status_code == 200
        ]


@pytest.mark.slow
def test_every_page_is_accessible_fits_a_tablet_and_keeps_names_as_text(panel, page):
    fill(panel)
    panel.admin.post("/chat/start")
    panel.admin.post("/chat", data={"text": "where do I park"})
    axe, faults, fetched = Axe(), {}, set()
    page.on("request", lambda request: fetched.add(urlsplit(request.url).netloc))
    page.set_viewport_size(TABLET)

    def check():
        found = [(rule["id"], rule["nodes"][0]["html"]) for rule in axe.run(page).response["violations"]]
        found += ["too wide"] * page.evaluate("document.documentElement.scrollWidth > innerWidth")
        found += ["inline code"] * page.locator("script:not([src]), style").count()
        if found:
            faults[page.url] = found

    page.goto("/site/import")
    page.get_by_label("Spreadsheet").set_input_files(panel.settings.site_folder / "directory.csv")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Import it").wait_for()
    check()
    paths = [f"/diary?day={DAY}" if path == "/diary" else path for path in menu(page.content())]
    for path in [
        *paths,
        f"/calls/{0:032x}",
        "/site/directory/row",
        "/site/answers/row",
        "/account",
        "/absent",
    ]:
        assert page.goto(path).status == (404 if path == "/absent" else 200), path
        check()
        if path.startswith(("/tasks", "/diary")):
            assert SCRIPT in page.get_by_role("main").inner_text()
    page.get_by_role("button", name="Log out").click()
    page.get_by_role("button", name="Log in").wait_for()
    check()
    assert faults == {}
    assert fetched - {""} == {urlsplit(panel.url).netloc}


@pytest.mark.slow
def test_the_overview_works_by_keyboard_and_refreshes_by_itself(panel, page):
    def tab_to(name):
        for _ in range(30):
            page.keyboard.press("Tab")
            focused = page.locator(":focus")
            assert focused.evaluate("element => getComputedStyle(element).outlineStyle") == "solid"
            if focused.evaluate("element => (element.labels?.[0] ?? element).innerText") == name:
                return
        pytest.fail(f"Tab never reaches {name}")

    page.goto("/")
    tab_to("Skip to the page")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.tagName") == "MAIN"
    tab_to("What callers are told")
    page.keyboard.type("Closed for ")
    report_live(panel.database, "identify.birth_date")
    page.get_by_text("birth date").wait_for()
    page.keyboard.type("snow.")
    tab_to("Start the closure")
    page.keyboard.press("Enter")
    page.get_by_text("A closure is on.").wait_for()
    assert closure_notice(panel.database) == "Closed for snow."

    panel.database.execute("DELETE FROM sessions")
    page.wait_for_url("**/login?*")
