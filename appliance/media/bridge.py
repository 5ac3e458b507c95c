"""Carries audio between a caller and staff, where the PBX will not join them itself."""

from collections import deque

from appliance.media.playout import SILENCE
from models.audio import to_pcm


class BridgeEnd:
    """Both ends run on one clock, so a frame waits for one tick at most."""

    def __init__(self, heard: deque[bytes], to_play: deque[bytes]) -> None:
        self._heard, self._to_play = heard, to_play

    def receive(self, pcm: bytes) -> None:
        self._heard.append(pcm)

    def transmit(self) -> bytes:
        return self._to_play.popleft() if self._to_play else to_pcm(SILENCE)


def bridge() -> tuple[BridgeEnd, BridgeEnd]:
    one_way, other_way = deque[bytes](maxlen=1), deque[bytes](maxlen=1)
    return BridgeEnd(one_way, other_way), BridgeEnd(other_way, one_way)
