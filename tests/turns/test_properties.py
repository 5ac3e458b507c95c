"""Whatever order things happen in, the call stays live, loses no speech and plays no reply twice."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from appliance import events as e
from appliance.turns.evidence import Completeness, Cue
from appliance.turns.machine import TurnMachine
from appliance.turns.policy import TurnPolicy, resolve

POLICIES = st.builds(
    TurnPolicy,
    preset=st.sampled_from(["balanced", "quick", "patient"]),
    mode=st.sampled_from(["all", "vad", "transcript", "manual"]),
    interruption=st.sampled_from(["adaptive", "vad"]),
    resume=st.booleans(),
    over_notice=st.sampled_from(["keep", "discard"]),
).map(resolve)
ACTS = st.one_of(
    st.tuples(st.just("wait"), st.sampled_from([0.02, 0.1, 0.4, 1.3, 3.1, 9.0])),
    st.tuples(st.just("sound"), st.sampled_from(Cue), st.sampled_from(Completeness)),
    st.tuples(
        st.sampled_from(
            ["hush", "hush", "recognise", "recognise", "score", "start", "take", "pause", "finish"]
        )
    ),
    st.tuples(st.just("part"), st.sampled_from(["statement", "question", "notice"])),
    st.tuples(st.just("key"), st.sampled_from("1#")),
)
WEIGHT = [Cue.NOISE, Cue.BACKCHANNEL, Cue.FILLER, Cue.WORDS, Cue.STOP, Cue.URGENT]


class World:
    """Media, the models and the dialogue, each acting whenever the test says so, however late."""

    def __init__(self, policy):
        self.policy, self.machine = policy, TurnMachine(policy)
        self.now, self.reply, self.paused = 0.0, 1, False
        self.sounds = []  # [start, end, cue, completeness]; a sound's word is its index
        self.speaking, self.look, self.scoring = False, None, None
        self.commits, self.ended, self.taken = {}, Counter(), set()
        self.excused = False  # by a notice, a key or unending sound, which may rightly set words aside

    def post(self, kind, *fields):
        for decision in self.machine.handle(kind(self.now, *fields)):
            match decision:
                case e.Recognise():
                    assert decision.start <= decision.end <= self.now
                    self.look = decision
                case e.ScoreTurn():
                    self.scoring = decision
                case e.Commit():
                    assert self.reply is None, "two replies at once"
                    assert decision.reply not in self.commits
                    self.commits[decision.reply], self.reply, self.paused = decision, decision.reply, False
                    self.excused |= decision.reason in ("longest turn", "# key")
                    if decision.firm:
                        self.taken.add(decision.reply)
                case e.Drop():
                    assert decision.reply == self.reply
                    self.ended[self.reply] += 1
                    self.reply = None
                case e.Resume():
                    assert decision.reply == self.reply, "a reply that has ended was resumed"
                    self.paused = False

    def wait(self, seconds):
        for _ in range(4):
            self.now += seconds / 4
            self.post(e.Tick)

    def sound(self, cue, completeness):
        if not self.speaking:
            self.wait(0.02)
            self.speaking = True
            self.sounds.append([self.now, float("inf"), cue, completeness])
            self.post(e.SpeechStarted, len(self.sounds))
            self.wait(0.1)

    def hush(self):
        if self.speaking:
            self.speaking, self.sounds[-1][1] = False, self.now
            self.wait(0.16)
            self.post(e.SpeechEnded, self.sounds[-1][1], 0.1, 0.9)

    def recognise(self):
        if look := self.look:
            self.look = None
            within = [(i, s) for i, s in enumerate(self.sounds) if s[0] < look.end and s[1] > look.start]
            words = [(i, s) for i, s in within if s[2] is not Cue.NOISE]
            cue = max((s[2] for _, s in within), key=WEIGHT.index, default=Cue.NOISE)
            completeness = words[-1][1][3] if words else Completeness.UNSURE
            text = " ".join(str(i) for i, _ in words)
            self.post(e.Transcribed, look.look, text, completeness, cue, len(words), False, True)

    def score(self):
        if self.scoring:
            self.post(e.TurnScored, self.scoring.look, 0.9)

    def start(self):
        if self.reply:
            self.post(e.ReplyStarted, self.reply)

    def take(self):
        if self.reply:
            self.taken.add(self.reply)
            self.post(e.StepEntered, "step", self.policy, 2)

    def part(self, part):
        self.take()
        self.excused |= part == "notice"
        self.post(e.PartReached, part)

    def pause(self):
        if self.reply:
            self.paused = True
            self.post(e.ReplyPaused, self.reply)

    def finish(self):
        self.take()
        if self.reply and not self.paused:
            reply, self.reply = self.reply, None
            self.ended[reply] += 1
            self.post(e.ReplyFinished, reply)

    def key(self, key):
        self.excused = True
        self.post(e.KeyPressed, key)

    def play_out(self, acts):
        for name, *arguments in acts:
            getattr(self, name)(*arguments)
        self.hush()
        before = len(self.commits)
        for _ in range(20):
            self.recognise()
            self.finish()
            self.wait(3)
        return len(self.commits) - before


@settings(max_examples=400)
@given(POLICIES, st.lists(ACTS, max_size=40))
def test_any_order_of_events(policy, acts):
    world = World(policy)
    assert world.play_out(acts) >= 2, "a silent caller is still prompted, so the call is live"
    assert set(world.ended.values()) == {1}
    answered = [c.text.split() for c in world.commits.values() if c.reply in world.taken and c.kind != "keys"]
    delivered = {int(word) for words in answered for word in words}
    must = (Cue.URGENT,) if world.excused else (Cue.WORDS, Cue.STOP, Cue.URGENT)
    said = {index for index, sound in enumerate(world.sounds) if sound[2] in must}
    # Once an emergency is being answered, further cries are rightly talked over.
    urgent = {index for index, sound in enumerate(world.sounds) if sound[2] is Cue.URGENT}
    assert urgent & delivered if urgent else said <= delivered
