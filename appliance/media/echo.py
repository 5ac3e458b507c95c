"""Keeps our own voice, coming back from a speakerphone, away from the VAD and the recogniser.

The line passes straight through until correlation finds our voice in it, so a clean line pays nothing.
After that, a voice counts as the caller's only if our own cannot account for it, or if it survives WebRTC's
canceller. The canceller delays audio by 32 ms and chops up a caller who talks over us, so the recogniser
gets its output only between the caller's words.
"""

from collections import deque
from statistics import median
from typing import NamedTuple

import numpy as np
from pywebrtc_audio import AudioProcessor

from appliance.media.playout import FRAME
from models.audio import TELEPHONE_RATE, Samples, decibels

HISTORY = 6144  # samples of our voice, so delays up to 700 ms
WINDOW = 480  # of the line, compared with it
ALIKE, SOMEWHAT_ALIKE = 0.62, 0.4  # correlation; a room blurs the echo, but leaves its delay steady

# In frames.
AGREEING = 6  # with the same delay, of the last 12 that were compared
UNPROVEN = 40  # of our first words, before any echo could have been found
SETTLING = 60
HANGOVER = 4  # through the dips inside a word

# In dB.
AUDIBLE = -58.0
WEAKEST_LOSS = 12.0  # while the line is unproven, only what is louder than an echo would be is the caller
UNTRACEABLE = 36.0  # this far under our voice, the line's hiss hides the likeness
ABOVE_ECHO, ABOVE_NOISE, ABOVE_USUAL = 4.0, 8.0, 14.0
RESIDUE = -14.0  # against the echo, that a settled canceller may leave
RINGING = 2.0  # a frame, by which a room's echo dies away


class _Match(NamedTuple):
    likeness: float
    lag: int
    gain: float
    unexplained: float  # the level of the newest frame, with the matching part of our voice taken out


class EchoControl:
    def __init__(self) -> None:
        self.delay: float | None = None  # seconds, once echo has been found
        self._canceller = AudioProcessor(TELEPHONE_RATE, echo_cancellation=True)
        self._sent: Samples = np.zeros(HISTORY, np.float32)
        self._received: Samples = np.zeros(WINDOW, np.float32)
        self._sent_levels: deque[float] = deque([-100.0] * 40, maxlen=40)
        self._lags: deque[int] = deque(maxlen=12)
        self._gains: deque[float] = deque(maxlen=25)
        self._leftovers: deque[float] = deque(maxlen=25)  # how much of an echo the match usually leaves
        self._unproven, self._lag, self._settled, self._open = UNPROVEN, 0, 0, 0
        self._expected = -100.0

    def clean(self, received: Samples, sent: Samples, noise: float) -> tuple[Samples, bool]:
        """The frame for the recogniser, and whether any voice in it may be our own. `noise` is in dBFS."""
        self._sent = np.concatenate([self._sent[FRAME:], sent])
        self._received = np.concatenate([self._received[FRAME:], received])
        self._sent_levels.appendleft(decibels(sent))
        level, loudest = decibels(received), max(self._sent_levels)
        match = _Match(0.0, 0, 0.0, level)
        if min(level, loudest) > AUDIBLE:
            match = self._best_match()
            self._learn(match, level)
        if self.delay is None:
            self._unproven -= self._unproven > 0 and loudest > AUDIBLE
            faint = level < loudest - (WEAKEST_LOSS if self._unproven else UNTRACEABLE)
            return received, faint or (match.likeness > ALIKE and match.gain < 0)
        cancelled = self._canceller.process(received, sent)
        if self._caller_heard(match.unexplained, decibels(cancelled), noise):
            return _without(received, self._sent[-self._lag - FRAME :][:FRAME]), False
        return cancelled, True

    def _best_match(self) -> _Match:
        # Differences whiten speech a little, so that two voices do not match by their pitch alone.
        ours, theirs = np.diff(self._sent), np.diff(self._received)
        products = np.fft.irfft(np.fft.rfft(ours, HISTORY) * np.fft.rfft(theirs, HISTORY).conj())
        total = np.concatenate([[0], np.cumsum(ours.astype(np.float64) ** 2)])
        energies = total[len(theirs) :] - total[: -len(theirs)]
        likeness = np.abs(products[: len(energies)]) / np.sqrt((energies + 1e-6) * (theirs @ theirs + 1e-9))
        place = int(likeness.argmax())
        source = self._sent[place : place + WINDOW]
        rest = _without(self._received[-FRAME:], source[-FRAME:])
        gain = decibels(self._received) - decibels(source)
        return _Match(float(likeness[place]), len(energies) - 1 - place, gain, decibels(rest))

    def _learn(self, match: _Match, level: float) -> None:
        alike = match.likeness > SOMEWHAT_ALIKE and match.gain < 0
        self._lags.append(match.lag if alike else -100)
        if alike and sum(abs(match.lag - other) <= 2 for other in self._lags) >= AGREEING:
            if abs(match.lag - self._lag) > 40:
                self._settled = 0  # a jump in the delay unsettles the canceller
            self._lag, self.delay = match.lag, match.lag / TELEPHONE_RATE
            self._gains.append(match.gain)
            self._leftovers.append(match.unexplained - level)

    def _caller_heard(self, unexplained: float, cancelled: float, noise: float) -> bool:
        frames = self._lag // FRAME
        arriving = max(self._sent_levels[i] for i in range(max(0, frames - 1), frames + 3)) + median(
            self._gains
        )
        if arriving > self._expected + ABOVE_ECHO:
            self._open = 0  # what passed under a weaker echo says nothing about this one
        self._expected = max(arriving, self._expected - RINGING)
        self._settled += self._expected > AUDIBLE
        margin, floor = ABOVE_ECHO, noise + ABOVE_NOISE
        survives = False
        if self._settled > SETTLING:
            margin = min(margin, max(RESIDUE, median(self._leftovers) + ABOVE_USUAL))
            # In hiss the canceller leaves more, but where our voice explains it all there is no caller.
            survives = cancelled > max(self._expected + RESIDUE, floor) and unexplained > floor
        self._open = (
            HANGOVER if survives or unexplained > max(self._expected + margin, floor) else self._open - 1
        )
        return self._open > 0


def _without(frame: Samples, source: Samples) -> Samples:
    rest: Samples = frame - source * (frame @ source / (source @ source + 1e-4))
    return rest
