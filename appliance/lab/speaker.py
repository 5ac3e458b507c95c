"""How a scripted caller talks, waits and listens. Time passes only inside these methods, 20 ms a frame."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from appliance.lab.clips import Clip
from appliance.lab.observer import Observer, Span
from appliance.lab.rtp import FRAME
from models.audio import TELEPHONE_RATE, Samples

PERIOD = FRAME / TELEPHONE_RATE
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


class Speaker(ABC):
    def __init__(self, channel: Channel, answered: float) -> None:
        self.observer = Observer()
        self.phrases: list[Span] = []
        self.background: Samples = SILENCE[:0]  # mixed in until it runs out
        self.answered = self.now = answered
        self._channel, self._random = channel, np.random.default_rng(channel.seed)
        self._echo: Samples = np.zeros(round((channel.echo or 0) * TELEPHONE_RATE), np.float32)

    @property
    @abstractmethod
    def over(self) -> bool:
        """Whether the call has ended."""

    @abstractmethod
    def _pass(self, frame: Samples) -> float:
        """Sends the frame, lets its time go by, and returns when it was sent."""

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

    def wait(self, seconds: float) -> None:
        self.wait_until(lambda: False, seconds)

    def wait_until(self, condition: Callable[[], bool], seconds: float) -> bool:
        deadline = self.now + seconds
        while not condition() and self.now < deadline and not self.over:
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
        return self._pass(frame)

    def _hear(self, arrival: float, samples: Samples) -> None:
        self.observer.receive(arrival, samples)
        if self._channel.echo:
            self._echo = np.concatenate([self._echo, samples])
