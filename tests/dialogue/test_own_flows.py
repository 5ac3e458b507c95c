"""Flows and wording that a hospital writes for itself."""

import pytest

from appliance.dialogue.moves import Keyed
from appliance.records.tasks import open_tasks
from tests.dialogue.phone import MONDAY, Hospital, copy_demo, edit

SHUTTLE = """
steps:
  - say: This call is logged.
    notice: true
  - branch: office
    cases: {closed: closed}
  - ask: wheelchair
    expect: yes_no
    say: Do you use a wheelchair?
    turn: {preset: patient}
  - branch: wheelchair
    cases: {no: number}
  - ask: pick_up
    expect: open
    say: Where should the van meet you?
  - name: number
    ask: callback_number
    length: [7, 10]
    say: What is your number?
  - only_if: pick_up
    say: The van will come to {pick_up}.
  - confirm:
      - We'll call {callback_number}.
      - Is that right?
  - tool: request_callback
  - end: call
    say: Goodbye from Mrs Lee in room 4B, Elm Street.
  - name: closed
    transfer: operator
"""


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    site = copy_demo(folder)
    (site / "flows" / "shuttle.yaml").write_text(SHUTTLE)
    (site / "wording.yaml").write_text("transferring: One moment for {target}.")
    edit(site / "site.yaml", "numbers:", "default_flow: shuttle\nnumbers:")
    edit(site / "site.yaml", "  nurse: nurse", "  after_hours: nurse")
    edit(site / "site.yaml", "pronunciations:", "pronunciations:\n  Elm: Ellum")
    edit(site / "directory.csv", "reception,department,,always", "reception,department,,clinic")
    return Hospital(folder, site, demo=False)


def test_a_flow_collects_facts_of_its_own_and_keeps_the_callers_words_as_text(clinic):
    call = clinic.reset().call(dial="5000")
    assert [line.role for line in call.move.lines] == ["notice", "question"]
    assert call.move.turn.preset == "patient"
    call.say("yes", "the {hospital} pharmacy", Keyed("5550100"))
    assert "come to the {hospital} pharmacy." in call.said
    assert call.move.turn.min_delay == 0.8
    assert call.say("yes").move.action == "hangup"
    assert open_tasks(clinic.database)[0].details["pick_up"] == "the {hospital} pharmacy"


def test_a_branch_skips_steps_and_speech_follows_the_sites_pronunciations(clinic):
    call = clinic.reset().call("no", Keyed("5550100"), "yes", dial="5000")
    assert call.said == "Goodbye from Mrs Lee in room 4B, Elm Street."
    spoken = " ".join(line.spoken for line in call.move.lines)
    assert "Ellum" in spoken
    assert "4B" not in spoken


def test_after_hours_the_operator_is_whoever_the_site_names(clinic):
    assert clinic.reset().call(Keyed("0")).said == "One moment for the operator."
    clinic.now = MONDAY.replace(hour=22)
    assert clinic.call(Keyed("0")).move.target == "nurse"
    assert clinic.call(dial="5000").move.target == "nurse"
    assert clinic.reception.site.operator_number == "7200"


def test_a_site_that_is_not_the_demo_has_no_demo_patients(clinic):
    assert clinic.database.execute("SELECT count(*) FROM patients").fetchone()[0] == 0
