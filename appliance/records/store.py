"""The database, for code on an event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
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
        return await asyncio.wrap_future(self._worker.submit(job, self._database, *arguments, **named))
