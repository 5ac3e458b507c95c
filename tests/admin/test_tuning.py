import html
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from appliance.admin import tuning_form
from appliance.records.calls import save_call
from appliance.records.tunings import current_tuning, save_tuning
from appliance.site.settings import load_settings
from appliance.site.tuning import Tuning
from appliance.turns.policy import TurnPolicy
from tests.review.scripted_calls import CUT_OFF, fake_call

SOUNDS = {
    "tools": {"book": {"tool_call_sound": "typing"}},
    "steps": {"hold.wait": {"tool_call_sound": "elevator_2"}},
}


@pytest.fixture(scope="module")
def shared_panel(run_panel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuning")
    with run_panel(load_settings(state_dir=folder / "state", demo=True, key_file=folder / "key")) as panel:
        save_call(panel.database, fake_call("cut", CUT_OFF))
        save_call(panel.database, fake_call("plain"))
        yield panel


@pytest.fixture
def panel(shared_panel):
    shared_panel.database.execute("DELETE FROM tunings")
    return shared_panel


def saved(panel):
    version, tuning = current_tuning(panel.database)
    return version, tuning.as_data()


def apply(panel, version, **fields):
    return panel.admin.post("/tuning", data={"version": version, **fields})


def words(response):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", response.text)).split())


def test_every_setting_is_on_the_page_with_a_sentence_and_numbers_have_a_unit_and_range(panel):
    page = panel.admin.get("/tuning")
    assert set(TurnPolicy.model_fields) <= set(re.findall(r'name="(\w+)"', page.text))
    for setting in (setting for _, settings in tuning_form.groups() for setting in settings):
        assert setting.sentence in words(page) and setting.sentence.endswith(".")
        assert setting.choices or f"{setting.unit}, {setting.low:g} to {setting.high:g}" in words(page)


def test_turn_settings_steps_and_sounds_each_leave_the_others_alone(panel):
    panel.admin.patch("/api/settings", json=SOUNDS)
    apply(panel, 1, preset="patient", resume="false", min_words="2", max_delay="")
    apply(panel, 2, step="identify.name", min_delay="1.5")
    panel.admin.patch("/api/settings", json={"tools": {"book": {"toolCallSound": "none"}}})
    apply(panel, 4, preset="patient")
    assert saved(panel) == (
        5,
        {
            "turns": {"preset": "patient"},
            "steps": SOUNDS["steps"] | {"identify.name": {"turns": {"min_delay": 1.5}}},
            "tools": {"book": {"tool_call_sound": "none"}},
        },
    )
    assert panel.audited()[-1] == ("admin", "tuning.change", "version 5")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"min_delay": "11"}, "“Shortest wait” must be a number between 0.1 and 10."),
        ({"min_delay": "nan"}, "“Shortest wait” must be a number"),
        ({"min_delay": "4", "max_delay": "2"}, "“Shortest wait” is above “Longest wait”; lower the first"),
        ({"preset": "<b>"}, "“Preset” must be one of the choices"),
        ({}, "no setting has changed"),
    ],
)
def test_a_bad_draft_is_refused_and_what_was_typed_is_kept(panel, fields, cause):
    refused = apply(panel, 0, note="Keep me", **fields)
    assert refused.status_code == 400 and cause in words(refused)
    assert 'value="Keep me"' in refused.text and f'value="{fields.get("min_delay", "")}"' in refused.text
    assert saved(panel) == (0, {})


def test_the_second_of_two_admins_is_stopped_and_shown_both_changes(panel):
    apply(panel, 0, max_turn="20")
    late = apply(panel, 0, min_delay="1")
    assert late.status_code == 409 and "Longest turn: not set → 20" in words(late)
    assert saved(panel) == (1, {"turns": {"max_turn": 20}})
    for name, value in (("version", "1"), ("max_turn", "20"), ("min_delay", "1")):
        assert f'name="{name}" value="{value}"' in late.text


def test_of_many_saves_at_once_from_one_version_one_wins(panel):
    def put(words):
        return panel.admin.put("/api/settings", json={"version": 0, "turns": {"min_words": words}})

    with ThreadPoolExecutor(6) as pool:
        answers = sorted(pool.map(put, range(1, 7)), key=lambda answer: answer.status_code)
    assert [answer.status_code for answer in answers] == [200, 409, 409, 409, 409, 409]
    assert saved(panel) == (1, answers[0].json()["tuning"])


