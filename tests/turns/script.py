"""Drives the turn machine with timed transcripts, standing in for media and the models."""

from appliance import events as e
from appliance.turns.evidence import Completeness, Cue
from appliance.turns.machine import TurnMachine
from appliance.turns.policy import TurnPolicy, resolve

WHOLE, FINISHED, UNSURE, PARTIAL, HOLD = Completeness


class Script:
    def __init__(self, recognition=0.1, finished=1.0, **policy):
        self.policy = resolve(TurnPolicy(**policy))
        self.machine = TurnMachine(self.policy)
        self.now, self.onset, self.reply = 0.0, 0, 1
        self.decisions, self.due = [], []
        self.recognition, self.finished = recognition, finished
        self.reading = {}
        self.start_reply()

    def post(self, kind, *fields):
        for decision in self.machine.handle(kind(self.now, *fields)):
            self.decisions.append(decision)
            if isinstance(decision, e.Recognise):
                self.due.append((self.now + self.recognition, e.Transcribed, decision.look, *self.reading))
            elif isinstance(decision, e.ScoreTurn):
                self.due.append((self.now + 0.05, e.TurnScored, decision.look, self.finished))
            elif isinstance(decision, e.Commit):
                self.reply = decision.reply

    def wait(self, seconds):
        for _ in range(round(seconds / 0.02)):
            self.now = round(self.now + 0.02, 2)
            ready, self.due = (
                [item for item in self.due if (item[0] <= self.now) is due] for due in (True, False)
            )
            for _, *event in ready:
                self.post(*event)
            self.post(e.Tick)
        return self

    def start_reply(self, part="statement", keys=1):
        self.post(e.StepEntered, "step", self.policy, keys)
        self.post(e.ReplyStarted, self.reply)
        self.post(e.PartReached, part)
        return self

    def finish_reply(self):
        self.post(e.ReplyFinished, self.reply)
        return self

    def speak(self, text, completeness=UNSURE, cue=Cue.WORDS, seconds=0.6, pauses=True, peak=1.0, **flags):
        """`text` is the whole transcript so far. Returns the time of the last sound."""
        flags = {"answers": completeness is WHOLE and cue is not Cue.BACKCHANNEL, "understood": True} | flags
        self.reading = text, completeness, cue, len(text.split()), flags["answers"], flags["understood"]
        self.onset += 1
        self.post(e.SpeechStarted, self.onset)
        if pauses:
            self.post(e.ReplyPaused, self.reply)
        end = self.wait(seconds).now
        self.wait(0.16).post(e.SpeechEnded, end, seconds, peak)
        return end

    def of(self, kind):
        return [decision for decision in self.decisions if isinstance(decision, kind)]

    def gap_after(self, *arguments, **options):
        before = len(self.of(e.Commit))
        end = self.speak(*arguments, **options)
        while len(self.of(e.Commit)) == before:
            assert self.wait(0.02).now < end + 60
        return round(self.of(e.Commit)[-1].at - end, 2)


def listening(**options):
    return Script(**options).finish_reply()
