"""What a call's record keeps of each frame: enough to replay the turn machine and, if asked, the audio."""

import numpy as np

from appliance.media.messages import Frame

PLAYING, ECHO = 1, 2


class Trace:
    def __init__(self) -> None:
        # Three bytes a frame: the VAD's score in 255ths, half-decibels below full scale, and the flags.
        self.frames = bytearray()
        self.audio = bytearray()  # 16-bit pairs at 8 kHz, the caller first

    def add(self, frame: Frame) -> None:
        quietness = min(255, max(0, round(-2 * frame.level)))
        self.frames += bytes(
            (round(255 * frame.score), quietness, PLAYING * frame.playing | ECHO * frame.echo)
        )
        if frame.sent:
            sides = [np.frombuffer(pcm, np.int16) for pcm in (frame.pcm, frame.sent)]
            self.audio += np.column_stack(sides).tobytes()
