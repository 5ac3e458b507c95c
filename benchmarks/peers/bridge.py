"""Answers SIP calls and carries their audio, in the same way for both frameworks."""

import asyncio
import gc
import socket
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from email.message import Message

from appliance.lab.rtp import FRAME, Stream
from appliance.lab.signalling import Address, describe_media, media_address, parse, respond
from benchmarks.peers.script import Script
from models.audio import TELEPHONE_RATE, from_pcm, to_pcm

HOST = "127.0.0.1"
CODEC = "PCMU"
PERIOD = FRAME / TELEPHONE_RATE
FRAME_BYTES = 2 * FRAME


class Call:
    """16-bit audio at 8 kHz. Each packet is cut from `outgoing` as it is sent, so a pause is immediate."""

    def __init__(self) -> None:
        self.incoming: asyncio.Queue[bytes] = asyncio.Queue()
        self.outgoing = bytearray()
        self.paused = False
        self.played = 0.0  # seconds
        self.over = False
        self._stream, self._sent = Stream(CODEC), asyncio.Event()

    async def until(self, condition: Callable[[], object]) -> None:
        """Looks again after each packet that is sent."""
        while not condition() and not self.over:
            self._sent.clear()
            await self._sent.wait()

    async def carry(self, rtp: socket.socket, caller: Address) -> None:
        loop = asyncio.get_running_loop()
        loop.add_reader(rtp, self._receive, rtp)
        due = loop.time()
        while not self.over:
            pcm = b"" if self.paused else bytes(self.outgoing[:FRAME_BYTES])
            del self.outgoing[: len(pcm)]
            self.played += len(pcm) / 2 / TELEPHONE_RATE
            rtp.sendto(self._stream.audio_packet(from_pcm(pcm.ljust(FRAME_BYTES, b"\0"))), caller)
            self._sent.set()
            due += PERIOD
            await asyncio.sleep(due - loop.time())
        loop.remove_reader(rtp)
        self._sent.set()

    def _receive(self, rtp: socket.socket) -> None:
        if (samples := self._stream.decode(rtp.recv(2048))) is not None:
            self.incoming.put_nowait(to_pcm(samples))


Session = Callable[[Call, Script], AbstractAsyncContextManager[None]]


class Switchboard:
    def __init__(self, session: Session, scripts: Mapping[str, Script]) -> None:
        self.sip = _bound_socket()
        self._session, self._scripts = session, scripts
        self._calls: dict[str, tuple[Call, asyncio.Task[None]]] = {}
        asyncio.get_running_loop().add_reader(self.sip, self._receive)

    def _receive(self) -> None:
        packet, sender = self.sip.recvfrom(65535)
        (method, uri, _), request = parse(packet)
        key = request["Call-ID"]
        if method == "BYE":
            self.sip.sendto(respond(request, "200 OK"), sender)
            if key in self._calls:
                self._calls[key][0].over = True
        elif method == "INVITE" and key not in self._calls:
            if script := self._scripts.get(uri.removeprefix("sip:").partition("@")[0]):
                call = Call()
                self._calls[key] = call, asyncio.create_task(self._answer(call, script, request, sender))
                self._calls[key][1].add_done_callback(lambda _: self._calls.pop(key))
            else:
                self.sip.sendto(respond(request, "404 Not Found"), sender)

    async def _answer(self, call: Call, script: Script, invite: Message, sender: Address) -> None:
        # While the phone rings, and so in no measurement, earlier calls' models go and this one's load.
        gc.collect()
        async with self._session(call, script):
            with _bound_socket() as rtp:
                headers = {
                    "To": f"{invite['To']};tag=peer",
                    "Contact": "<sip:peer@{}:{}>".format(*self.sip.getsockname()),
                    "Content-Type": "application/sdp",
                }
                media = describe_media(rtp.getsockname(), CODEC)
                self.sip.sendto(respond(invite, "200 OK", headers, media), sender)
                await call.carry(rtp, media_address(invite))


def _bound_socket() -> socket.socket:
    bound = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    bound.bind((HOST, 0))
    return bound
