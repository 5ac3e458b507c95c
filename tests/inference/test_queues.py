"""The queues on both sides of the link, with fake models and a fake peer."""

import asyncio
import hashlib
import os
import queue
import random
import socket
import threading
import time
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from appliance.inference import client as limits
from appliance.inference.client import InferenceClient, InferenceFailed
from appliance.inference.jobs import Abort, Job, Priority, Pulse, Result
from appliance.inference.vitals import Vitals
from appliance.inference.worker import Duty, Worker
from appliance.wire import messages, pack
from tests.calls.simulation import SkippingLoop


class FakePeer:
    """It answers only when told to."""

    def __init__(self, writer):
        self.writer, self.held = writer, {}

    async def read(self, reader):
        async for message in messages(reader):
            if isinstance(message, Job):
                self.held[message.id] = message
            elif isinstance(message, Abort):
                self.held.pop(message.id, None)

    def answer(self, job_id):
        self.writer.write(pack(Result(job_id, self.held.pop(job_id).work)))


async def settle():
    for _ in range(12):
        await asyncio.sleep(0)


@asynccontextmanager
async def linked(reading=True):
    ours, theirs = socket.socketpair()
    client, (reader, writer) = InferenceClient(), await asyncio.open_unix_connection(sock=theirs)
    peer = FakePeer(writer)
    serving = asyncio.create_task(client.serve(*await asyncio.open_unix_connection(sock=ours)))
    peer.task = asyncio.create_task(peer.read(reader)) if reading else None
    writer.write(pack(Pulse(os.getpid())))
    await client.connected.wait()
    yield client, peer
    writer.close()
    await serving


@pytest.fixture
def small_limits(monkeypatch):
    for name, value in {"CROWDED": 2, "MOST_JOBS": 5, "SILENT_FOR": 600, "ANSWER_WITHIN": 600}.items():
        monkeypatch.setattr(limits, name, value)


def test_speculation_is_held_back_then_dropped_first_and_sent_once_it_is_needed(small_limits):
    async def story():
        async with linked() as (client, peer):

            async def ask(priority, *names):
                tasks = [asyncio.create_task(client.run(name, name, priority)) for name in names]
                await settle()
                return tasks

            *_, fourth = await ask(Priority.SPECULATIVE, "a", "b", "c", "d")
            assert [job.work for job in peer.held.values()] == ["a", "b"]
            await ask(Priority.COMMITTED, "e", "f")
            assert "too many" in str(fourth.exception())
            client.promote("c")
            await settle()
            assert [job.work for job in peer.held.values()] == ["a", "b", "e", "f", "c"]

    asyncio.run(story())


@pytest.mark.parametrize("seed", range(10))
def test_in_any_order_the_queue_is_bounded_and_every_job_ends(small_limits, seed):
    async def story(chance):
        async with linked() as (client, peer):
            tasks = {}
            for step in range(60):
                act = chance.choice(["ask", "ask", "ask", "answer", "cancel", "promote"])
                if act == "ask":
                    work = client.run(chance.choice("ab"), step, chance.choice(list(Priority)))
                    tasks[step] = asyncio.create_task(work)
                elif act == "answer" and peer.held:
                    peer.answer(chance.choice(list(peer.held)))
                elif act == "cancel" and tasks:
                    chance.choice(list(tasks.values())).cancel()
                elif act == "promote":
                    client.promote(chance.choice("ab"))
                await settle()
                assert len(peer.held) <= sum(not task.done() for task in tasks.values()) <= limits.MOST_JOBS
            while peer.held:
                peer.answer(next(iter(peer.held)))
                await settle()
            for step, task in tasks.items():
                assert (
                    task.cancelled() or isinstance(task.exception(), InferenceFailed) or task.result() == step
                )

    asyncio.run(story(random.Random(seed)))


def test_a_peer_that_does_not_read_is_given_up(small_limits, monkeypatch):
    monkeypatch.setattr(limits, "BACKLOG", 1 << 20)

    async def story():
        async with linked(reading=False) as (client, _):
            with pytest.raises(InferenceFailed, match="not reading"):
                await client.run("call", bytes(8 << 20), Priority.COMMITTED)
            assert not client.connected.is_set()

    asyncio.run(story())


@pytest.mark.parametrize(("state", "kept"), [("starved", True), ("still", False), ("running", False)])
def test_silence_is_a_stall_within_the_limit_unless_the_machine_is_too_busy(monkeypatch, state, kept):
    class FakeLink:
        transport = property(lambda self: self)
        abort = close = lambda self: None

    async def story():
        client, reader = InferenceClient(), asyncio.StreamReader()
        reader.feed_data(pack(Pulse(0)))
        serving = asyncio.create_task(client.serve(reader, FakeLink()))
        await asyncio.sleep(60 if kept else 2.5)
        assert client.connected.is_set() == kept
        reader.feed_eof()
        await serving

    monkeypatch.setattr(Vitals, "look", lambda _: state)
    with asyncio.Runner(loop_factory=SkippingLoop) as runner:
        runner.run(story())


def test_a_worker_batches_what_waits_by_priority_and_one_bad_job_spoils_no_other():
    results, batches, begun, go = queue.SimpleQueue(), [], threading.Event(), threading.Event()

    def fake_model(batch):
        begun.set()
        go.wait()
        batches.append([job.id for job in batch])
        return [10 // job.work for job in batch]

    worker = Worker(Duty("fake", 0, lambda: fake_model, batch=3), results.put)
    worker.add(Job(0, "a", Priority.COMMITTED, 1))
    begun.wait()
    for job_id, (call, work) in enumerate([("a", 1), ("b", 0), ("c", 2), ("d", 5), ("e", 10)], 1):
        worker.add(Job(job_id, call, Priority.SPECULATIVE, work))
    worker.promote("e")
    worker.abort(1)
    go.set()
    answers = {result.id: result.failure or result.value for result in (results.get() for _ in range(5))}
    assert answers == {0: 10, 2: "ZeroDivisionError", 3: 5, 4: 2, 5: 1}
    assert batches[1] == [5, 2, 3]


def test_the_kernel_tells_a_thread_that_works_from_one_that_is_stuck():
    named, go, done = threading.Event(), threading.Event(), threading.Event()

    def work():
        Path("/proc/thread-self/comm").write_text("odd (name) R")
        named.set()
        go.wait()
        while not done.is_set():
            hashlib.pbkdf2_hmac("sha256", b"", b"", 50_000)

    def await_state(*states):
        for _ in range(1000):
            time.sleep(0.03)
            if vitals.look() in states:
                return
        pytest.fail(f"it was never {states}")

    vitals = Vitals(os.getpid(), "odd (name) R")
    threading.Thread(target=work, daemon=True).start()
    named.wait()
    await_state("still")
    go.set()
    await_state("running", "starved")
    done.set()
