"""Cuts a stream of VAD scores and levels into stretches of speech, and says which should pause the agent."""

from dataclasses import dataclass

from appliance.events import Guard, SpeechEnded, SpeechStarted
from appliance.turns.policy import TurnPolicy

FRAME = 0.02
PAUSE_FRAMES = 8  # longer than the closure of a stop consonant
BLIP_FRAMES = 6
UNVOICED_FRAMES = 12  # a sound that tripped the reflex may be the "s" of "stop" for this long
WARY_FRAMES = 12
HYSTERESIS = 0.6  # speech starts and goes on at this share of the VAD threshold, and is certain above it
QUIETEST = -54.0  # dBFS
SOUNDING = -48.0  # dBFS
ABOVE_NOISE = 5.0  # dB
BELOW_PEAK = 35.0  # dB; further down is the room ringing, or breath
NOISE_RISE = 0.2  # dB a frame


@dataclass
class _Stretch:
    end: float
    loudest: float
    peak: float = 0.0
    voiced: int = 0
    certain: int = 0
    quiet: int = 0
    age: int = 0


class SpeechDetector:
    def __init__(self, policy: TurnPolicy) -> None:
        self.policy = policy
        self.guard = Guard.EAGER
        self.stopping_onset = 0  # the latest onset with enough evidence to pause the agent
        self._onset = 0
        self.noise = QUIETEST - ABOVE_NOISE
        self._stretch: _Stretch | None = None

    def hear(
        self, at: float, score: float, level: float, playing: bool, echo: bool = False
    ) -> SpeechStarted | SpeechEnded | None:
        """Takes the frame that ends at `at`."""
        sustain = self.policy.vad_threshold * HYSTERESIS
        rise = NOISE_RISE if score < sustain else 0.0
        self.noise = max(min(level, self.noise + rise), QUIETEST - ABOVE_NOISE)
        audible = not echo and level > self.noise + ABOVE_NOISE
        started = None
        if self._stretch is None:
            eager = playing and self.guard is Guard.EAGER
            if not audible or score < (min(sustain, self.policy.reflex_threshold) if eager else sustain):
                return None
            self._onset += 1
            self._stretch = _Stretch(end=at, loudest=level)
            started = SpeechStarted(at - FRAME, self._onset)
        stretch = self._stretch
        stretch.loudest = max(stretch.loudest, level)
        stretch.age += 1
        hissing = audible and not stretch.voiced and stretch.age <= UNVOICED_FRAMES
        stretch.quiet = 0 if hissing else stretch.quiet + 1
        if audible and score >= sustain and level > stretch.loudest - BELOW_PEAK:
            stretch.end, stretch.quiet = at, 0
            stretch.peak = max(stretch.peak, score)
            stretch.voiced += 1
            stretch.certain += score >= self.policy.vad_threshold
        elif audible and stretch.voiced and level > max(SOUNDING, stretch.loudest - BELOW_PEAK):
            stretch.end = at  # the "s" of "yes": every wait counts from the caller's last sound
        if not echo and self._stops(stretch, score):
            self.stopping_onset = self._onset
        if stretch.quiet < (PAUSE_FRAMES if stretch.voiced else BLIP_FRAMES):
            return started
        self._stretch = None
        return SpeechEnded(at, stretch.end, round(stretch.voiced * FRAME, 2), round(stretch.peak, 2))

    def _stops(self, stretch: _Stretch, score: float) -> bool:
        if self.guard is Guard.EAGER:
            return score >= self.policy.reflex_threshold
        return self.guard is Guard.WARY and stretch.certain >= WARY_FRAMES
