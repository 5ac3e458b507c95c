"""One call's audio, both ways. The frame that shows speech is the one that silences the agent."""

from collections import deque
from collections.abc import Callable

from appliance.events import EchoFound, Event, HoldChanged, KeyPressed, ReplyFinished
from appliance.media import messages as m
from appliance.media.echo import EchoControl
from appliance.media.playout import SILENCE, Playout
from appliance.turns.policy import TurnPolicy
from appliance.turns.speech import FRAME, SpeechDetector
from models.audio import decibels, from_pcm, to_pcm
from models.vad import VadStream

APOLOGY = 1 << 30  # a reply id that no other can follow
FALLBACK_LEG = "fallback"


class Line:
    """`receive` and `transmit` run on the audio clock. Other threads only append to queues."""

    def __init__(
        self, call: str, vad: VadStream, send: Callable[[object], None], signal: Callable[[m.ForCall], None]
    ) -> None:
        """`send` reaches core; `signal` reaches the thread that may use SIP."""
        self.call = call
        self.held = False  # by the far end. The clock stands still: nothing is heard, and nothing played
        self.inbox: deque[m.ForCall | m.Fallback] = deque()
        self._vad, self._send, self._signal = vad, send, signal
        self._detector = SpeechDetector(TurnPolicy())
        self._playout = Playout()
        self._echo = EchoControl()
        self._signalled: deque[Event] = deque()
        self._events: list[Event] = []
        self._frames = 0
        self._recorded = self._standing_still = False
        self._sent = SILENCE
        self._fallback: m.Fallback | None = None

    def transmit(self) -> bytes:
        while self.inbox:
            self._obey(self.inbox.popleft())
        if self.held:
            return to_pcm(SILENCE)
        self._sent = self._playout.next_frame(
            self._frames * FRAME, self._detector.stopping_onset, self._events
        )
        if self._fallback and ReplyFinished(self._frames * FRAME, APOLOGY) in self._events:
            self._signal(m.Transfer(self.call, FALLBACK_LEG, self._fallback.number))
        return to_pcm(self._sent)

    def receive(self, pcm: bytes) -> None:
        held = self.held
        if held and self._standing_still:
            return
        self._frames += 1
        at, events, self._events = self._frames * FRAME, self._events, []
        if held != self._standing_still:
            self._standing_still = held
            events.append(HoldChanged(at, held))
        if self._fallback:
            return
        had_echo = self._echo.delay is not None
        audio = SILENCE if held else from_pcm(pcm)
        recorded, ours = self._echo.clean(audio, self._sent, self._detector.noise)
        if self._echo.delay is not None and not had_echo:
            events.append(EchoFound(at, self._echo.delay))
        score, level, playout = self._vad.score(audio), decibels(audio), self._playout
        if speech := self._detector.hear(at, score, level, playout.playing, ours):
            events.append(speech)
        while self._signalled:
            events.append(self._signalled.popleft())
        self._send(
            m.Frame(
                self.call,
                to_pcm(recorded),
                score,
                playout.reply_id,
                playout.played,
                tuple(events),
                level,
                playout.playing,
                ours,
                to_pcm(self._sent) if self._recorded else b"",
            )
        )

    def key_pressed(self, key: str) -> None:
        self._signalled.append(KeyPressed(self._frames * FRAME, key))

    def _obey(self, order: m.ForCall | m.Fallback) -> None:
        match order:
            case m.Play():
                self._playout.add(order.reply, order.onset, order.clause)
            case m.Fill():
                self._playout.fill(order.reply, order.onset, order.name, order.pcm)
            case m.GoOn():
                self._playout.clear(order.onset)
            case m.Forget():
                self._playout.forget(order.reply)
            case m.Answer():
                self._detector.policy, self._recorded = order.policy, order.record
            case m.Listen():
                self._detector.policy, self._detector.guard = order.policy, order.guard
            case m.Fallback() if not self._fallback:
                self._fallback = order
                self._playout.add(APOLOGY, 0, m.Clause(order.apology, interruptible=False))
