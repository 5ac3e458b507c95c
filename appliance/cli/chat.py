"""`wardphone chat`: the same dialogue as a call, by keyboard."""

import json
import sys
import uuid
from collections.abc import AsyncGenerator, Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.cli import options, site_options
from appliance.errors import Problem

if TYPE_CHECKING:
    from appliance.dialogue.moves import Move
    from appliance.dialogue.state import State

LONGEST_TURN = 1000  # characters; more than a minute of speech


def run(
    demo: options.Demo = False,
    state_dir: options.StateDir = None,
    language: options.Language = None,
    now: options.Now = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON object for each agent turn.")
    ] = False,
    dial: Annotated[
        str | None, typer.Option(help="The number to call. By default, main or the first.")
    ] = None,
    caller_id: Annotated[str, typer.Option(help="The number to call from.")] = "",
    site: site_options.Site = None,
    config: options.Config = None,
) -> None:
    """Talk to the receptionist by keyboard. An empty line is silence; keys are one digit, or end in #."""
    import asyncio
    from functools import cache

    from appliance.calls.conversation import Reception
    from appliance.cli.records import Records
    from appliance.records.store import Store
    from appliance.site.loading import load_site
    from appliance.site.settings import DEMO_SITE, load_settings
    from appliance.tools.systems import Systems
    from models.llm import Answer, Llm, Question
    from models.talker import Spent, Talk, Talker, Use

    moment = None if now is None else site_options.read_moment(now, "--now")
    settings = load_settings(config, state_dir=state_dir, demo=demo, site=site, demo_language=language)
    language = None if settings.site == DEMO_SITE else language  # there, the dialled number decides
    if not demo:
        load_site(settings.site_folder, language)  # before a database is made for a site that is not there

    @cache
    def llm() -> Llm:
        from appliance.inference.loading import load_llm

        return load_llm(settings, reception.language)

    async def ask(question: Question) -> Answer:
        answer = llm().answer(question)
        assert answer, "nothing aborts it"
        return answer

    @cache
    def talker() -> Talker:
        from appliance.inference.talking import load_talker

        return load_talker(settings)

    async def talk(given: Talk) -> AsyncGenerator[str | Use | Spent, None]:
        for part in talker().reply(given):
            yield part

    def clock() -> datetime:
        return moment or datetime.now().astimezone()

    records, call = Records(settings), uuid.uuid4().hex
    records.audit("chat.open", call)  # it can show a patient's appointments
    systems = Systems(settings, Store(records.database))
    reception = Reception(systems, ask, language, clock)
    numbers = reception.site.profile.numbers
    dialled = dial or ("main" if "main" in numbers else next(iter(numbers), ""))
    # The runner takes Ctrl-C only while it runs, so typing happens outside it.
    with asyncio.Runner() as runner:
        try:
            move = runner.run(reception.start(dialled, caller_id))
            turns = _typed(prompt=sys.stdin.isatty() and not as_json)
            while True:
                move = runner.run(reception.settle(call, move, talk))
                _show(move, as_json)
                if move.expect is None or (text := next(turns, None)) is None:
                    return
                move = runner.run(reception.read(move, text))
        finally:
            runner.run(systems.ledger.call_ended(call))
            runner.run(systems.close())


def _typed(prompt: bool) -> Iterator[str]:
    while True:
        if prompt:
            print("You:   ", end="", flush=True)
        if not (line := sys.stdin.buffer.readline()):
            return
        text = line.decode("utf-8-sig", "replace").strip()
        if len(text) > LONGEST_TURN:
            raise Problem(f"A line has over {LONGEST_TURN} characters; put one spoken turn on each line.")
        yield text


def _show(move: "Move[State]", as_json: bool) -> None:
    say = " ".join(line.text for line in move.lines)
    if as_json:
        expect = move.expect and move.expect.kind
        turn = {"say": say, "expect": expect, "action": move.action, "target": move.target}
        sys.stdout.buffer.write(f"{json.dumps(turn, ensure_ascii=False)}\n".encode())
        sys.stdout.flush()
    else:
        act = " ".join(filter(None, (move.action, move.target, move.number)))
        print(f"Agent: {say}{f'  [{act}]' if act else ''}", flush=True)
