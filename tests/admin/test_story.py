"""An admin hears "it keeps cutting off elderly callers", finds them, sees why, tries a fix and applies it."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from appliance.records.calls import save_call
from appliance.records.tunings import current_tuning
from tests.review.made import made

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def calls(installed):
    """Made before the browser starts, since its event loop would keep the rig's out of this thread."""
    return [made(name) for name in ("plain", "barge_in", "cut_off", "cut_off_again", "yes_ignored")]


def tab_to(page, target):
    for _ in range(80):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"the keyboard never reaches {target}")


def follow(page, target):
    tab_to(page, target)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def check(page):
    assert not [(rule["id"], rule["nodes"][0]["html"]) for rule in Axe().run(page).response["violations"]]
    assert not page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_the_story_by_keyboard_on_a_tablet(calls, panel, page):
    for call in calls:
        save_call(panel.database, call)
    page.set_viewport_size({"width": 768, "height": 1024})
    page.goto("/calls")
    follow(page, page.get_by_role("link", name="Caller cut off"))
    expect(page.locator("tbody tr")).to_have_count(2)
    check(page)

    follow(page, page.locator("tbody a").last)
    why = page.get_by_role("region", name="What went wrong")
    expect(why).to_contain_text(re.compile(r"paused for 1\.\d\ss.*because the request seemed finished"))
    expect(page.get_by_role("region", name="Conversation")).to_contain_text("It is the one on Tuesday")
    expect(page.locator(".stave .finding")).to_have_count(1)
    check(page)

    page.go_back()
    follow(page, page.get_by_role("link", name="Try a fix on these calls"))
    tab_to(page, page.get_by_role("radio", name="As installed"))
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.get_by_label("Shortest wait")).to_have_attribute("placeholder", "2.7")
    follow(page, page.get_by_role("button", name="Try", exact=True))
    trial = page.get_by_role("region", name="What your draft would have done in 2 calls")
    expect(trial.locator(".figure").first).to_contain_text("2 →becomes 0")
    expect(trial.locator(".figure").nth(1)).to_contain_text(re.compile(r"0\.\d+ →becomes 2\.\d+"))
    assert current_tuning(panel.database)[0] == 0
    check(page)

    tab_to(page, page.get_by_label("Note", exact=True))
    page.keyboard.type("Elderly callers were cut off")
    follow(page, page.get_by_role("button", name="Apply"))
    expect(page.get_by_role("status")).to_contain_text("Version 1 is in use for new calls")
    expect(page.get_by_role("region", name="History")).to_contain_text("Elderly callers were cut off")
    assert current_tuning(panel.database)[1].as_data() == {"turns": {"preset": "patient"}}
    check(page)


def test_a_time_in_the_conversation_plays_the_recording_from_there(calls, panel, page):
    save_call(panel.database, calls[0])
    page.goto("/calls/plain")
    birth_date = page.get_by_role("row", name="September").get_by_role("button")
    birth_date.press("Enter")
    expect(page.locator(".playhead[visibility=visible]")).to_have_count(1)
    expect(page.locator("audio")).to_have_js_property("readyState", 4)
    assert page.locator("audio").evaluate("audio => audio.currentTime") >= float(
        birth_date.get_attribute("data-at")
    )
    check(page)
