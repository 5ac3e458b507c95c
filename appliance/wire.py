"""Messages between our own processes, pickled over Unix sockets in a folder that only we can enter."""

import asyncio
import pickle
import queue
import socket
import struct
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

_LENGTH = struct.Struct("!I")
BACKLOG = 4000  # messages held for a core that has stalled


def pack(message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return _LENGTH.pack(len(body)) + body


async def messages(reader: asyncio.StreamReader) -> AsyncIterator[Any]:
    """Ends when the other process goes."""
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            (length,) = _LENGTH.unpack(await reader.readexactly(_LENGTH.size))
            yield pickle.loads(await reader.readexactly(length))


class LinkToCore:
    """For processes made of threads. `send` never blocks, and the link comes back when core does."""

    def __init__(self, path: Path, on_message: Callable[[Any], None], on_loss: Callable[[], None]) -> None:
        self._path, self._on_message, self._on_loss = path, on_message, on_loss
        self._outbox: queue.SimpleQueue[object] | None = None
        threading.Thread(target=self._keep_connected, daemon=True).start()

    @property
    def connected(self) -> bool:
        return self._outbox is not None

    def send(self, message: object) -> None:
        if (outbox := self._outbox) and outbox.qsize() < BACKLOG:
            outbox.put(message)

    def _keep_connected(self) -> None:
        while True:
            with socket.socket(socket.AF_UNIX) as link:
                if link.connect_ex(str(self._path)) == 0:
                    self._outbox = outbox = queue.SimpleQueue[object]()
                    threading.Thread(target=_write, args=(link, outbox), daemon=True).start()
                    self._read(link)
                    self._outbox = None
                    outbox.put(None)
                    self._on_loss()
            time.sleep(0.05)

    def _read(self, link: socket.socket) -> None:
        with link.makefile("rb") as stream, suppress(OSError, struct.error, EOFError, pickle.UnpicklingError):
            while True:
                (length,) = _LENGTH.unpack(stream.read(_LENGTH.size))
                self._on_message(pickle.loads(stream.read(length)))


def _write(link: socket.socket, outbox: queue.SimpleQueue[object]) -> None:
    with suppress(OSError):
        while (message := outbox.get()) is not None:
            link.sendall(pack(message))
