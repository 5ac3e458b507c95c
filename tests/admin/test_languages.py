"""The panel in Korean. The site is English, so that nothing is Korean by chance."""

import html
import re
from collections import deque
from urllib.parse import parse_qsl, urlsplit

import pytest

from appliance import events as e
from appliance.demo import demo_folder
from appliance.records import users
from appliance.records.calls import save_call
from appliance.site.settings import DEMO_SITE, load_settings
from tests.admin.busy_day import DAY, fill, report_live
from tests.review.scripted_calls import CUT_OFF, fake_call

ENGLISH = re.compile(r"(?<![\w./-])[A-Za-z][a-z']+(?: [a-z][a-z']*)+(?![\w./-]\w)")  # two words or more
READ_OUT = re.compile(r'\b(?:aria-label|title|placeholder|data-confirm|data-busy|data-too-large)="(.*?)"')


@pytest.fixture(scope="module")
def korean(run_panel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("korean")
    with run_panel(load_settings(state_dir=folder / "state", demo=True, key_file=folder / "key")) as panel:
        users.set_language(panel.database, "admin", "ko")
        yield panel


def language_of(response):
    return re.search(r'<html lang="(\w+)"', response.text)[1]


def english_in(page):
    page = re.sub(r"(?s)<code.*?</code>|`.*?`", "|", page)
    text = "|".join([re.sub(r"<[^>]*>", "|", page), *READ_OUT.findall(page)])
    return set(ENGLISH.findall(html.unescape(text)))


@pytest.mark.slow
def test_no_page_has_english_but_the_sites_and_the_callers_own(korean):
    fill(korean)
    then = [e.LlmWrote(9, 9, 9), e.LlmRefused(9, "claim", "예약"), e.TargetTried(9, "er", "no_answer")]
    save_call(korean.database, fake_call("cut", CUT_OFF, then=then, audio=bytes(64)))
    report_live(korean.database, "main.request", sip_fault="Registering with the PBX.")
    korean.admin.post("/chat/start")
    korean.admin.post("/tuning", data={"version": 0, "preset": "patient", "resume": "false"})
    korean.admin.post("/users/tokens", data={"name": "reports", "role": "monitor"})
    directory = {"file": ("directory.csv", (DEMO_SITE / "directory.csv").read_bytes())}
    pages = [
        korean.admin.post("/site/import", data={"what": "directory"}, files=directory),
        korean.admin.post("/privacy", data={"patient": "P0"}),
        korean.anonymous.get("/login?language=ko"),
        *(korean.admin.get(f"/site/import?what={what}") for what in ("hours", "patients", "schedules")),
    ]
    trials = [f"/tuning?version=1&mode=vad&on={on}" for on in ("lab", "latest")]
    waiting, kinds = deque(["/", "/absent", "/live", f"/diary?day={DAY}", *trials]), set()
    while waiting:
        address = urlsplit(waiting.popleft())
        query = [x if x[0] in ("on", "view") else x[0] for x in parse_qsl(address.query)]
        kind = re.sub(r"[0-9a-f]{32}", "", address.path), *query
        if kind not in kinds:
            kinds.add(kind)
            page = korean.admin.get(address.geturl())
            if "html" in page.headers["content-type"]:
                pages.append(page)
                waiting += map(html.unescape, re.findall(r'<a [^>]*href="(/[^"#]*)', page.text))
    assert len(pages) > 35
    assert {language_of(page) for page in pages if page.url.path != "/live"} == {"ko"}

    own = [path.read_text() for path in DEMO_SITE.rglob("*.*") if path.suffix in (".csv", ".yaml")]
    own += [(DEMO_SITE.parent / "languages/en/wording.yaml").read_text(), CUT_OFF, "my name is"]
    own = " ".join(" ".join(own).replace("_", " ").split())
    stray = {(page.url.path, words) for page in pages for words in english_in(page.text) if words not in own}
    assert stray == set()
    assert "Skip to the page" in english_in(korean.operator.get("/").text)


@pytest.mark.parametrize(
    ("path", "form", "cause"),
    [
        ("/login", {"username": "nobody", "password": "wrong"}, "비밀번호가 맞지 않습니다"),
        ("/users", {"name": "kim", "role": "admin", "password": "short"}, "12~256자"),
        ("/users/remove", {"name": "admin"}, "관리자가 한 명도"),
        ("/tuning", {"version": 0, "min_delay": "11"}, "“최소 대기 시간”에는 0.1~10"),
        ("/tuning/restore", {"version": 7, "to": 0}, "새 버전"),
        ("/tasks/999", {"seen": "x"}, "없는 업무"),
        ("/privacy", {"phone": "x"}, "전화번호 형식"),
        ("/sounds", {}, "소리 파일이 아닙니다"),
        ("/site/import", {"what": "directory"}, "열이 없습니다"),
    ],
)
def test_common_refusals_are_wholly_in_korean(korean, path, form, cause):
    refused = korean.admin.post(path, data=form, files={"file": ("a.csv", b"x,y\n1,2\n" * 50)})
    message = re.search(r'(?s)role="alert">(.*?)</p>', refused.text)[1]
    assert cause in message and not english_in(message)


def test_dates_read_as_koreans_write_them(korean):
    assert "2031년 3월 4일 화요일" in korean.admin.get(f"/diary?day={DAY}").text
    assert "Tuesday 2031-03-04" in korean.operator.get(f"/diary?day={DAY}").text


def test_a_choice_follows_its_user_and_is_remembered_for_the_login_page(korean):
    browser = korean.client()
    assert language_of(browser.get("/login")) == language_of(browser.get("/login?language=../x")) == "en"
    assert 'name="language" value="ko"' in browser.get("/login?language=ko").text
    browser.post("/login", data={"username": "auditor", "password": korean.password, "language": "ko"})
    assert [language_of(x.get("/")) for x in (browser, korean.auditor, korean.operator)] == ["ko", "ko", "en"]
    del browser.cookies["wardphone"]
    assert language_of(browser.get("/login")) == "ko"

    assert korean.auditor.post("/account/language", data={"language": "xx"}).status_code == 400
    korean.auditor.post("/account/language", data={"language": ""})
    assert language_of(korean.auditor.get("/")) == "en"


def test_the_sites_language_is_the_default_for_people_but_not_for_programs(run_panel, tmp_path):
    folders = {"state_dir": tmp_path / "state", "key_file": tmp_path / "key"}
    with run_panel(load_settings(**folders, demo=True, site=demo_folder("ko"))) as panel:
        assert language_of(panel.anonymous.get("/login")) == language_of(panel.operator.get("/")) == "ko"
        assert "김영희" in panel.operator.get("/chat").text
        assert "어린이날" in panel.admin.get("/site/hours").text
        assert "no such call" in panel.with_token("operator").get("/api/calls/1").json()["detail"]
        panel.operator.post("/account/language", data={"language": "en"})
        assert language_of(panel.operator.get("/")) == "en"
