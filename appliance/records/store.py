"""The database, for code on an event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Concatenate, ParamSpec, TypeVar

from appliance.records.database import Database

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Store:
    """Jobs run in order on one thread, as a connection takes one user at a time."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._worker = ThreadPoolExecutor(1, "database")

    async def run(
        self,
        job: Callable[Concatenate[Database, Arguments], Result],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Result:
        context = copy_context()  # as `asyncio.to_thread` does
        done = self._worker.submit(lambda: context.run(job, self._database, *arguments, **named))
        return await asyncio.wrap_future(done)
