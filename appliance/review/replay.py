"""Plays a script through the real speech detector and turn machine, under any settings.

The caller does what they did, but waits for each reply that they waited for: the script stands still until
that reply starts, and skips ahead if it starts sooner. Only a reply that cut them off is not waited for.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from appliance import events as e
from appliance.review.frames import frame_at
from appliance.review.hearing import Hearing, Reader
from appliance.review.script import FIRM_AFTER, Part, Script
from appliance.turns.machine import TurnMachine
from appliance.turns.policy import TurnPolicy
from appliance.turns.speech import FRAME, SpeechDetector

SILENCE = 0.0, -100.0, False
LONGEST_WAIT = 150 * 50  # frames; more than any setting allows


@dataclass
class Replayed:
    events: list[e.Event]
    positions: list[int]  # in the script, as each frame of the replay ended


@dataclass
class _Playing:
    """Media's part in a reply, without the audio."""

    id: int
    part: Part
    onset: int
    committed: int
    arrives: int
    early: list[tuple[int, e.Event]] = field(default_factory=list)
    cues: list[tuple[int, e.Event]] = field(default_factory=list)
    played: int = 0
    paused: bool = False
    pause_reported: bool = False
    notice: bool = False
    started: bool = False


def replay(script: Script, policy_at: Callable[[e.StepEntered], TurnPolicy], read: Reader) -> Replayed:
    return _Replay(script, policy_at, read).run()


