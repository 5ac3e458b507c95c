"""Tells presses of a key apart, in RFC 4733 packets that may be lost, repeated, late or unmarked."""

from collections import deque


class KeyPresses:
    def __init__(self) -> None:
        self._seen: deque[int] = deque(maxlen=8)
        self._down: tuple[str, int] | None = None  # the key that has not ended, and its length so far

    def is_new(self, key: str, timestamp: int, length: int, ended: bool) -> bool:
        """The packets of one press share a timestamp, though some gateways let it run on with the length."""
        known = timestamp in self._seen
        if known and timestamp != self._seen[-1]:
            return False
        ran_on = False
        if self._down and self._down[0] == key:
            ran_on = 0 < timestamp - self._seen[-1] <= length - self._down[1]
        if not known:
            self._seen.append(timestamp)
        if not known or self._down:
            self._down = None if ended else (key, length)
        return not (known or ran_on)
