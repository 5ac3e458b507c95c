import asyncio
import html
import re
import threading
import weakref
from dataclasses import replace
from datetime import date

import pytest

from appliance.admin import practice
from appliance.dialogue.facts import Patient, Tool
from appliance.dialogue.moves import ToolCall, ToolResult
from appliance.inference import loading
from appliance.records.switches import set_closure
from appliance.site.loading import load_site
from appliance.tools.diary import Diary
from tests.admin.busy_day import SCRIPT
from tests.dialogue.phone import MARIA

BOOK = "I'd like to see a dermatologist next month"


def chat(client, *turns, start=True):
    """The last reply, and what a real call would have done."""
    if start:
        client.post("/chat/start")
    for turn in turns:
        assert client.post("/chat", data={"text": turn}).status_code == 303
    text = client.get("/chat").text
    return html.unescape(re.sub(r"<.*?>", "", text[text.index('id="reply"') : text.index("</section>")]))


def rows(panel):
    tables = ("appointments", "tasks", "writes", "identity_checks", "calls")
    return {table: list(map(tuple, panel.database.execute(f"SELECT * FROM {table}"))) for table in tables}


@pytest.mark.slow
def test_a_chat_books_cancels_and_asks_for_a_callback_and_nothing_is_stored(panel):
    client = panel.operator
    assert "Elm Street garage" in chat(client, "where do I park")
    before = rows(panel)
    assert "would have booked" in chat(client, BOOK, *MARIA, "the first one", "yes")
    assert "would have cancelled" in chat(client, "cancel my appointment", *MARIA, "yes")
    assert "staff task" in chat(client, "please call me back", "Maria Garcia", "2025550142#", "yes")
    assert "the operator, on 7100" in chat(client, "0")
    assert "No chat yet" in panel.admin.get("/chat").text

    real = Patient("1", "Ruth Baker", date(1950, 5, 20), "2025550163")
    Diary(panel.database, None).save_patients([real])
    stranger = chat(client, BOOK, "June 21 1951", "Tom Young", "0164")
    assert chat(client, BOOK, "May 20 1950", "Ruth Baker", "0163") == stranger
    assert rows(panel) == before

    set_closure(panel.database, f"Snow {SCRIPT}")
    assert "Snow" in chat(client)
    assert SCRIPT not in client.get("/chat").text
    assert client.post("/chat", data={"text": "x" * 1001}).status_code == 400


def test_of_a_sites_own_tools_only_reads_about_no_patient_are_run(settings):
    class FakeToolbox:
        async def run(self, call, tool):
            return ToolResult("really_run")

    own = {
        "send_text": Tool("write", ("callback_number",), ("sent",), ("reference",), scheduling=False),
        "balance": Tool("read", ("patient",), ("found",), ("amount",), scheduling=False),
        "wait_time": Tool("read", (), ("found",), ("minutes",), scheduling=False),
    }
    tools = practice.PracticeTools(
        FakeToolbox(), replace(load_site(settings.site_folder), tools=own), None, {}
    )
    assert [asyncio.run(tools.run("call", ToolCall(name, tool.kind, {}))) for name, tool in own.items()] == [
        ToolResult("sent", {"reference": "(example)"}),
        ToolResult("found", {"amount": "(example)"}),
        ToolResult("really_run"),
    ]


def test_the_llm_is_loaded_off_the_loop_when_first_asked_and_freed_when_idle(settings, monkeypatch):
    loaded = []

    class FakeLlm:
        def __init__(self, *_):
            loaded.append((weakref.ref(self), threading.current_thread()))

        def answer(self, question):
            return question

    async def use():
        llm = practice.ModelsOnDemand(settings)
        assert not loaded
        assert [await llm.ask(None, "first"), len(loaded)] == ["first", 1]
        monkeypatch.setattr(practice, "LLM_IDLE", 0)
        assert [await llm.ask(None, "second"), len(loaded)] == ["second", 1]
        async with asyncio.timeout(30):
            while loaded[0][0]():
                await asyncio.sleep(0.01)
        assert [await llm.ask(None, "third"), len(loaded)] == ["third", 2]

    monkeypatch.setattr(loading, "load_llm", FakeLlm)
    asyncio.run(use())
    assert loaded[0][1] is not threading.current_thread()
