"""Core's client against a real inference process, with fake models that stall on request."""

import asyncio
import signal
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from appliance.inference.client import SILENT_FOR, InferenceClient, InferenceFailed
from appliance.inference.jobs import Priority

WAITED_FOR = Priority.BACKGROUND  # it has no time limit, so only the watch can end it


@asynccontextmanager
async def inference(socket, longest=600):
    client = InferenceClient()
    async with await asyncio.start_unix_server(client.serve, socket):
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "tests.inference.fake_models", socket, str(longest)
        )
        try:
            await client.connected.wait()
            yield client, process
        finally:
            if process.returncode is None:
                process.kill()
            await process.wait()


async def a_stopped_process_fails_its_jobs_and_is_taken_back_when_it_wakes(socket):
    async with inference(socket) as (client, process):
        process.send_signal(signal.SIGSTOP)
        while "(stopped)" not in Path(f"/proc/{process.pid}/status").read_text():
            await asyncio.sleep(0.01)
        with pytest.raises(InferenceFailed, match="stalled"):
            await client.run("call", "echo", WAITED_FOR)
        assert not client.connected.is_set()
        with pytest.raises(InferenceFailed, match="not running"):
            await client.run("call", "echo", WAITED_FOR)
        process.send_signal(signal.SIGCONT)
        await client.connected.wait()
        assert await client.run("call", "echo", WAITED_FOR) == "echo"


async def a_wedged_worker_ends_the_process(socket, order, longest):
    async with inference(socket, longest) as (client, process):
        jobs = (client.run("call", work, WAITED_FOR) for work in (order, "echo"))
        assert [type(r) for r in await asyncio.gather(*jobs, return_exceptions=True)] == [InferenceFailed] * 2
        assert not client.connected.is_set()
        await process.wait()


async def a_long_pass_is_no_stall(socket):
    async with inference(socket) as (client, _):
        assert await client.run("call", f"spin {SILENT_FOR + 0.8}", WAITED_FOR) == "spin"
        assert client.connected.is_set()


@pytest.mark.slow
def test_stalls_are_noticed_and_hard_work_is_not_taken_for_one(tmp_path_factory):
    folder = tmp_path_factory.mktemp("link")

    async def side_by_side():
        async with asyncio.timeout(240):
            await asyncio.gather(
                a_stopped_process_fails_its_jobs_and_is_taken_back_when_it_wakes(folder / "a"),
                a_wedged_worker_ends_the_process(folder / "b", "wedge", longest=600),
                a_wedged_worker_ends_the_process(folder / "c", "spin 600", longest=0.2),
                a_long_pass_is_no_stall(folder / "d"),
            )

    asyncio.run(side_by_side())
