"""The scripted caller on a real SIP call."""

import heapq
import random
import select
import socket
import struct
import time
from collections.abc import Mapping
from typing import Self

from appliance.lab.rtp import Stream
from appliance.lab.signalling import ANSWER_WITHIN, Address, CallRefused, Dialog, describe_media
from appliance.lab.speaker import PERIOD, Channel, Speaker
from models.audio import Samples

SO_TIMESTAMPNS = 35


class Caller(Speaker):
    def __init__(
        self,
        server: Address,
        dialled: str,
        channel: Channel | None = None,
        *,
        number: str = "anonymous",
        source: str = "127.0.0.1",
        headers: Mapping[str, str] = {},
        within: float = ANSWER_WITHIN,
    ) -> None:
        channel = channel or Channel()
        self.muted = False  # sends no packets at all
        self._offers = 1
        self._stream = Stream(channel.codec)
        self._outbox: list[tuple[float, bytes]] = []
        self.dialog = Dialog(source, server, dialled, number)
        self.rtp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.rtp.bind((source, 0))
        self.rtp.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        try:
            self.peer = self.dialog.invite(
                describe_media(self.rtp.getsockname(), channel.codec), headers, within
            )
        except BaseException:
            self._close()
            raise
        # On a real line, the two ends' 20 ms clocks meet at any phase.
        super().__init__(channel, time.time() + random.uniform(0, PERIOD))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.dialog.hang_up()
        self._close()

    @property
    def over(self) -> bool:
        return self.dialog.over

    def press(self, keys: str, marked: bool = True) -> None:
        for key in keys:
            for packet in self._stream.key_packets(key, marked):
                self._pass_packet(packet)
            self.wait(0.1)

    def offer(self, direction: str, method: str = "INVITE") -> None:
        """Holds the call with "sendonly" or "inactive", and takes it back with "sendrecv"."""
        self._offers += 1
        offer = describe_media(self.rtp.getsockname(), self._channel.codec, direction, self._offers)
        code, _ = self.dialog.ask(method, {"Content-Type": "application/sdp"}, offer)
        if code != 200:
            raise CallRefused(code)

    def _pass(self, frame: Samples) -> float:
        return self._pass_packet(self._stream.audio_packet(frame))

    def _pass_packet(self, packet: bytes) -> float:
        sent = max(self.now, time.time())
        if not self.muted and self._random.random() >= self._channel.loss:
            heapq.heappush(self._outbox, (self.now + self._random.uniform(0, self._channel.jitter), packet))
        self.now += PERIOD
        while True:
            while self._outbox and self._outbox[0][0] <= time.time():
                self.rtp.sendto(heapq.heappop(self._outbox)[1], self.peer)
            due = min(self.now, self._outbox[0][0]) if self._outbox else self.now
            ready = select.select([self.rtp, self.dialog.socket], [], [], max(0.0, due - time.time()))[0]
            if self.rtp in ready:
                self._receive()
            if self.dialog.socket in ready:
                self.dialog.receive()
            if not ready and time.time() >= self.now:
                return sent

    def _receive(self) -> None:
        packet, stamps, _, _ = self.rtp.recvmsg(2048, 64)
        # The kernel's time of arrival, which does not depend on when we are scheduled.
        seconds, nanoseconds = struct.unpack("ll", stamps[0][2])
        if (samples := self._stream.decode(packet)) is not None:
            self._hear(seconds + nanoseconds / 1e9, samples)

    def _close(self) -> None:
        self.rtp.close()
        self.dialog.socket.close()
