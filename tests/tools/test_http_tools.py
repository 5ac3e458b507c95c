"""HTTP tools against a real TLS server on loopback. Its answers are scripted by each test."""

import asyncio
import json
import re
import ssl
import threading
import time
from base64 import b64encode
from collections import namedtuple
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
import trustme
from hypothesis import example, given, settings
from hypothesis import strategies as st

from appliance.calls.conversation import Reception
from appliance.dialogue.facts import Patient
from appliance.dialogue.moves import ToolCall
from appliance.dialogue.script import Digits
from appliance.errors import Problem
from appliance.records import writes
from appliance.records.tasks import open_tasks
from appliance.tools import ledger
from tests.dialogue.phone import MARIA, TO_READ_BACK, Hospital, copy_demo, edit

MANUAL = (Path(__file__).parents[2] / "docs" / "tools.md").read_text()
TOKEN = "t0ken-of-billing"
PATIENT = Patient("DEMO-1", "Maria Garcia", date(1965, 9, 15), "2025550142")
Seen = namedtuple("Seen", "method path headers body")
DROP, STALL = "close without an answer", "answer 200 once released"

TOOLS = """
echo:
  kind: read
  url: https://SERVER/in/{words}/end?a={words}
  query: {b: "{words}", fixed: x y}
  headers: {X-Words: "{words}"}
  json: {c: "{words}", d: ["<{words}>"], n: 5, s: "5", on: true, zip: 01234}
  arguments: {words: text}
post_form:
  kind: read
  url: https://SERVER/form
  form: {c: "{words}", key: "{secret.billing_token}"}
  arguments: {words: text}
typed:
  kind: read
  url: https://SERVER/typed
  json: {born: "{born}", count: "{order}", digits: "{digits}", urgent: "{hurry}", phone: "{phone}"}
  arguments:
    born: {from: patient.birth_date, type: date}
    phone: {from: callback_number, type: phone}
    order: integer
    digits: {from: order, type: digits}
    hurry: yes_no
  results:
    left: {from: items.0.left, type: integer}
    ready: yes_no
    pickup: datetime
    counter: {type: text, optional: true}
  outcomes:
    found: 2xx
    none: {empty: items}
    held: {status: 409, field: state, equals: [held, frozen]}
refill:
  kind: write
  url: https://SERVER/refills
  headers: {Authorization: "Bearer {secret.billing_token}"}
  json: {order: "{order}"}
  arguments: {order: digits}
  results: {ticket: digits}
  outcomes: {ordered: 2xx, none_left: 409}
  patient_data: false
safe_refill:
  kind: write
  url: https://SERVER/refills
  idempotency_header: Idempotency-Key
  json: {order: "{order}"}
  arguments: {order: digits}
  outcomes: {ordered: 2xx, none_left: 409}
  patient_data: false
"""
REFILL = """
steps:
  - {ask: order, expect: digits, length: 5, say: "Which order?"}
  - confirm: ["Order {order}.", "Is that right?"]
  - {tool: refill, outcomes: {none_left: none}}
  - {end: flow, say: "Your ticket is {ticket}."}
  - {name: none, say: There are none left.}
"""
STATUS = """
steps:
  - run: identify
  - {ask: order, expect: digits, length: 5, say: "Which order?"}
  - {ask: callback_number, suggest: caller_id, say: "Which number?"}
  - {ask: hurry, expect: yes_no, say: "Are you in a hurry?"}
  - {tool: typed, outcomes: {none: other, held: other}}
  - {branch: left, cases: {0: last}}
  - {end: flow, say: "You have {left} left."}
  - {name: last, end: flow, say: "Your last is ready at {pickup.time}."}
  - {name: other, ask: words, expect: open, say: "What shall I pass on?"}
"""


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        server, body = self.server, self.rfile.read(int(self.headers.get("content-length", 0)))
        if "SLOW" in self.path:  # not scripted, as it may arrive after its test has ended
            server.release.wait(20)
            return
        server.seen.append(Seen(self.command, self.path, self.headers, body))
        reply = server.replies.pop(0) if server.replies else (200, {})
        if reply == DROP:
            return
        if reply == STALL:
            server.release.wait(20)
            reply = (200, {"ticket": "77"})
        status, content = reply
        with suppress(OSError):  # the client may have given up
            self.send_response(status)
            self.send_header("location", "/moved")
            self.end_headers()
            self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(scope="module")
