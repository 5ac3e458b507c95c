"""A call's events, gathered into the things that they are about: sounds, words, replies and tools."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from appliance import events as e
from appliance.review.frames import Frames
from appliance.turns.evidence import Cue

EPSILON = 0.001
WORD = 0.3  # seconds of voice
BLINK = 0.05  # seconds; a resume that is overtaken this soon never reached the caller


@dataclass
class Sound:
    start: float
    end: float
    voiced: float = 0.0
    peak: float = 0.0
    over_notice: bool = False


@dataclass
class Look:
    """One recognition, of the caller's utterance so far."""

    asked: e.Recognise
    step: e.StepEntered | None
    words: e.Transcribed | None = None
    scoring: e.ScoreTurn | None = None
    score: e.TurnScored | None = None


@dataclass(frozen=True)
class Phrase:
    """The words that a look added to its utterance."""

    start: float
    end: float
    text: str
    look: Look
    words: e.Transcribed


@dataclass
class Pause:
    start: float
    end: float | None = None
    resumed: str = ""  # why; empty if it never was


@dataclass
class Reply:
    id: int
    commit: e.Commit | None = None  # None for the greeting
    turn: Phrase | None = None  # the last of the words that it answers
    caller_stopped: float = 0.0
    prepared: float = 0.0  # when work on it began
    started: float | None = None  # its first word, or its hold sound
    ended: float | None = None
    dropped: str = ""  # why
    pauses: list[Pause] = field(default_factory=list)
    said: e.Said | None = None
    events: list[e.Event] = field(default_factory=list)  # all from `prepared` until it ended

    @property
    def kind(self) -> str:
        return self.commit.kind if self.commit else "greeting"

    @property
    def committed(self) -> float:
        return self.commit.at if self.commit else 0.0

    @property
    def gap(self) -> float | None:
        spoken = self.kind == "speech" and self.started is not None
        return (self.started or 0) - self.caller_stopped if spoken else None


@dataclass
class Errand:
    began: e.ToolStarted
    ended: e.ToolEnded | None = None
    awaited: bool = False


class Story:
    def __init__(self, events: Sequence[e.Event], frames: bytes | bytearray = b"") -> None:
        self.events, self._frames = events, frames
        self.seconds = max((event.at for event in events), default=0.0)
        self.sounds: list[Sound] = []
        self.looks: dict[int, Look] = {}
        self.phrases: list[Phrase] = []
        self.replies = [Reply(1)]
        self.errands: dict[int, Errand] = {}
        self._step: e.StepEntered | None = None
        self._part, self._stopped = "statement", 0.0
        self._lately: list[e.Event] = []  # since the next reply began to be prepared
        for event in events:
            self._follow_caller(event)
            self._follow_reply(event, self.replies[-1])

    @cached_property
    def frames(self) -> Frames:
        return Frames(self._frames)

    @property
    def end(self) -> float:
        return max(self.seconds, len(self.frames) / 50)

    def _follow_caller(self, event: e.Event) -> None:
        match event:
            case e.SpeechStarted():
                over_notice = self._part == "notice" and self.replies[-1].ended is None
                self.sounds.append(Sound(event.at, self.seconds, over_notice=over_notice))
            case e.SpeechEnded() if self.sounds:
                sound = self.sounds[-1]
                sound.end, sound.voiced, sound.peak = event.end, event.voiced, event.peak
                self._stopped = event.end if event.voiced else self._stopped
            case e.Recognise():
                self.looks[event.look] = Look(event, self._step)
            case e.Transcribed() if look := self.looks.get(event.look):
                look.words = event
                self._add_phrase(look, event)
            case e.ScoreTurn() if look := self.looks.get(event.look):
                look.scoring = event
            case e.TurnScored() if look := self.looks.get(event.look):
                look.score = event
            case e.ToolStarted():
                self.errands[event.errand] = Errand(event)
            case e.ToolAwaited() if self.errands:
                self.errands[max(self.errands)].awaited = True
            case e.ToolEnded() if errand := self.errands.get(event.errand):
                errand.ended = event

    def _add_phrase(self, look: Look, words: e.Transcribed) -> None:
        if words.cue is Cue.NOISE:
            return
        start, text = look.asked.start, words.text
        if self.phrases and self.phrases[-1].end > start + EPSILON:
            earlier = self.phrases[-1]
            start, text = earlier.end, " ".join(text.split()[len(earlier.words.text.split()) :])
            voiced = sum(sound.voiced for sound in self.sounds if sound.start >= start)
            if not text and voiced >= WORD and words.text != earlier.words.text:
                # "March the 3rd" has become "March 3, 1942": no more words, and yet news.
                text = " ".join(words.text.split()[-int(voiced / WORD / 2 + 0.5) :])
            if not text:  # the same words, or a second opinion of them
                self.phrases[-1] = Phrase(earlier.start, earlier.end, earlier.text, look, words)
                return
        heard = (max(start, sound.start) for sound in self.sounds if sound.end > start and sound.peak)
        start = min(next(heard, max(start, self.sounds[-1].start if self.sounds else 0)), look.asked.end)
        self.phrases.append(Phrase(start, look.asked.end, text, look, words))

    def _follow_reply(self, event: e.Event, reply: Reply) -> None:
        (self._lately if reply.ended is not None else reply.events).append(event)
        pause = reply.pauses[-1] if reply.pauses else None
        match event:
            case e.Prepare():
                self._prepare(event)
            case e.Commit():
                self._commit(event)
            case e.StepEntered():
                self._step = event
            case e.PartReached():
                self._part = event.part
            case e.Said() if event.reply == reply.id:
                reply.said = event
            case _ if reply.ended is not None or getattr(event, "reply", reply.id) != reply.id:
                pass
            case e.ReplyStarted() | e.SoundStarted() if reply.started is None:
                reply.started = event.at
            case e.ReplyPaused() if pause and (pause.end is None or event.at - pause.end < BLINK):
                pause.end, pause.resumed = None, ""
            case e.ReplyPaused():
                reply.pauses.append(Pause(event.at))
            case e.Resume() if pause and pause.end is None:
                pause.end, pause.resumed = event.at, event.reason
            case e.Drop():
                reply.ended, reply.dropped = event.at, event.reason
            case e.ReplyFinished():
                reply.ended = event.at

    def _prepare(self, event: e.Prepare) -> None:
        first = self._lately[0] if self._lately else None
        if not (isinstance(first, e.Prepare) and first.text == event.text):
            self._lately = [event]

    def _commit(self, event: e.Commit) -> None:
        first = self._lately[0] if self._lately else None
        prepared = isinstance(first, e.Prepare) and first.text == event.text
        early: list[e.Event] = self._lately if prepared else [event]
        turn = self.phrases[-1] if self.phrases and event.kind in ("speech", "held") else None
        # An emergency, or a turn that has gone on too long, is answered while the caller still speaks.
        speaking = bool(self.sounds) and self.sounds[-1].start < event.at < self.sounds[-1].end
        stopped = turn.end if turn and speaking else self._stopped
        self.replies.append(Reply(event.reply, event, turn, stopped, early[0].at, events=early))
        self._lately, self._part = [], "statement"
