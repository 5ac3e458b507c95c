"""Measures an agent from its packets' arrival times alone. It knows nothing of what is inside the agent.

A packet's audio is taken to begin at the moment that it is sent or arrives.
"""

from itertools import pairwise

import numpy as np

from models.audio import TELEPHONE_RATE, Samples, frame_decibels

AUDIBLE = -45.0  # dBFS
BLOCK = TELEPHONE_RATE // 200
SAME_REPLY = 0.4  # seconds; the pauses inside a reply are shorter

Span = tuple[float, float]


class Observer:
    def __init__(self) -> None:
        self.sounds: list[Span] = []  # when the agent was audible
        self.packets: list[tuple[float, Samples]] = []

    def receive(self, arrival: float, samples: Samples) -> None:
        self.packets.append((arrival, samples))
        blocks = np.flatnonzero(frame_decibels(samples, BLOCK) > AUDIBLE)
        if len(blocks):
            start, end = (arrival + int(b) * BLOCK / TELEPHONE_RATE for b in (blocks[0], blocks[-1] + 1))
            if self.sounds and start - self.sounds[-1][1] < 0.03:
                start = self.sounds.pop()[0]
            self.sounds.append((start, end))

    @property
    def last_sound(self) -> float:
        return self.sounds[-1][1] if self.sounds else -np.inf

    def audible_seconds(self, start: float, end: float) -> float:
        return sum(max(0.0, min(end, last) - max(start, first)) for first, last in self.sounds)

    def stop_time(self, caller: Span) -> float:
        """From the caller's first sound to the agent's last. To start again over them is not to stop."""
        silent_from = caller[0]
        for start, end in self.sounds:
            if end > caller[0] and (start < caller[1] or start - silent_from < SAME_REPLY):
                silent_from = end
        return silent_from - caller[0]

    def gap(self, caller: Span) -> float | None:
        """From the caller's last sound to the agent's next reply; None if there is none."""
        silent_from = caller[0] + self.stop_time(caller) if self.audible_seconds(*caller) else caller[1]
        after = max(silent_from, caller[1])
        return next((start - caller[1] for start, _ in self.sounds if start >= after), None)

    def cuts(self, phrases: list[Span]) -> list[bool]:
        """For each pause, whether the agent is audible between its start and the end of the next phrase."""
        return [self.audible_seconds(a[1], b[1]) > 0 for a, b in pairwise(phrases)]