class _Replay:
    def __init__(
        self, script: Script, policy_at: Callable[[e.StepEntered], TurnPolicy], read: Reader
    ) -> None:
        self._script, self._policy_at, self._hearing = script, policy_at, Hearing(script, read)
        self._step = script.first_step
        policy = policy_at(self._step)
        self._detector, self._machine = SpeechDetector(policy), TurnMachine(policy)
        self._events: list[e.Event] = []
        self._frame, self._position, self._positions = 0, 0, [0]
        self._parts, self._waits = script.parts[1:], list(script.waits)
        self._due: dict[type, tuple[int, e.Event]] = {}  # as in a call, a new request overtakes the last
        self._prepared, self._cleared = ("", 0), 0
        self._reply: _Playing | None = None
        self._begin(1, script.parts[0], 0, 0, 0)

    def run(self) -> Replayed:
        script, frames, keys = self._script, self._script.frames, list(self._script.keys)
        heard = list(zip(frames.score.tolist(), frames.level.tolist(), frames.echo.tolist(), strict=True))
        waited = 0
        self._deliver()
        while self._position < script.end and waited < LONGEST_WAIT:
            self._frame += 1
            cues, played = self._play()
            waited = waited + 1 if self._waits and self._position >= self._waits[0].frame else 0
            score, level, echo = SILENCE if waited else heard[min(self._position, script.end - 1)]
            self._position += not waited
            self._positions.append(self._position)
            playing = self._reply is not None and self._frame > self._reply.arrives and not self._reply.paused
            speech = self._detector.hear(self._frame * FRAME, score, level, playing, echo)
            for cue in cues:
                self._give(cue)
            for event in (*played, speech) if speech else played:
                self._post(event)
            while keys and keys[0][0] <= self._position:
                self._post(e.KeyPressed((self._frame - 1) * FRAME, keys.pop(0)[1]))
            self._decide(self._machine.handle(e.Tick(self._frame / 50)))
            self._deliver()
        return Replayed(self._events, self._positions)

    def _play(self) -> tuple[list[e.Event], list[e.Event]]:
        """One frame of playout. Returns what core would then note, and what media would report."""
        reply, at = self._reply, (self._frame - 1) * FRAME
        if reply is None or self._frame <= reply.arrives:
            return [], []
        self._cleared = max(self._cleared, reply.onset)
        if reply.played >= reply.part.length:
            self._reply = None
            return [], [e.ReplyFinished(at, reply.id)]
        if self._detector.stopping_onset > self._cleared and not reply.notice:
            news = not (reply.paused and reply.pause_reported)
            reply.paused = reply.pause_reported = True
            return [], [e.ReplyPaused(at, reply.id)] * news
        reply.paused = False
        reply.played += 1
        cues: list[e.Event] = []
        reported: list[e.Event] = []
        while reply.cues and reply.cues[0][0] <= reply.played:
            _, cue = reply.cues.pop(0)
            if isinstance(cue, e.ReplyStarted | e.SoundStarted):
                reported.append(
                    replace(cue, at=at, reply=reply.id)
                    if isinstance(cue, e.ReplyStarted)
                    else replace(cue, at=at)
                )
                self._started(reply)
            else:
                cues.append(cue)
        return cues, reported

    def _started(self, reply: _Playing) -> None:
        """If the caller was waiting for this reply, the script goes on from where that began."""
        first_sound, reply.started = not reply.started, True
        if not (first_sound and self._waits and reply.id > 1):
            return
        wait = self._waits[0]
        all_said = self._script.inputs_by(self._positions[reply.committed]) >= wait.inputs
        if all_said and (reply.part.kind == wait.kind or self._position >= wait.frame):
            self._position = max(self._position, self._waits.pop(0).frame)

    def _deliver(self) -> None:
        """What the models and the dialogue have ready."""
        for kind, (frame, event) in list(self._due.items()):
            if frame <= self._frame and self._due[kind][1] is event:
                del self._due[kind]
                self._post(replace(event, at=self._frame / 50))
        while (reply := self._reply) and reply.early and reply.early[0][0] <= self._frame:
            self._give(reply.early.pop(0)[1])

    def _give(self, cue: e.Event) -> None:
        if isinstance(cue, e.StepEntered):
            self._step = cue
            cue = replace(cue, policy=self._policy_at(cue))
            self._detector.policy = cue.policy
        elif isinstance(cue, e.PartReached) and self._reply:
            self._reply.notice = cue.part == "notice"
        self._post(replace(cue, at=self._frame / 50))

    def _post(self, event: e.Event) -> None:
        self._events.append(event)
        self._decide(self._machine.handle(event))

    def _decide(self, decisions: list[e.Decision]) -> None:
        for decision in decisions:
            self._events.append(decision)
            match decision:
                case e.Recognise():
                    start, end = self._place(decision.start + FRAME) - 1, self._place(decision.end)
                    delay, words = self._hearing.words(start, end, self._step)
                    self._due[e.Transcribed] = self._frame + delay, replace(words, look=decision.look)
                case e.ScoreTurn():
                    delay, score = self._hearing.score(self._place(decision.end))
                    self._due[e.TurnScored] = self._frame + delay, e.TurnScored(0, decision.look, score)
                case e.Prepare() if decision.text != self._prepared[0]:
                    self._prepared = decision.text, self._frame
                case e.Commit():
                    committed = frame_at(decision.at)
                    prepared = self._prepared[1] if self._prepared[0] == decision.text != "" else committed
                    self._begin(decision.reply, self._part_for(decision), decision.onset, prepared, committed)
                    self._prepared = "", 0
                case e.Resume() if self._reply:
                    self._cleared, self._reply.pause_reported = max(self._cleared, decision.onset), False
                case e.Drop():
                    self._reply = None
                case e.GuardChanged():
                    self._detector.guard = decision.guard

    def _place(self, seconds: float) -> int:
        return self._positions[min(frame_at(seconds), len(self._positions) - 1)]

    def _part_for(self, commit: e.Commit) -> Part:
        """The reply that the call made at this point of what the caller said, or else a stock one."""
        inputs = self._script.inputs_by(self._position)
        fitting = [
            part
            for part in self._parts
            if part.kind == commit.kind and self._script.inputs_by(part.committed) == inputs
        ]
        if not fitting:
            return Part(commit.kind)
        part = min(fitting, key=lambda part: abs(part.committed - self._position))
        self._parts = self._parts[self._parts.index(part) + 1 :]
        return part

    def _begin(self, id: int, part: Part, onset: int, prepared: int, committed: int) -> None:
        arrives = max(committed, prepared + part.work) + part.rest
        early = [(min(committed + frames, arrives), cue) for frames, cue in part.early]
        cues = list(part.cues)
        if not part.enters_step:  # what it would have asked is unknown, so the step stays as it is
            cues = sorted([*cues, (FIRM_AFTER, self._step)], key=lambda cue: cue[0])
        self._reply = _Playing(id, part, onset, self._frame, arrives, early, cues)
