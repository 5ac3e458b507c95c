"""One model's thread and queue."""

import os
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future

from appliance.inference.jobs import Job, Priority, Result

Model = Callable[[Job], object]


class Worker:
    def __init__(self, load: Callable[[], Model], nice: int, deliver: Callable[[Result], None]) -> None:
        self.loaded: Future[None] = Future()
        self._jobs: list[Job] = []  # waiting or running
        self._changed = threading.Condition()
        self._deliver = deliver
        threading.Thread(target=self._run, args=(load, nice), daemon=True).start()

    def add(self, job: Job) -> None:
        with self._changed:
            self._jobs.append(job)
            self._changed.notify()

    def abort(self, job_id: int | None) -> None:
        """None aborts them all."""
        with self._changed:
            for job in self._jobs:
                job.aborted = job.aborted or job_id in (None, job.id)

    def promote(self, call: str) -> None:
        with self._changed:
            for job in self._jobs:
                if job.call == call and job.priority is Priority.SPECULATIVE:
                    job.priority = Priority.COMMITTED

    def _answer(self, job: Job, answer: object) -> None:
        if isinstance(answer, Generator):
            for part in answer:
                self._deliver(Result(job.id, part, last=False))
            answer = None
        self._deliver(Result(job.id, answer))

    def _run(self, load: Callable[[], Model], nice: int) -> None:
        os.nice(nice)  # on Linux this is the thread's own, and the model's pool inherits it
        try:
            model = load()
        except Exception as error:  # noqa: BLE001 (raised again by whoever waits for `loaded`)
            return self.loaded.set_exception(error)
        self.loaded.set_result(None)
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs)
                job = min(self._jobs, key=lambda job: job.priority)
            if not job.aborted:
                try:
                    self._answer(job, model(job))
                except Exception as error:  # noqa: BLE001 (one call's job must not end the others')
                    self._deliver(Result(job.id, None, type(error).__name__))
            with self._changed:
                self._jobs = [other for other in self._jobs if other is not job]
