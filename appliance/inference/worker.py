"""One kind of model's thread and queue."""

import os
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from appliance.inference.jobs import Job, Result
from appliance.inference.vitals import Vitals

STILL_FOR = 1.6  # seconds in which a job's threads neither ran nor wanted to

Model = Callable[[Sequence[Job]], Sequence[object]]  # an answer for each


@dataclass(frozen=True)
class Duty:
    name: str  # at most 15 bytes; the model's own threads inherit it, and the priority
    nice: int
    load: Callable[[], Model]
    longest: float = 30  # seconds of running, past which a job is taken to be in an endless loop
    batch: int = 1


class Worker:
    def __init__(self, duty: Duty, deliver: Callable[[Result], None]) -> None:
        self.duty, self._deliver = duty, deliver
        self.loaded: Future[None] = Future()
        self._waiting: list[Job] = []
        self._running: list[Job] = []
        self._changed = threading.Condition()
        self._vitals, self._watched = Vitals(os.getpid(), duty.name), self._running
        self._still = self._spent = 0.0
        threading.Thread(target=self._run, daemon=True).start()

    def add(self, job: Job) -> None:
        with self._changed:
            self._waiting.append(job)
            self._changed.notify()

    def abort(self, job_id: int | None) -> None:
        """None aborts them all."""
        with self._changed:
            for job in (*self._running, *self._waiting):
                job.aborted = job.aborted or job_id in (None, job.id)
            self._waiting = [job for job in self._waiting if not job.aborted]

    def promote(self, call: str) -> None:
        with self._changed:
            for job in self._waiting:
                job.promote(call)

    def is_wedged(self, elapsed: float) -> bool:
        """To be asked several times a second. Time spent waiting for a processor counts for nothing."""
        running = self._running
        if not running or running is not self._watched:
            self._watched, self._still, self._spent = running, 0.0, 0.0
            return False
        state = self._vitals.look()
        self._still = self._still + elapsed if state == "still" else 0.0
        self._spent += elapsed if state == "running" else 0.0
        return self._still >= STILL_FOR or self._spent >= self.duty.longest

    def _run(self) -> None:
        Path("/proc/thread-self/comm").write_text(self.duty.name)
        os.nice(self.duty.nice)  # on Linux this is the thread's own
        try:
            model = self.duty.load()
        except Exception as error:  # noqa: BLE001 (raised again by whoever waits for `loaded`)
            return self.loaded.set_exception(error)
        self.loaded.set_result(None)
        while True:
            with self._changed:
                self._running = []
                self._changed.wait_for(lambda: self._waiting)
                queue = sorted(self._waiting, key=lambda job: job.priority)
                self._running, self._waiting = queue[: self.duty.batch], queue[self.duty.batch :]
            self._work(model, self._running)

    def _work(self, model: Model, batch: list[Job]) -> None:
        try:
            for job, answer in zip(batch, model(batch), strict=True):
                self._answer(job, answer)
        except Exception as error:  # noqa: BLE001 (one call's job must not end the others')
            for job in batch:
                if batch[1:]:
                    self._work(model, [job])
                else:
                    self._deliver(Result(job.id, None, type(error).__name__))

    def _answer(self, job: Job, answer: object) -> None:
        if isinstance(answer, Generator):
            with closing(answer):
                for part in answer:
                    if job.aborted:  # llama.cpp cannot stop in mid-pass on a GPU
                        return
                    self._deliver(Result(job.id, part, last=False))
            answer = None
        self._deliver(Result(job.id, answer))
