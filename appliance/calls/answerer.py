"""Tells a person from an answering machine by how they sound, in any language.

A person says a few words and waits. A machine goes on, talks over us, or beeps.
"""

import numpy as np

from appliance import events as e
from appliance.media.messages import Frame
from appliance.turns.speech import FRAME
from models.audio import TELEPHONE_RATE, decibels, from_pcm

# In seconds.
TO_BEGIN = 1.2  # for a greeting to start
PAUSE = 0.7  # ends what they were saying
LONG_GREETING, LONGEST_GREETING = 3.5, 7.0  # beyond the second we speak anyway: it may be a noisy room
TALK_OVER = 2.0
SHORT_GREETING = 0.5

BEEP_FRAMES = 8
BEEP_RANGE, BEEP_DRIFT, BEEP_WIDTH = (380, 2600), 10, 110  # Hz; a hummed "mm" is lower, and wavers
BEEP_PURITY = 0.99  # the share of a frame's energy within the width of its peak
BEEP_LEVEL = -45.0  # dBFS
_BINS = 1024
_HERTZ = np.fft.rfftfreq(_BINS, 1 / TELEPHONE_RATE)


class Answerer:
    def __init__(self) -> None:
        self.now = 0.0
        self.began = self.ended = 0.0  # their latest run of speech, short pauses included
        self.speaking = False
        self._greeting: float | None = None  # its length, once it is over
        self._talked = self._talked_over = 0.0
        self._onset = 0.0
        self._tone, self._tone_frames = 0.0, 0
        self._beeped = self._recording = self._pressed = False

    @property
    def has_greeted(self) -> bool:
        return self._greeting is not None

    @property
    def has_paused(self) -> bool:
        return not self.speaking and self.now - self.ended >= PAUSE

    @property
    def may_be_machine(self) -> bool:
        long_winded = (self._greeting or 0) > LONG_GREETING or self._talked_over > TALK_OVER
        return (long_winded or self._beeped) and not self._pressed

    @property
    def is_recording(self) -> bool:
        """A beep has followed a greeting. A beep alone may be a phone that answers by itself."""
        return self._recording and not self._pressed

    def hear(self, frame: Frame, briefing: bool) -> None:
        """`briefing` is true while we talk and have asked nothing."""
        self.now += FRAME
        self._hear_tone(frame.pcm)
        for event in frame.events:
            match event:
                case e.SpeechStarted():
                    self.speaking, self._onset = True, self.now
                case e.SpeechEnded():
                    self.speaking = False
                    if event.voiced:
                        if not self.ended or self._onset - self.ended >= PAUSE:
                            self.began = self._onset
                        self.ended = self.now - (event.at - event.end)
                case e.KeyPressed():
                    self._pressed = True
        if self.speaking and frame.score > 0.5 and not frame.echo and not self._tone_frames:
            self._talked += FRAME
            self._talked_over += FRAME * briefing
        if self._greeting is None:
            if self.now >= LONGEST_GREETING:
                self._greeting = self.now
            elif self.has_paused and (self.ended or self.now >= TO_BEGIN):
                self._greeting = self.ended - self.began

    def _hear_tone(self, pcm: bytes) -> None:
        tone = _pure_tone(pcm)
        if tone and self._tone_frames and abs(tone - self._tone) <= BEEP_DRIFT:
            self._tone_frames += 1
        else:
            self._tone, self._tone_frames = tone, int(tone > 0)
        if self._tone_frames == BEEP_FRAMES:
            self._beeped = True
            self._recording |= self._talked >= SHORT_GREETING


def _pure_tone(pcm: bytes) -> float:
    """The frame's frequency if it is one tone, and else 0."""
    samples = from_pcm(pcm)
    if decibels(samples) < BEEP_LEVEL:
        return 0.0
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)), _BINS)) ** 2
    peak = float(_HERTZ[power.argmax()])
    pure = power[np.abs(_HERTZ - peak) <= BEEP_WIDTH].sum() >= BEEP_PURITY * power.sum()
    return peak if pure and BEEP_RANGE[0] <= peak <= BEEP_RANGE[1] else 0.0
