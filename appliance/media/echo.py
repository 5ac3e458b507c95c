"""Keeps our own voice, coming back from a speakerphone, away from the VAD and the recogniser.

WebRTC's canceller delays audio by 32 ms, which a clean line should not pay. So the line is passed straight
through until correlation finds our voice in it. The canceller also needs a second or two to settle, and
meanwhile a gate mutes whatever is no louder than the echo ought to be.
"""

from collections import deque

import numpy as np
from pywebrtc_audio import EchoCanceller

from appliance.media.playout import FRAME, SILENCE
from models.audio import TELEPHONE_RATE, Samples, decibels

HISTORY = 6144  # samples of our voice, so delays up to 700 ms
WINDOW = 480  # of the line, compared with it
AUDIBLE = -58.0  # dBFS
ALIKE = 0.62  # correlation
AGREEING = 6  # frames with the same delay, of the last 12 that were compared
SETTLING_FRAMES = 100
ABOVE_ECHO = 3.0  # dB, for a caller to pass the gate while the canceller settles
RESIDUE = -12.0  # dB against the echo, once it has
CANCELLER_FRAMES = 2
RINGING = 1.2  # dB a frame, by which a room's echo dies away


class EchoControl:
    def __init__(self) -> None:
        self.delay: float | None = None  # seconds, once echo has been found
        self._canceller = EchoCanceller(TELEPHONE_RATE)
        self._sent: Samples = np.zeros(HISTORY, np.float32)
        self._received: Samples = np.zeros(WINDOW, np.float32)
        self._sent_levels: deque[float] = deque([-100.0] * 50, maxlen=50)
        self._lags: deque[int] = deque(maxlen=12)
        self._gains: deque[float] = deque(maxlen=25)
        self._lag, self._settled, self._expected, self._open = 0, 0, -100.0, 0

    def clean(self, received: Samples, sent: Samples) -> Samples:
        self._sent = np.concatenate([self._sent[FRAME:], sent])
        self._received = np.concatenate([self._received[FRAME:], received])
        self._sent_levels.appendleft(decibels(sent))
        suspect = max(self._sent_levels) > -50 and decibels(received) > AUDIBLE and self._resembles_us()
        if self.delay is None:
            return SILENCE if suspect else received
        return self._gate(self._canceller.process(received, sent), suspect)

    def _resembles_us(self) -> bool:
        # Differences whiten speech a little, so that two voices do not match by their pitch alone.
        ours, theirs = np.diff(self._sent), np.diff(self._received)
        match = np.fft.irfft(np.fft.rfft(ours, HISTORY) * np.fft.rfft(theirs, HISTORY).conj())
        total = np.concatenate([[0], np.cumsum(ours.astype(np.float64) ** 2)])
        energies = total[len(theirs) :] - total[: -len(theirs)]
        likeness = np.abs(match[: len(energies)]) / np.sqrt((energies + 1e-6) * (theirs @ theirs + 1e-9))
        place = int(likeness.argmax())
        gain = decibels(self._received) - decibels(self._sent[place : place + WINDOW])
        alike = bool(likeness[place] > ALIKE and gain < 0)
        lag = len(energies) - 1 - place
        self._lags.append(lag if alike else -100)
        if alike and sum(abs(lag - other) <= 2 for other in self._lags) >= AGREEING:
            if self.delay is None or abs(lag - self._lag) > 40:
                self._settled = 0  # a jump in the delay unsettles the canceller
            self._lag, self.delay = lag, lag / TELEPHONE_RATE
            self._gains.append(gain)
        return alike

    def _gate(self, cancelled: Samples, suspect: bool) -> Samples:
        frames = self._lag // FRAME + CANCELLER_FRAMES
        nearby = max(self._sent_levels[i] for i in range(max(0, frames - 3), frames + 3))
        self._expected = max(nearby + sorted(self._gains)[len(self._gains) // 2], self._expected - RINGING)
        self._settled += self._expected > AUDIBLE
        margin = RESIDUE if self._settled > SETTLING_FRAMES else ABOVE_ECHO
        if decibels(cancelled) > self._expected + margin and not suspect:
            self._open = 4  # through the dips inside a word
        self._open = max(0, self._open - 1)
        return cancelled if self._open else SILENCE
