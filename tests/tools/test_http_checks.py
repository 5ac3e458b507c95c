import re

import pytest
import typer
from typer.testing import CliRunner

from appliance.cli import check
from appliance.errors import Problem
from appliance.site.loading import load_site
from tests.dialogue.phone import copy_demo, edit

TOOLS = """\
find_openings:
  toolCallSound: typing
  while_running: Looking at {department}.
stock:
  kind: read
  url: https://127.0.0.1/stock/{item}
  headers:
    X-Api-Key: "{secret.key}"
  arguments:
    item: digits
  results:
    count: integer
    shelf: {type: text, optional: true}
  outcomes:
    found: 200
    none: 404
  patient_data: false
order:
  kind: write
  url: https://127.0.0.1/orders
  json:
    what: "{what}"
  arguments:
    what: {from: item}
text:
  kind: text_message
  url: https://127.0.0.1/sms
  form:
    body: Call the operator about {day}.
  arguments:
    day: {from: slot.day}
"""
FLOW = """\
steps:
  - {ask: item, expect: digits, say: "Which item?"}
  - tool: stock
    outcomes: {none: last}
  - say: We have {count}.
  - only_if: shelf
    say: On shelf {shelf}.
  - confirm: Shall I order {item}?
  - tool: order
  - say: Ordered.
  - name: last
    end: flow
"""
# The change, text on the line that must be named, and what must be said of it.
IN_TOOLS = [
    ("find_openings:", "find_opening:", "find_opening:", "did you mean find_openings?"),
    ("Sound: typing", "Sound: typng", "typng", "did you mean typing?"),
    ("Sound: typing", "Sound: typing\n  tool_call_sound: none", "sound: none", "given twice"),
    ("{department}", "{departmnt}", "departmnt", "did you mean department?"),
    ("text:\n", "cancel:\n", "cancel:", "is a built-in tool"),
    ("  kind: read\n", "", "stock:", "kind is missing"),
    ("  json:", "  jsn:", "jsn", "did you mean json?"),
    ("{from: item}", "{form: item}", "form: item", "did you mean from?"),
    ("127.0.0.1/stock/{item}", "{item}/stock", "/stock", "host cannot hold"),
    ("127.0.0.1/stock/{item}", "127.0.0.1{item}", "1{item}", "host cannot hold"),
    ("https://127.0.0.1/orders", "127.0.0.1/orders", "/orders", "write it as https://"),
    ("127.0.0.1/orders", "me:hunter2@127.0.0.1/orders", "/orders", "basic_auth"),
    ("/orders", "/orders?api_key=hunter2", "/orders", "seems to hold a credential"),
    ('"{secret.key}"', "hunter2", "X-Api-Key", "seems to hold a credential"),
    ("kind: write", "kind: write\n  basic_auth: me:hunter2", "basic_auth", "seems to hold a credential"),
    ('    what: "', '    password: hunter2\n    what: "', "password", "seems to hold a credential"),
    ("X-Api-Key", "Host", "Host", "set already"),
    ('"{what}"', "{what}", "{what}", '"quotes"'),
    ('"{what}"', '"{wat}"', "{wat}", "did you mean what?"),
    ('"{what}"', '"{patient.id}"', "patient.id", "list a fact under arguments"),
    ('"{what}"', "x", "from: item", "is never sent"),
    ("{from: item}", "{from: patient}", "from: patient", "patient.id"),
    ("{from: item}", "{from: iten}", "iten", "did you mean item?"),
    ("item: digits", "item: date", "item: date", "cannot be sent as date"),
    ("kind: read", "kind: read\n  method: delete", "delete", "set kind: write"),
    ("kind: write", "kind: write\n  method: GET", "GET", "has no body"),
    ("kind: write", "kind: write\n  early: true", "early", "only a read"),
    ("count: integer", "patient: text", "patient: text", "is a built-in fact"),
    ("none: 404", "none: 503", "503", "less than or equal to 499"),
    ("none: 404", "unknown: 404", "unknown", "built-in meaning"),
    ("none: 404", "none: 200", "none: 200", "nothing tells none from"),
    ("    found: 200\n", "", "none: 404", "first outcome is success"),
    ("  patient_data: false\n", "", "arguments", "might name a patient"),
    ("item: digits", "item: {from: name}", "patient_data", "is patient data"),
    *(
        ("slot.day", source, f"from: {source}", "no clinical detail")
        for source in ("slot.clinician", "slot.type", "department.name", "patient.name", "name", "count")
    ),
    ("the operator", "DERMATOLOGY", "body:", "cannot mention Dermatology"),
    ("the operator", "Dr. Patel", "body:", "cannot mention Dr. Patel"),
]
IN_FLOW = [
    ("    outcomes: {none: last}\n", "", "tool: stock", "can end in none"),
    ("    end: flow", "    say: Only {count}.", "Only", "count may not be known"),
    ("    end: flow", "    branch: count\n    cases: {0: last}", "branch", "stock may not have given count"),
    ("only_if: shelf", "name: plain", "On shelf", "add only_if: shelf"),
    ("We have {count}.", "Wait.\n    forget: item", "only_if", "stock may not have given shelf"),
    ("order {item}?", "order it?", "tool: order", "does not read back the item"),
    ("confirm: Shall", "say: Shall", "tool: order", "needs the caller's yes"),
    ("  - say: Ordered.\n", "", "tool: order", "caller is not told"),
    ("  - say: Ordered.", '  - {ask: count, expect: digits, say: "Many?"}', "Many", "a tool's result"),
]


