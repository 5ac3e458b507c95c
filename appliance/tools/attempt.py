"""What a back end and the ledger agree on. A back end's write may be run any number of times."""

from collections.abc import Awaitable, Callable, Iterable


class ToolFault(Exception):
    """The message reaches the log and staff, so it names no patient."""


class Unavailable(ToolFault):
    """No usable answer came. A write is run again, to find out what happened."""


class Refused(ToolFault):
    """The system said no, and nothing that this run sent is left in effect."""


class Undecided(ToolFault):
    """No further run could settle the write: a person must look."""


class Attempt:
    def __init__(
        self,
        key: str,
        sent: Iterable[str],
        may_send: Callable[[], bool],
        save: Callable[[set[str]], Awaitable[None]],
    ) -> None:
        self.key = key
        self.sent = set(sent)  # the steps that may have left this machine, in this run or any before
        self.may_send = may_send  # false once it is too late to do anything but look
        self._save = save

    async def sending(self, step: str, repeatable: bool) -> None:
        """Call it before each request that changes something. `repeatable`: the server drops a repeat."""
        if not self.may_send():
            raise Unavailable("there is no sign of it, and it is too late to send it")
        if step in self.sent and not repeatable:
            raise Unavailable("there is no sign of it, and sending it again could do it twice")
        await self._save(self.sent | {step})
        self.sent.add(step)

    async def never_left(self, step: str) -> None:
        """No connection was made. Call it only if this was the step's first sending."""
        self.sent.discard(step)
        await self._save(self.sent)
