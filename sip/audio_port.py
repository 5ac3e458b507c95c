"""Joins a call's audio to Python, one 20 ms frame of 8 kHz PCM at a time."""

from typing import Protocol

import pjsua2 as pj

RATE = 8000  # at 16 kHz the bridge's resamplers double the time that it takes to stop
FRAME_MS = 20
FRAME_BYTES = RATE * FRAME_MS // 1000 * 2


class Frames(Protocol):
    """Called on pjsua's clock thread: never block, and never call into this package."""

    def receive(self, pcm: bytes) -> None: ...

    def transmit(self) -> bytes: ...


class AudioPort(pj.AudioMediaPort):  # type: ignore[misc]
    def __init__(self, frames: Frames) -> None:
        super().__init__()
        self.frames = frames
        form = pj.MediaFormatAudio()
        form.init(pj.PJMEDIA_FORMAT_PCM, RATE, 1, FRAME_MS * 1000, 16)
        self.createPort("agent", form)

    def __del__(self) -> None:
        """pjsua's half goes first and waits for a frame under way, or that would use a dead object."""
        self.__dict__.pop("this", None)

    def onFrameReceived(self, frame: pj.MediaFrame) -> None:
        pcm = bytearray(FRAME_BYTES)  # stays silent while no RTP arrives
        if frame.type == pj.PJMEDIA_FRAME_TYPE_AUDIO:
            frame.buf.copy_to_bytearray(pcm)
        self.frames.receive(bytes(pcm))

    def onFrameRequested(self, frame: pj.MediaFrame) -> None:
        frame.type = pj.PJMEDIA_FRAME_TYPE_AUDIO
        frame.buf.assign_from_bytes(self.frames.transmit())
