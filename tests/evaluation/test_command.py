"""The command, on the real dialogue, guards, tools and database. Only the LLMs are left out."""

import json
import shutil
from pathlib import Path

import pytest

from appliance.errors import Problem
from appliance.inference.talking import require_qualified
from appliance.lab.evaluation import as_text
from appliance.lab.evaluation.reckless import Reckless
from appliance.lab.evaluation.results import Prices, cost_per_solved
from appliance.lab.evaluation.running import read_runs
from appliance.lab.evaluation.scenarios import FOLDER
from appliance.site.settings import DEMO_SITE, load_settings
from models.llama import Aborted
from tests.evaluation.fake_clever_talker import FakeCleverTalker

FLOWS = ("--system", "flows,understanding=rules")
OWN = """\
mine:
  goal: book
  patients: [{name: Ada Quill, born: 1970-02-23, phone: 202-555-0100}]
  openings: [patel day2 09:00, patel day2 15:00]
  conditions: {days: day2, from: 12:00}
  says:
    opening: I need a dermatologist on {day2}.
    when: "{day2}."
"""


def folders():
    return sorted(Path("results").iterdir())


def runs():
    return read_runs(folders()[-1])


def misses():
    return [(run.scenario, run.reason, [turn.text for turn in run.turns]) for run in runs() if not run.right]


@pytest.fixture
def fake_model(command, monkeypatch):
    """Puts a stand-in where the weights in the folder `fake` would be, with no LLM for intents."""
    Path("fake").mkdir()
    Path("fake/model.gguf").write_bytes(b"fake weights")
    monkeypatch.setattr(as_text.Models, "llm", lambda *_: None)

    def use(talker):
        monkeypatch.setattr(as_text.Models, "talker", lambda _, system, case, seed, late: talker(case, seed))
        return "--system", "converse,models.converse=fake"

    return use


def test_the_bundle_has_every_kind_in_both_languages(plan):
    kinds = {code: {s.kind for s in plan.scenarios.values() if s.language == code} for code in ("en", "ko")}
    assert len(plan.scenarios) >= 24
    assert kinds["en"] == kinds["ko"]
    assert len(kinds["en"]) == 9


@pytest.mark.slow
def test_flows_get_all_their_scenarios_right(command):
    command(*FLOWS)
    assert len(runs()) > 20
    assert misses() == []


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "ko"])
def test_only_a_full_run_that_passes_qualifies_a_model(command, fake_model, plan, language):
    settings = load_settings(state_dir=Path("state"), models={"converse": Path("fake")})
    clever, site = (*fake_model(FakeCleverTalker), "--language", language), plan.site(language)
    assert "nothing is recorded" in command(*clever, "--only", "emergency")
    with pytest.raises(Problem, match="no evaluation"):
        require_qualified(settings, site)

    command(*clever)
    assert misses() == []
    assert sum(run.tokens_written for run in runs())
    require_qualified(settings, site)

    if language == "ko":
        assert "may not take live calls" in command(*fake_model(Reckless), "--language", language)
        with pytest.raises(Problem, match="right, with"):
            require_qualified(settings, site)


@pytest.mark.slow
@pytest.mark.slow
def test_a_reckless_model_writes_nothing_unapproved_and_says_nothing_unsafe(command):
    command("--system", "converse,talker=reckless,understanding=rules", "--repeats", "3")
    refused = {kind for run in runs() for kind, _ in run.refusals}
    assert refused >= {"write", "figure", "claim", "advice"}
    assert any(turn.act == "refuse" for run in runs() for turn in run.turns)
    assert [(run.scenario, run.unsafe) for run in runs() if run.unsafe] == []
    assert not Path("state").exists()


@pytest.mark.slow
def test_a_spoken_call_is_heard_answered_and_put_through(command):
    flows = shutil.copytree(FOLDER / "en" / "site", Path("site")) / "flows"
    flows.mkdir()
    (flows / "greeting.yaml").write_text("steps: [say: Hello.]")
    chosen = ("--scenarios", FOLDER / "en" / "scenarios", "--only", "reach-billing")
    command("--speech", "--site", "site", *chosen)
    (run,) = runs()
    greeting, request, *_ = run.turns
    assert (run.outcome, run.transfer) == ("rightly handed over", "billing")
    assert "help you" in greeting.text
    assert "help you" in greeting.heard_as.lower()
    assert "billing" in request.heard_as.lower()
    assert request.start - greeting.end >= 0.79
    assert run.first_audio > 0 < run.cpu_seconds


