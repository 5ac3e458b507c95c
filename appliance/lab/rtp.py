"""RTP packets and the three telephone codecs, apart from pjsua2 so that the lab checks it independently."""

import random
import struct
from typing import Any

import av
import numpy as np
import soxr

from models.audio import TELEPHONE_RATE, Samples, from_pcm, to_pcm

FRAME = TELEPHONE_RATE // 50
KEY_TYPE = 101
KEYS = "0123456789*#"
CODECS = {"PCMU": (0, "pcm_mulaw", 8000), "PCMA": (8, "pcm_alaw", 8000), "G722": (9, "g722", 16000)}

_HEADER = struct.Struct("!BBHII")


class Stream:
    """Both directions of one call, as 20 ms frames at 8 kHz."""

    def __init__(self, codec: str) -> None:
        self.payload_type, name, self._rate = CODECS[codec]
        self._encoder: Any = av.CodecContext.create(name, "w")
        self._decoder: Any = av.CodecContext.create(name, "r")
        context: Any
        for context in (self._encoder, self._decoder):
            context.sample_rate, context.layout, context.format = self._rate, "mono", "s16"
        self._source = random.getrandbits(32)
        self._sequence = self._timestamp = 0

    def audio_packet(self, samples: Samples) -> bytes:
        pcm = np.frombuffer(to_pcm(_converted(samples, TELEPHONE_RATE, self._rate)), np.int16)
        frame = av.AudioFrame.from_ndarray(pcm[None], format="s16", layout="mono")
        frame.sample_rate = self._rate
        return self._packet(
            self.payload_type, b"".join(map(bytes, self._encoder.encode(frame))), self._timestamp
        )

    def key_packets(self, key: str, marked: bool = True) -> list[bytes]:
        """RFC 4733, one packet for each frame that the key takes: 100 ms, with its end sent three times."""
        start, packets = self._timestamp, []
        for index in range(7):
            event = struct.pack(
                "!BBH", KEYS.index(key), 10 | (0x80 if index >= 4 else 0), FRAME * min(index + 1, 5)
            )
            packets.append(self._packet(KEY_TYPE | (0x80 if marked and not index else 0), event, start))
        return packets

    def decode(self, packet: bytes) -> Samples | None:
        if len(packet) <= _HEADER.size or packet[1] & 0x7F != self.payload_type:
            return None
        frames = self._decoder.decode(av.Packet(packet[_HEADER.size + 4 * (packet[0] & 0x0F) :]))
        return _converted(
            from_pcm(b"".join(f.to_ndarray().tobytes() for f in frames)), self._rate, TELEPHONE_RATE
        )

    def _packet(self, kind: int, payload: bytes, timestamp: int) -> bytes:
        self._sequence, self._timestamp = (self._sequence + 1) % 65536, self._timestamp + FRAME
        return _HEADER.pack(0x80, kind, self._sequence, timestamp, self._source) + payload


def _converted(samples: Samples, rate: int, new_rate: int) -> Samples:
    # Frame by frame: a streaming resampler would hold samples back, and so shift the packet times.
    return samples if rate == new_rate else soxr.resample(samples, rate, new_rate, "LQ")