def server(authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def build(server, authority):
    def build(folder, trusted=True, **rules):
        site, host = copy_demo(folder), f"127.0.0.1:{server.server_port}"
        (site / "tools.yaml").write_text(TOOLS.replace("SERVER", host))
        for name, text in re.findall(r"(?s)```yaml\n# (\S+)\n(.*?)```", MANUAL):
            with (site / name).open("a") as file:
                file.write(re.sub(r"\w+\.hospital\.example", host, text))
        book = site / "flows" / "book.yaml"
        ending = MANUAL.rpartition("```yaml\n")[2].partition("```")[0]
        book.write_text(re.sub(r"(?s)  - tool: book.*?\n\n", ending, book.read_text()))
        (site / "flows" / "refill.yaml").write_text(REFILL)
        (site / "flows" / "status.yaml").write_text(STATUS)
        edit(site / "site.yaml", "numbers:\n", "numbers:\n  1: balance\n  2: refill\n  3: status\n")
        (folder / "billing_token").write_text(TOKEN + "\n")
        (folder / "sms_password").write_text("pa55")
        authority.cert_pem.write_to_path(folder / "ca.pem")
        outbound = {"hosts": [host], **({"ca_file": folder / "ca.pem"} if trusted else {}), **rules}
        return Hospital(folder, site, secrets_dir=folder, outbound=outbound)

    return build


@pytest.fixture(scope="module")
def hospital(build, tmp_path_factory):
    return build(tmp_path_factory.mktemp("http"))


@pytest.fixture(autouse=True)
def fresh(hospital, server, monkeypatch):
    server.seen, server.replies, server.release = [], [], threading.Event()
    monkeypatch.setattr(ledger, "FIRST_RETRY", 0.001)
    hospital.reset()
    yield
    server.release.set()
    hospital.run(hospital.systems.ledger.stop())


def run(hospital, name, timeout=20, **facts):
    call = ToolCall(name, hospital.reception.site.tools[name].kind, facts, timeout)
    return hospital.run(hospital.reception.toolbox.run("call", call))


def settled(hospital):
    """The outcome of the only write, once the ledger has one."""
    deadline = time.monotonic() + 20
    while not (outcome := hospital.database.execute("SELECT outcome FROM writes").fetchone()[0]):
        assert time.monotonic() < deadline
        hospital.run(asyncio.sleep(0.005))
    return outcome


def test_the_manuals_read_tells_a_verified_patient_their_balance(hospital, server):
    server.replies = [(200, {"account": {"balance": 42.5, "due_date": "2027-02-01T00:00:00Z"}})]
    call = hospital.call(*MARIA[:2], dial="1")
    assert not server.seen
    assert call.say(MARIA[2]).said.startswith("Your balance is $42.50. It is due on February 1")
    (request,) = server.seen
    assert request[:2] == ("GET", "/patients/DEMO-1/account")
    assert request.headers["authorization"] == f"Bearer {TOKEN}"


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((200, {"account": {"balance": 0, "due_date": None}}), "Your balance is $0.00. Is there"),
        ((404, b"<html>"), "You have no account"),
        ((500, {"account": {"balance": 1}}), "technical trouble"),
        ((200, b"<html>Sign in</html>"), "technical trouble"),
        ((200, b"[" * 100_000), "technical trouble"),
        ((200, b'{"account": {"balance": 1e999999999}}'), "technical trouble"),
        ((200, b'{"account": {"balance": NaN}}'), "technical trouble"),
        ((200, {"account": {"balance": "Maria owes a lot"}}), "technical trouble"),
        (DROP, "technical trouble"),
    ],
    ids=range(9),
)
def test_a_read_says_only_what_the_answer_supports(hospital, server, caplog, reply, said):
    server.replies = [reply]
    assert said in hospital.call(*MARIA, dial="1").said
    assert not re.search(f"DEMO-1|Maria|{TOKEN}", caplog.text)


