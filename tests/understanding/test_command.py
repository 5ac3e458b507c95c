import json

import pytest
from typer.testing import CliRunner

from appliance.cli.main import app
from appliance.errors import Problem


def understand(expect, *lines, options=("--now", "2027-01-04T09:00")):
    given = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    result = CliRunner().invoke(
        app, ["understand", "--expect", expect, *options], given, catch_exceptions=False
    )
    return [json.loads(line) for line in result.stdout.splitlines()], result


@pytest.mark.parametrize(
    ("expect", "text", "value", "complete"),
    [
        ("yes_no", "nope", False, True),
        ("digits", "412 268", "412268", False),
        ("birth_date", "September 15 1965", "1965-09-15", True),
        ("birth_date", "11165", None, True),
        ("when", "Thursday", {"start": "2027-01-07T00:00:00", "end": "2027-01-08T00:00:00"}, True),
    ],
)
def test_values_need_no_model(expect, text, value, complete, monkeypatch, tmp_path):
    monkeypatch.setenv("WARDPHONE_CACHE_DIR", str(tmp_path))
    (reply,), result = understand(expect, {"text": text})
    assert (reply["text"], reply["value"], reply["complete"], result.exit_code) == (text, value, complete, 0)


def test_a_line_can_bring_its_own_time_in_any_zone():
    (reply,), _ = understand("when", {"text": "tomorrow", "now": "2019-03-02T01:00Z"})
    assert reply["value"]["start"] == "2019-03-02T00:00:00"


def test_bad_lines_are_explained_and_shift_nothing(tmp_path):
    bad = ["yes", "[]", {"text": 5}, {"text": "no", "now": "noon"}, {"audio": str(tmp_path / "gone.wav")}]
    replies, result = understand("yes_no", *bad, {"text": "yes"})
    assert [reply["value"] for reply in replies] == [None] * 5 + [True]
    assert [line.split(":")[0] for line in result.stderr.splitlines()] == [f"Line {n}" for n in range(1, 6)]
    assert result.exit_code == 1


@pytest.mark.parametrize(
    ("expect", "options", "cure"),
    [
        ("date", (), "birth_date"),
        ("when", ("--now", "soon"), "2027-01-07"),
        ("when", ("--language", "xx"), "en"),
    ],
)
def test_a_bad_option_names_the_cure(expect, options, cure):
    with pytest.raises(Problem, match=cure):
        understand(expect, options=options)


@pytest.mark.slow
def test_a_recorded_birth_date(recordings):
    folder = recordings / "an4_numbers"
    rows = map(json.loads, (folder / "manifest.jsonl").read_text().splitlines())
    row = next(row for row in rows if row["kind"] == "birth_date" and row["value"])
    (reply,), _ = understand("birth_date", {"audio": str(folder / row["file"])})
    assert reply["value"] == row["value"]
