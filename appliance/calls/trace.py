"""What a call's record keeps of each frame: enough to replay the turn machine and, if asked, the audio."""

import numpy as np

from appliance.media.messages import Frame
from appliance.review.frames import pack


class Trace:
    def __init__(self) -> None:
        self.frames = bytearray()
        self.audio = bytearray()  # 16-bit pairs at 8 kHz, the caller first
        self._played = 0

    def add(self, frame: Frame) -> None:
        advancing, self._played = 0 < frame.played != self._played, frame.played
        self.frames += pack(frame.score, frame.level, frame.playing, frame.echo, advancing)
        if frame.sent:
            sides = [np.frombuffer(pcm, np.int16) for pcm in (frame.pcm, frame.sent)]
            self.audio += np.column_stack(sides).tobytes()
