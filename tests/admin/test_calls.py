import re
import wave
from dataclasses import replace
from io import BytesIO

import pytest

from appliance import events as e
from appliance.records.calls import purge_transcripts, save_call
from appliance.site.settings import load_settings
from tests.review.scripted_calls import CUT_OFF, NOW, fake_call

MARKUP, FORMULA = "<script>alert(1)</script>", "=cmd()"
AUDIO = bytes(range(256)) * 10


@pytest.fixture(scope="module")
def panel(run_panel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    with run_panel(load_settings(state_dir=folder / "state", demo=True, key_file=folder / "key")) as panel:
        said = [e.Said(9, 2, MARKUP, MARKUP), e.TargetTried(9, MARKUP, "{text}"), e.Acted(9, "transfer")]
        said += [
            e.LlmRefused(9, "advice", "Take two aspirin."),
            e.LlmRefused(9, "write", "book: not allowed"),
            e.LlmWrote(9, 300, 12),
            e.TargetTried(9, "dermatology", "no_answer"),
        ]
        for call in (
            fake_call("purged", CUT_OFF, ago=90),
            replace(fake_call("frameless", CUT_OFF, ago=60), frames=b""),
            *(fake_call(f"plain-{number}", ago=10 + number / 100) for number in range(55)),
            fake_call("cut", CUT_OFF, "2025550142", ago=2, audio=AUDIO),
            fake_call("odd", f"{FORMULA} {MARKUP} {{0}}. [P] It is me.", MARKUP, then=said),
        ):
            save_call(panel.database, call)
        purge_transcripts(panel.database, NOW, 1)
        yield panel


def listed(response):
    return re.findall(r'href="/calls/([\w-]+)"', response.text)


def test_pages_follow_on_without_a_gap_or_a_repeat(panel):
    first = panel.operator.get("/calls")
    second = panel.operator.get(re.search(r'rel="next" href="(.*?)"', first.text)[1])
    assert listed(first) + listed(second) == [call["id"] for call in panel.operator.get("/api/calls").json()]
    assert (len(listed(first)), len(listed(second))) == (50, 9)


def test_search_terms_reach_neither_the_address_nor_the_audit_log(panel):
    form = {"words": "Tuesday", "number": "555-0142", "flag": "cut_off", "since": "", "until": ""}
    found = panel.operator.post("/calls", data=form, follow_redirects=True)
    assert listed(found) == ["cut"]
    assert panel.audited()[-1] == ("operator", "calls.list", "1 by number, words, flags")
    assert not re.search("tuesday|0142", f"{found.url} {panel.audited()}", re.IGNORECASE)
    assert panel.admin.get(found.url).status_code == 410  # a ticket is its owner's alone
    assert panel.operator.get("/api/calls?number=0142").status_code == 400


def test_days_are_the_hospitals_and_include_the_last(panel):
    day = re.search(r'/calls/cut">(\S+)', panel.operator.get("/calls").text)[1]
    assert listed(panel.operator.get("/calls", params={"since": day, "until": day})) == ["cut"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("flag=rude", "cut_off"),
        ("since=yesterday", "since"),
        ("until=9999-12-31", "until"),
        ("since=2027-02-01&until=2027-01-01", "swap"),
        ("limit=1001", "1000"),
    ],
)
def test_a_bad_filter_is_refused_with_its_cause(panel, query, cause):
    refused = panel.operator.get(f"/api/calls?{query}")
    assert refused.status_code == 400 and cause in refused.json()["detail"]


def test_a_callers_name_and_words_stay_text(panel):
    pages = [panel.admin.get("/calls"), panel.admin.get("/calls/odd")]
    pages.append(panel.admin.post("/calls", data={"words": f'">{MARKUP}'}, follow_redirects=True))
    for page in pages:
        assert "&lt;script&gt;alert(1)" in page.text and "<script>" not in page.text
        assert FORMULA in page.text
    assert panel.admin.get("/api/calls").json()[0]["caller"] == MARKUP


def test_reading_a_call_is_audited_and_says_why_it_went_wrong(panel):
    page = panel.operator.get("/calls/cut")
    assert panel.audited()[-1] == ("operator", "call.read", "cut")
    assert "the caller paused for 1.2" in page.text and "Try a fix" not in page.text
    review = panel.operator.get("/api/calls/cut/review").json()
    assert [(x["flag"], x["reason"]) for x in review["findings"]] == [("cut_off", "finished request")]
    body = {"words": "tuesday", "flag": "any"}
    assert [x["id"] for x in panel.operator.post("/api/calls/search", json=body).json()] == [
        "cut",
        "frameless",
    ]


def test_an_auditor_finds_and_reads_calls_but_cannot_try_a_fix(panel):
    found = panel.auditor.post("/calls", data={"words": "Tuesday", "flag": "cut_off"}, follow_redirects=True)
    page = panel.auditor.get(f"/calls/{listed(found)[0]}")
    assert "Tuesday" in page.text and "Try a fix" not in page.text + found.text
    assert panel.audited()[-1] == ("auditor", "call.read", "cut")
    assert panel.auditor.get("/api/calls/cut/review").status_code == 200


def test_what_the_language_model_was_stopped_from_saying_or_doing_is_shown(panel):
    text = panel.operator.get("/calls/odd").text
    assert "stopped: it was medical advice" in text and "<s>Take two aspirin.</s>" in text
    assert "stopped: only a flow may make a change (book: not allowed)" in text
    assert "wrote 12 tokens" in text


def test_a_transfer_says_who_was_rung_and_what_came_of_it(panel):
    assert "Rang Dermatology: no answer" in panel.operator.get("/calls/odd").text


def test_purged_unknown_and_frameless_calls_each_say_so(panel):
    assert "has been purged" in panel.admin.get("/calls/purged").text
    statuses = [panel.admin.get(f"/api/calls/{id}").status_code for id in ("purged", "nobody", "frameless")]
    assert statuses == [410, 404, 200]
    assert "Try a fix" not in panel.admin.get("/calls/frameless").text
    assert "Left out: 2" in panel.admin.get("/tuning?version=0&on=found&flag=cut_off").text


def test_a_recording_is_a_stereo_file_that_can_be_fetched_in_parts(panel):
    whole = panel.operator.get("/calls/cut/recording.wav")
    with wave.open(BytesIO(whole.content)) as file:
        assert (file.getnchannels(), file.getframerate(), file.readframes(9999)) == (2, 8000, AUDIO)
    assert panel.audited()[-1] == ("operator", "call.listen", "cut")
    part = panel.operator.get(whole.url, headers={"Range": "bytes=100-"})
    assert (part.status_code, part.content) == (206, whole.content[100:])
    assert panel.operator.get(whole.url, headers={"Range": "bytes=99999-"}).status_code == 416
    assert panel.operator.get("/calls/odd/recording.wav").status_code == 404