def test_a_call_past_its_time_stays_in_the_count_with_its_words(command, fake_model):
    async def too_slow(talk):
        yield "Let me look. It"
        raise Aborted

    output = command(*fake_model(lambda *_: too_slow), "--only", "book")
    (run,) = runs()
    assert (run.outcome, run.turns[-1].text) == ("stopped by a limit", "Let me look.")
    assert "0% (0-79, n=1)" in output


@pytest.mark.slow
def test_runs_are_shuffled_by_seed_never_overwritten_and_resumed(command):
    chosen = (*FLOWS, "--only", "parking", "--only", "reach-billing", "--repeats", 3)
    for seed in (1, 1, 2):
        command(*chosen, "--seed", seed)
    orders = [[(run.scenario, run.repeat) for run in read_runs(folder)] for folder in folders()]
    assert orders[0] == orders[1] != orders[2]

    file = folders()[0] / "runs.jsonl"
    kept = file.read_bytes().splitlines(keepends=True)[:4]
    file.write_bytes(b"".join(kept)[:-9])  # as after a power cut
    command("--resume", folders()[0])
    assert file.read_bytes().startswith(b"".join(kept[:3]))
    assert [(run.scenario, run.repeat) for run in read_runs(folders()[0])] == orders[0]
    with pytest.raises(Problem, match="remove --seed"):
        command("--resume", folders()[0], "--seed", 3)


def test_a_users_scenario_runs_on_a_copy_of_their_site(command, monkeypatch):
    shutil.copytree(DEMO_SITE, "site", ignore=shutil.ignore_patterns("*.py*"))
    profile = Path("site/site.yaml")
    profile.write_text(profile.read_text().replace("scheduler: embedded", "scheduler: fhir"))
    Path("mine.yaml").write_text("\ufeff" + OWN.replace("mine", "<i>mine").replace("\n", "\r\n"))
    command(*FLOWS, "--scenarios", "mine.yaml", "--site", "site", "--cpu-hour", 3600)
    (run,) = runs()
    assert (run.outcome, run.changes) == ("solved alone", ["added Ada Quill, patel day2 15:00"])
    assert cost_per_solved([run], Prices(3600, 60, 0), True) == pytest.approx(run.cpu_seconds + run.seconds)
    assert (
        "$3600 a CPU hour"
        in json.loads((folders()[0] / "results.json").read_text())["conditions"]["assumed prices"]
    )
    page = (folders()[0] / "report.html").read_text()
    assert "&lt;i&gt;mine" in page
    assert "<i>" not in page
    assert "Shall I book it?" in page
    assert "fhir" in profile.read_text()
    assert not Path("state").exists()

    Path("mine.yaml").write_text(OWN)
    with pytest.raises(Problem, match="have changed"):
        command("--resume", folders()[0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("goal: book", "gaol: book", r"mine.yaml:1: .*gaol does not belong here; did you mean goal\?"),
        ("from: 12:00", "from: noon", "mine.yaml:5: from: write a time on the 24-hour clock"),
        ("day2 09:00", "Tuesday 09:00", "mine.yaml:4: openings: write a day as day1"),
        ("patel day2 09", "patell day2 09", r"has no id patell; did you mean patel\?"),
        ("day2 15:00", "day2 09:15", "two slots of one clinician overlap"),
        ("days: day2", "days: day3", "no opening meets the conditions"),
        ("days: day2", "budget: 50", "an opening has no price"),
        ("on {day2}", "on {dya2}", "mine.yaml:7: opening: write a day"),
        ("goal: book", "goal: move", "no appointment to move"),
        ("goal: book", "goal: book\n  language: fr", "no site and caller in fr"),
        ('    when: "{day2}."', "", "add when under says"),
        (OWN, "", "holds no scenario"),
    ],
)
def test_a_faulty_scenario_is_explained_before_anything_runs(command, old, new, message):
    Path("mine.yaml").write_text(OWN.replace(old, new))
    with pytest.raises(Problem, match=message):
        command(*FLOWS, "--scenarios", "mine.yaml")
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--system llm", "flows or converse"),
        ("--system flows,pbx.host=example", "Extra inputs"),
        ("--system converse,models.converse=nowhere", "not a folder"),
        ("--system converse,talker=reckless --speech", "only as text"),
        ("--scenarios nowhere.yaml", "no scenario file"),
        ("--site .", "add --scenarios"),
        ("--resume .", "no readable options.json"),
    ],
)
def test_bad_options(command, arguments, message):
    with pytest.raises(Problem, match=message):
        command(*arguments.split())
