"""The commands that a hospital uses at the keyboard."""

import json

import pytest
import typer
from typer.testing import CliRunner

from appliance.cli import chat, check, closure, diary, import_, init, tasks
from appliance.errors import Problem

SIX_LINES = [
    "I'd like to see a dermatologist on Thursday morning",
    "September 15 1965",
    "Maria Garcia",
    "0142",
    "the first one",
    "yes please",
]
NOW = ("--now", "2027-01-04T10:00")


@pytest.fixture
def wardphone(tmp_path):
    def run(command, *arguments, typed=()):
        app = typer.Typer()
        app.command()(command.run)
        arguments = [*map(str, arguments), "--state-dir", str(tmp_path / "state")]
        return (
            CliRunner()
            .invoke(app, arguments, "".join(f"{line}\n" for line in typed), catch_exceptions=False)
            .stdout
        )

    return run


def turns(wardphone, typed, *arguments):
    return [
        json.loads(line) for line in wardphone(chat, "--json", *NOW, *arguments, typed=typed).splitlines()
    ]


def test_six_lines_book_and_staff_can_see_it(wardphone, tmp_path):
    said = turns(wardphone, SIX_LINES, "--demo")
    assert [list(turn) for turn in said] == [["say", "expect", "action", "target"]] * 7
    assert [turn["action"] for turn in said] == [None] * 6 + ["booked"]
    listed = wardphone(diary, "--demo", "--from", "2027-01-07", "--days", 1)
    assert listed == "Thu 2027-01-07 08:00-08:15  dermatology/patel  Maria Garcia (DEMO-1)\n"
    assert not [file for file in (tmp_path / "state").iterdir() if b"Garcia" in file.read_bytes()]


def test_an_empty_line_is_silence_a_digit_is_a_key_and_a_transfer_ends_the_chat(wardphone):
    _, silence, key, transfer = turns(wardphone, ["", "1", "0", "hello?"], "--demo")
    assert silence["say"].startswith("Are you still there?")
    assert key["expect"] == "birth_date"
    assert (transfer["expect"], transfer["action"], transfer["target"]) == (None, "transfer", "operator")


def test_a_new_site_passes_its_check_and_takes_callbacks_during_a_closure(wardphone):
    with pytest.raises(Problem, match="wardphone init"):
        wardphone(chat)
    wardphone(init)
    assert "no mistakes" in wardphone(check)
    assert turns(wardphone, ["when is my appointment"])[-1]["target"] == "operator"

    wardphone(closure, "on", "--notice", "We are snowed in.")
    said = turns(wardphone, ["6", "my name is Peter Novak", "2025550100#", "1"])
    assert "We are snowed in." in said[0]["say"]
    assert "callback number: 2025550100" in wardphone(tasks)
    assert wardphone(tasks, "--done", 1) == "No open tasks.\n"
    assert "off" in wardphone(closure, "off")
    with pytest.raises(Problem, match="not empty"):
        wardphone(init)


def test_a_dry_run_shows_the_rows_and_saves_nothing(wardphone, tmp_path):
    wardphone(init, "--diary")
    file = tmp_path / "patients.csv"
    file.write_text("MRN;Name;DOB;Phone\n1;Pat Fictional;01/02/1980;202-555-0100")
    shown = wardphone(import_, "patients", file, "--day-first", "--dry-run")
    assert shown.splitlines()[1] == "1,Pat Fictional,1980-02-01,2025550100"
    assert not (tmp_path / "state" / "wardphone.db").exists()
    assert wardphone(import_, "patients", file, "--month-first") == "Patients imported: 1.\n"


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (("--now", "soon"), "write it like"),
        (("--language", "xx"), "use one of"),
        (("--dial", "9"), "numbers"),
    ],
)
def test_a_bad_option_gets_its_cure(wardphone, arguments, cure):
    with pytest.raises(Problem, match=cure):
        wardphone(chat, "--demo", *arguments)


@pytest.mark.slow
def test_a_request_in_lay_words_is_booked_with_the_real_llm(wardphone):
    request = "this mole has changed and I want someone to look at it"
    said = turns(wardphone, [request, *SIX_LINES[1:4], "Thursday morning", *SIX_LINES[4:]], "--demo")
    assert "Dermatology" in said[-2]["say"]
    assert said[-1]["action"] == "booked"