def test_going_back_is_a_new_version(panel):
    apply(panel, 0, preset="quick", note="<script>")
    apply(panel, 1, preset="patient")
    assert panel.admin.post("/tuning/restore", data={"version": 1, "to": 0}).status_code == 409
    assert panel.admin.post("/tuning/restore", data={"version": 2, "to": 9}).status_code == 404
    page = panel.admin.post("/tuning/restore", data={"version": 2, "to": 1}, follow_redirects=True)
    assert saved(panel) == (3, {"turns": {"preset": "quick"}})
    assert "Preset: Patient → Quick" in words(page) and "<script>" not in page.text


@pytest.mark.parametrize(
    ("query", "fields", "shown"),
    [
        ("flag=cut_off", {"on": "found", "preset": "patient"}, "in 1 call .* Cut-ins 1 →becomes 0"),
        ("", {"on": "latest", "vad_threshold": "0.3"}, "in 2 calls .* without audio: Speech threshold"),
        ("", {"on": "call", "call": "plain", "min_delay": "2"}, r"Usual gap 0\.\d+ →becomes 2\.0"),
        ("", {"on": "lab", "step": "main.request", "preset": "patient"}, r"slow speaker [1-9]\d* →becomes 0"),
        ("outcome=booked", {"on": "found"}, "no call to try it on"),
    ],
)
def test_a_trial_shows_before_and_after_and_saves_nothing(panel, query, fields, shown):
    page = panel.admin.post(f"/tuning/try?{query}", data={"version": 0, **fields}, follow_redirects=True)
    assert re.search(shown, words(page))
    assert saved(panel) == (0, {})


def test_the_api_gives_the_sound_in_force_and_null_unsets_it(panel):
    def sounds(document):
        return document["tools"]["wait"]["tool_call_sound"], document["steps"]["hold.wait"]["tool_call_sound"]

    installed = sounds(panel.operator.get("/api/settings").json())
    assert installed[1] == "elevator_1"
    assert sounds(panel.admin.patch("/api/settings", json=SOUNDS).json())[1] == "elevator_2"
    assert sounds(panel.admin.patch("/api/settings", json={"steps": {"hold.wait": None}}).json()) == installed
    assert panel.operator.patch("/api/settings", json=SOUNDS).status_code == 403


def test_what_get_gave_can_be_edited_and_put_back_without_pinning_the_rest(panel):
    document = panel.admin.patch("/api/settings", json=SOUNDS).json()
    assert panel.admin.put("/api/settings", json=document).json() == document
    document["turns"]["preset"] = "patient"
    assert panel.admin.put("/api/settings", json=document).json()["turns"]["min_delay"] == 2.7
    assert saved(panel) == (2, SOUNDS | {"turns": {"preset": "patient"}})
    assert panel.admin.put("/api/settings", json={}).status_code == 428
    assert panel.admin.put("/api/settings", json={"version": 2}).json()["tuning"] == {}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"tools": {"book": {"tool_call_sound": "jazz"}}}', "no sound 'jazz'; use one of none, typing"),
        ('{"tools": {"bok": {"tool_call_sound": "typing"}}}', "no tool called 'bok'"),
        ('{"steps": {"main.request": {"tool_call_sound": "typing"}}}', "no step that runs a tool"),
        ('{"steps": {"nowhere": {"turns": {"min_delay": 1}}}}', "no step that listens"),
        ('{"turns": {"min_dealy": 1}}', "turns.min_dealy: there is no such setting"),
        ('{"turns": {"min_delay": true}}', "turns.min_delay: this must be a valid number"),
        ('{"turns": {"min_delay": NaN}}', "finite"),
        ('{"tools": {"book": "typing"}}', "tools.book"),
        ('{"min_delay": 1}', "min_delay"),
        ('{"turns": ' + "[" * 5000, "recursion limit"),
        ("", "Invalid JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_the_api_refuses_a_bad_change_with_its_cause(panel, body, cause):
    refused = panel.admin.patch("/api/settings", content=body)
    assert refused.status_code == 400 and cause in refused.json()["detail"]
    assert saved(panel) == (0, {})


def test_a_step_that_has_left_the_site_blocks_nothing_and_can_be_cleared(panel):
    save_tuning(panel.database, Tuning(steps={"gone.ask": {"turns": {"min_delay": 1}}}), 0, "admin", "")
    assert panel.admin.patch("/api/settings", json={"turns": {"min_words": 1}}).status_code == 200
    apply(panel, 2, step="gone.ask")
    assert saved(panel) == (3, {"turns": {"min_words": 1}})
    assert apply(panel, 3, step="gone.ask", min_delay="1").status_code == 404
