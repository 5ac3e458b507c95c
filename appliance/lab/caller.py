"""A scripted caller. Time passes only inside its methods, and it sends a packet every 20 ms of it."""

import heapq
import select
import socket
import struct
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.lab.clips import Clip
from appliance.lab.observer import Observer, Span
from appliance.lab.rtp import FRAME, Stream
from appliance.lab.signalling import ANSWER_WITHIN, Address, Dialog, describe_media
from models.audio import TELEPHONE_RATE, Samples

PERIOD = FRAME / TELEPHONE_RATE
SO_TIMESTAMPNS = 35
SILENCE: Samples = np.zeros(FRAME, np.float32)


@dataclass(frozen=True)
class Channel:
    """The line between the caller and the agent."""

    codec: str = "PCMU"
    noise: float = -100.0  # dBFS of hiss
    echo: float | None = None  # seconds until the agent's voice comes back to it
    echo_level: float = -15.0  # dB
    loss: float = 0.0  # share of the caller's packets
    jitter: float = 0.0  # seconds by which each of them may be late
    seed: int = 0


class Caller:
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
        self.observer = Observer()
        self.phrases: list[Span] = []
        self.muted = False  # sends no packets at all
        self.background: Samples = SILENCE[:0]  # mixed in until it runs out
        self._channel = channel or Channel()
        self._stream, self._random = Stream(self._channel.codec), np.random.default_rng(self._channel.seed)
        self._outbox: list[tuple[float, bytes]] = []
        self._echo: Samples = np.zeros(round((self._channel.echo or 0) * TELEPHONE_RATE), np.float32)
        self.dialog = Dialog(source, server, dialled, number)
        self.rtp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.rtp.bind((source, 0))
        self.rtp.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        try:
            offer = describe_media(self.rtp.getsockname(), self._channel.codec)
            self.peer = self.dialog.invite(offer, headers, within)
        except BaseException:
            self._close()
            raise
        # The two ends' 20 ms clocks meet at any phase on a real line.
        self.answered = self.now = time.time() + self._random.uniform(0, PERIOD)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.dialog.hang_up()
        self._close()

    def say(self, clip: Clip) -> list[Span]:
        """Returns when each phrase was sent."""
        samples = np.pad(clip.samples, (0, -len(clip.samples) % FRAME))
        sent = [self._send(frame) for frame in samples.reshape(-1, FRAME)]

        def moment(offset: float) -> float:
            index = min(int(offset / PERIOD), len(sent) - 1)
            return sent[index] + offset - index * PERIOD

        phrases = [(moment(start), moment(end)) for start, end in clip.phrases]
        self.phrases += phrases
        return phrases

    def press(self, keys: str) -> None:
        for key in keys:
            for packet in self._stream.key_packets(key):
                self._pass_a_frame(packet)
            self.wait(0.1)

    def wait(self, seconds: float) -> None:
        self.wait_until(lambda: False, seconds)

    def wait_until(self, condition: Callable[[], bool], seconds: float) -> bool:
        deadline = self.now + seconds
        while not condition() and self.now < deadline and not self.dialog.over:
            self._send(SILENCE)
        return condition()

    def wait_for_reply(self, seconds: float = 10) -> bool:
        """Until the agent starts a reply after our last sound."""
        last = self.phrases[-1] if self.phrases else (self.answered - 1,) * 2
        return self.wait_until(lambda: self.observer.gap(last) is not None, seconds)

    def listen(self, silence: float = 0.8, seconds: float = 40) -> bool:
        """Until the agent has spoken, and then been silent this long."""
        start = self.now
        heard = self.observer
        return self.wait_until(lambda: start < heard.last_sound < self.now - silence, seconds)

    def _send(self, frame: Samples) -> float:
        channel = self._channel
        frame = frame + self._random.normal(0, 10 ** (channel.noise / 20), FRAME).astype(np.float32)
        frame[: min(FRAME, len(self.background))] += self.background[:FRAME]
        self.background = self.background[FRAME:]
        if channel.echo:
            frame[: min(FRAME, len(self._echo))] += self._echo[:FRAME] * 10 ** (channel.echo_level / 20)
            self._echo = self._echo[FRAME:]
        return self._pass_a_frame(self._stream.audio_packet(frame))

    def _pass_a_frame(self, packet: bytes) -> float:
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
            self.observer.receive(seconds + nanoseconds / 1e9, samples)
            if self._channel.echo:
                self._echo = np.concatenate([self._echo, samples])

    def _close(self) -> None:
        self.rtp.close()
        self.dialog.socket.close()