@pytest.fixture
def site(tmp_path):
    site = copy_demo(tmp_path)
    (site / "tools.yaml").write_text(TOOLS)
    (site / "flows" / "shop.yaml").write_text(FLOW)
    edit(site / "site.yaml", "numbers:\n", "numbers:\n  1: shop\n")
    return site


def faults(site):
    with pytest.raises(Problem) as raised:
        load_site(site)
    return str(raised.value)


@pytest.mark.parametrize(
    ("file", "old", "new", "at", "cure"),
    [*(("tools.yaml", *row) for row in IN_TOOLS), *(("flows/shop.yaml", *row) for row in IN_FLOW)],
)
def test_a_mistake_is_named_with_its_file_line_and_cure(site, file, old, new, at, cure):
    edit(path := site / file, old, new)
    line = next(number for number, text in enumerate(path.read_text().splitlines(), 1) if at in text)
    found = faults(site)
    assert re.search(rf"(?m)^{re.escape(f'{path}:{line}: ')}.*{re.escape(cure)}", found)
    assert "hunter2" not in found


@pytest.mark.parametrize("results", [True, False])
@pytest.mark.parametrize("fact", ["name", "birth_date"])
def test_what_is_looked_up_by_a_patients_details_needs_their_identity(site, fact, results):
    answer = "results: {ward: text}" if results else "outcomes: {in: 200, out: 404}"
    tool = f'kind: read, url: "https://127.0.0.1/{{{fact}}}", arguments: {{{fact}: text}}, {answer}'
    (site / "tools.yaml").write_text(f"find: {{{tool}}}")
    step = "{name: again, tool: find" + ("}" if results else ", outcomes: {out: again}}")
    (flow := site / "flows" / "shop.yaml").write_text(f"steps: [{{ask: {fact}, say: Tell me.}}, {step}]")
    assert "verify identity first" in faults(site)
    flow.write_text(f"steps: [{{run: identify}}, {step}]")
    assert load_site(site).tools["find"].needs == ("patient", fact)


def test_a_tools_own_line_needs_its_facts_at_every_step_that_says_it(site):
    edit(site / "tools.yaml", "{department}", "{callback_number}")
    assert re.search(r"choose_time.yaml:\d+: callback_number may not be known", faults(site))


def test_the_check_command_names_hosts_and_secrets_and_then_passes(site, tmp_path):
    app, config = typer.Typer(), tmp_path / "settings.toml"
    app.command()(check.run)
    config.write_text(f'secrets_dir = "{tmp_path}"\n')
    arguments = [str(site), "--config", str(config)]
    found = str(CliRunner().invoke(app, arguments).exception)
    assert re.search(r"tool order cannot run.*127.0.0.1 is not on the allow-list", found)
    assert re.search(r"tool stock cannot run. The secret .*key", found)

    (tmp_path / "key").write_text("sesame")
    config.write_text(config.read_text() + '[outbound]\nhosts = ["127.0.0.1"]\n')
    edit(site / "site.yaml", "  converse: converse\n", "")
    (site / "flows/converse.yaml").unlink()
    assert "no mistakes" in CliRunner().invoke(app, arguments).output

    edit(site / "site.yaml", "scheduler: embedded", "scheduler: fhir")
    assert "add [fhir]" in str(CliRunner().invoke(app, arguments).exception)