def test_a_slow_read_times_out_and_is_not_early_by_default(hospital):
    assert run(hospital, "get_balance", 0.05, patient=replace(PATIENT, id="SLOW")).outcome == "timed_out"
    assert not hospital.reception.site.tools["get_balance"].early


@settings(max_examples=25)
@given(words=st.text(st.characters(codec="utf-8"), min_size=1).filter(lambda text: text.strip(". ")))
@example(words='../../admin?x=1&b=2#@other/"}, "y": {secret.billing_token} {words}\r\nX-More: 1; %2e 한')
def test_a_callers_words_arrive_as_data_in_every_place(hospital, server, words):
    assert (
        run(hospital, "echo", words=words).outcome
        == run(hospital, "post_form", words=words).outcome
        == "done"
    )
    request, form = server.seen[-2:]
    url = urlsplit(request.path)
    assert [unquote(part) for part in url.path.split("/")] == ["", "in", words, "end"]
    assert parse_qs(url.query) == {"a": [words], "b": [words], "fixed": ["x y"]}
    assert unquote(request.headers["x-words"]) == words.strip(" ")
    assert "x-more" not in request.headers
    constants = {"n": 5, "s": "5", "on": True, "zip": "01234"}
    assert json.loads(request.body) == {"c": words, "d": [f"<{words}>"], **constants}
    assert parse_qs(form.body.decode()) == {"c": [words], "key": [TOKEN]}


def test_dots_cannot_climb_a_path(hospital, server):
    assert run(hospital, "echo", words="..").outcome == "failed"
    assert not server.seen


def typed(hospital, number="2025550177"):
    facts = {"order": Digits("00123"), "hurry": False, "callback_number": Digits(number)}
    return run(hospital, "typed", patient=PATIENT, **facts)


def test_arguments_and_results_keep_their_types(hospital, server):
    server.replies = [(200, {"items": [{"left": "3"}], "ready": "Yes", "pickup": "2027-07-01T14:30:00Z"})]
    assert typed(hospital).facts == {"left": "3", "ready": True, "pickup": datetime(2027, 7, 1, 10, 30)}
    sent = {"born": "1965-09-15", "count": 123, "digits": "00123", "urgent": False, "phone": "+12025550177"}
    assert json.loads(server.seen[0].body) == sent


@pytest.mark.parametrize("number", ["5550177", "011442079460000"])
def test_a_phone_number_that_is_short_or_abroad_is_not_sent(hospital, server, number):
    assert typed(hospital, number).outcome == "failed"
    assert not server.seen


def test_an_outcome_can_rest_on_the_answers_content(hospital, server):
    server.replies = [(200, {"items": []}), (409, {"state": "frozen"}), (409, {"state": "new"})]
    assert [typed(hospital).outcome for _ in range(3)] == ["none", "held", "failed"]


@pytest.mark.parametrize(("left", "said"), [(0, "Your last is ready at 2:30"), (2, "You have 2 left.")])
def test_a_flow_branches_on_a_result(hospital, server, left, said):
    server.replies = [(200, {"items": [{"left": left}], "ready": True, "pickup": "2027-01-07T14:30"})]
    assert said in hospital.call(*MARIA, "12345", "no", dial="3", caller_id="2025550177").said


@pytest.mark.parametrize(
    ("reply", "said", "tasks"),
    [
        ((201, {"ticket": 88}), "Your ticket is 8", []),
        ((409, {}), "There are none left", []),
        ((401, b"<html>"), "didn't go through", []),
        ((500, {}), "can't tell whether", ["unknown_write"]),
        ((307, {}), "can't tell whether", ["unknown_write"]),
        ((200, b"<html>Sign in</html>"), "can't tell whether", ["unknown_write"]),
        (DROP, "can't tell whether", ["unknown_write"]),
    ],
)
def test_a_write_is_sent_once_after_a_yes_and_told_truly(hospital, server, reply, said, tasks):
    server.replies = [reply]
    call = hospital.call("12345", dial="2")
    assert not server.seen
    assert said in call.say("yes").said
    assert [json.loads(request.body) for request in server.seen] == [{"order": "12345"}]
    assert [task.kind for task in open_tasks(hospital.database)] == tasks
    assert TOKEN not in str(tuple(hospital.database.execute("SELECT * FROM writes").fetchone()))


def test_a_late_answer_settles_a_write_that_timed_out(hospital, server):
    server.replies = [STALL]
    assert run(hospital, "refill", 0.3, order="12345").outcome == "unknown"
    server.release.set()
    assert (settled(hospital), len(server.seen)) == ("ordered", 1)


def test_a_write_is_repeated_under_one_key_where_the_server_drops_repeats(hospital, server):
    server.replies = [DROP, (503, {}), (409, {}), (401, {}), (201, {})]
    result = run(hospital, "safe_refill", order="12345")
    assert result.outcome == "ordered"
    assert [(r.headers["idempotency-key"], r.body) for r in server.seen] == [
        (result.receipt.key, server.seen[0].body)
    ] * 5


@pytest.mark.parametrize(
    ("tool", "changes", "outcome", "requests"),
    [
        ("safe_refill", {}, "ordered", 1),
        ("safe_refill", {"created": 1e9}, "unknown", 0),
        ("safe_refill", {"tool": "removed"}, "unknown", 0),
        ("refill", {"tool": "safe_refill"}, "unknown", 0),  # as if the file had been edited
        ("refill", {}, "unknown", 0),
    ],
)
def test_after_a_restart_only_what_is_safe_is_sent_again(hospital, server, tool, changes, outcome, requests):
    run(hospital, tool, order="12345")
    payload = json.loads(hospital.database.execute("SELECT payload FROM writes").fetchone()[0])
    server.seen, book = [], hospital.reset().systems.ledger
    left = replace(book.draft("call", tool, "", payload, {}), **changes)
    writes.record(hospital.database, left, "chat")
    writes.mark_sent(hospital.database, left.key, ["request"])

    hospital.run(book.resume(Reception(hospital.systems, None).toolbox.send, starting=True))
    assert settled(hospital) == outcome
    assert [request.headers["idempotency-key"] for request in server.seen] == [left.key] * requests


def test_a_write_that_never_connected_has_failed(build, tmp_path, server):
    assert run(build(tmp_path, trusted=False), "refill", order="12345").outcome == "failed"
    assert not server.seen


def test_the_manuals_text_message_follows_a_booking_and_a_second_yes(hospital, server):
    call = hospital.call(*TO_READ_BACK, "yes")
    assert call.said.startswith("Your appointment is booked.")
    assert not server.seen
    assert "on its way" in call.say("yes").said
    (request,) = server.seen
    message = json.loads(request.body)
    assert message["to"] == "+12025550142"
    assert re.fullmatch(
        r"Maple Valley Hospital: we will see you on Thursday, January 7\w* at [\d: ]+\w+\.", message["text"]
    )
    assert request.headers["authorization"] == f"Basic {b64encode(b'wardphone:pa55').decode()}"


@pytest.mark.parametrize(("answer", "said"), [("no", "anything else"), ("yes", "couldn't send the text")])
def test_a_text_that_is_declined_or_refused_leaves_the_booking(hospital, server, answer, said):
    server.replies = [(400, {})]
    assert said in hospital.call(*TO_READ_BACK, "yes", answer).said
    assert len(hospital.booked()) == 1


def test_start_up_names_a_tool_whose_host_or_secret_is_missing(build, tmp_path):
    with pytest.raises(
        Problem, match=r"tools.yaml: the tool get_balance cannot run.*add it to outbound.hosts"
    ):
        build(tmp_path / "unlisted", hosts=[])
    hospital = build(tmp_path)
    (tmp_path / "sms_password").unlink()
    with pytest.raises(Problem, match=r"^[^\n]*the tool text_booking cannot run. The secret .*sms_password"):
        Reception(hospital.systems, None)
