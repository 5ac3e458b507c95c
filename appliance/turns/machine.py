"""The turn machine: events in, decisions out.

Its state is two things, each of which may be absent: our reply and the caller's utterance.

    reply  utterance
      -        -      waiting; silence ends in a prompt
      -       yes     listening; endpointing ends the turn
     yes       -      speaking, or about to
     yes      yes     overlap; the reflex has usually paused us, and the words decide

Invariants: a reply ends once, by Drop or ReplyFinished, before the next Commit. Until StepEntered its turn
can be reopened, so that a caller who goes on is heard as one turn.
"""

from dataclasses import dataclass, replace

from appliance import events as e
from appliance.turns.endpointing import Endpointing, needs_score
from appliance.turns.evidence import Completeness, Cue
from appliance.turns.interruption import Verdict, Wariness, judge
from appliance.turns.policy import FINAL_YES, TurnPolicy
from appliance.turns.utterance import Utterance

# All in seconds.
LOOK_OVER_AGENT = 1.2  # how often unbroken sound is recognised
LOOK_WHILE_LISTENING = 3.0
PREPARE_AHEAD = 1.2  # earlier than this, speculation mostly takes the cores from the next recognition
BREATH = 0.28  # after a backchannel, in case it was the "yes" of "yes, but"
URGENT_PAUSE = 1.0
URGENT_TALK = 2.0  # an emergency does not wait for the caller to draw breath
KEY_LULL = 3.0
CUT_IN = 1.5  # words this soon into a reply mean that we spoke too early
BABBLE_TURN = 8.0
UNINVITED_TURN = 20.0  # talk that began over the agent and means nothing to us is likely a television

LONGEST_ENTRY = 20  # keys
MUMBLE = 0.99  # a VAD score


@dataclass
class _Reply:
    id: int
    turn: Utterance | None = None  # what it answers
    firm: bool = False
    started: float | None = None
    paused: bool = False
    waits: bool = False  # for a tool, perhaps in silence
    part: e.Part = "statement"


class TurnMachine:
    def __init__(self, policy: TurnPolicy) -> None:
        """Starts with reply 1, the greeting, under way."""
        self._policy = policy
        self._now = 0.0
        self._reply: _Reply | None = _Reply(1, firm=True)
        self._utterance: Utterance | None = None
        self._set_aside: Utterance | None = None
        self._replies, self._looks, self._onset = 1, 0, 0
        self._keys, self._keys_wanted, self._keys_due = "", 1, 0.0
        self._prompt_due = self._turn_ended = 0.0
        self._endpointing = Endpointing()
        self._wariness = Wariness()
        self._decisions: list[e.Decision] = []

    def handle(self, event: e.Event) -> list[e.Decision]:
        self._now = max(self._now, event.at)
        guard = self._wariness.guard
        self._observe(event)
        self._look_into_unbroken_sound()
        if self._reply:
            self._decide_overlap(self._reply)
        if not self._reply:
            self._decide_end_of_turn()
        if not self._utterance:
            self._wariness.relax(self._now)
        decisions, self._decisions = self._decisions, []
        # First, so that media already has the new guard when it resumes.
        changed = self._wariness.guard is not guard
        return [e.GuardChanged(self._now, self._wariness.guard), *decisions] if changed else decisions

    @property
    def turn_stands(self) -> bool:
        """Silence has followed the last turn for long enough, and no sound since is waiting to be judged."""
        due, sound = self._turn_ended + FINAL_YES, self._utterance
        endless = sound is not None and self._wariness.guard is e.Guard.DEAF and sound.start >= due
        return self._now >= due and not self._keys and (sound is None or endless)

    def _observe(self, event: e.Event) -> None:
        reply, utterance = self._reply, self._utterance
        match event:
            case e.SpeechStarted():
                self._speech_started(event)
            case e.SpeechEnded() if utterance and utterance.speaking:
                utterance.speaking = False
                if event.voiced:
                    utterance.end = max(event.end, utterance.start)
                    utterance.voiced += event.voiced
                    utterance.peak = max(utterance.peak, event.peak)
                    self._look(utterance, utterance.end)
            case e.Transcribed() if utterance and utterance.pending and utterance.pending.look == event.look:
                self._transcribed(utterance, utterance.pending, event)
            case e.TurnScored() if utterance and utterance.words and utterance.words.look == event.look:
                utterance.finished = event.finished
            case e.KeyPressed():
                self._key_pressed(event.key)
            case e.StepEntered() if reply:
                self._policy, self._keys_wanted, reply.firm = event.policy, event.keys, True
            case e.ToolAwaited() if reply:
                reply.waits = True
            case e.PartReached() if reply:
                reply.part = event.part
            case e.ReplyStarted() if reply and reply.id == event.reply:
                reply.started = event.at
            case e.ReplyPaused() if reply and reply.id == event.reply:
                reply.paused = True
            case e.ReplyFinished() if reply and reply.id == event.reply:
                self._reply_finished(reply)

    def _speech_started(self, event: e.SpeechStarted) -> None:
        self._onset, reply = event.onset, self._reply
        if reply and not reply.firm and self._wariness.guard is e.Guard.EAGER:
            if reply.started is not None:
                self._wariness.false_sound(self._now, stopped=True)
            self._drop(reply, "the caller went on")
        if utterance := self._utterance:
            utterance.speaking = True
            utterance.pause = event.at - utterance.end if utterance.cue is not Cue.NOISE else 0.0
            utterance.looked_to = event.at
        else:
            self._begin_utterance(event.at)

    def _begin_utterance(self, start: float) -> Utterance:
        reply = self._reply
        asked = reply is not None and reply.part == "question"
        self._utterance = Utterance(start, start, asked, over_agent=reply is not None, looked_to=start)
        # "He is not" may have been set aside over a notice, and this may be "breathing".
        earlier = self._set_aside
        if (
            reply
            and earlier
            and start - earlier.recognised_to < URGENT_PAUSE
            and start - earlier.start < BABBLE_TURN
        ):
            self._utterance.start = earlier.start
        return self._utterance

    def _transcribed(self, utterance: Utterance, look: e.Recognise, words: e.Transcribed) -> None:
        barely_caught = not utterance.speaking and utterance.peak < self._policy.vad_threshold
        if barely_caught and not words.answers and words.cue not in (Cue.STOP, Cue.URGENT):
            words = replace(words, cue=Cue.NOISE)
        if utterance.take(words, look.end):
            self._endpointing.learn(utterance.pause)
        utterance.pause = 0.0
        utterance.stale_looks += utterance.stale_looks > 0 and utterance.speaking  # a long look counts twice

    def _key_pressed(self, key: str) -> None:
        if key != "#":
            self._keys = (self._keys + key)[:LONGEST_ENTRY]
            self._keys_due = self._now + (0 if len(self._keys) >= self._keys_wanted else KEY_LULL)
        elif self._keys:
            self._keys_due = self._now
        elif self._utterance:
            self._utterance.closed = True
            if self._utterance.speaking:
                self._look(self._utterance, self._now)

    def _reply_finished(self, reply: _Reply) -> None:
        self._reply, self._prompt_due = None, self._now + self._policy.silence_timeout
        utterance = self._utterance
        if utterance and utterance.settled and self._verdict(reply, utterance)[0] is Verdict.DISMISS:
            self._utterance = None

    def _look(self, utterance: Utterance, end: float) -> None:
        self._looks += 1
        reply = self._reply
        thorough = reply is not None and (reply.part == "notice" or self._wariness.babble)
        utterance.pending = e.Recognise(self._now, self._looks, utterance.start, end, thorough)
        utterance.looked_to = max(utterance.looked_to, end)
        self._decisions.append(utterance.pending)

    def _look_into_unbroken_sound(self) -> None:
        utterance = self._utterance
        every = LOOK_OVER_AGENT if self._reply else LOOK_WHILE_LISTENING
        if (
            utterance
            and utterance.speaking
            and not utterance.pending
            and self._now - utterance.looked_to >= every
        ):
            self._look(utterance, self._now)

    def _verdict(self, reply: _Reply, utterance: Utterance) -> tuple[Verdict, str]:
        # A pause shows that the notice is over: media never pauses inside one.
        part = "statement" if reply.paused and reply.part == "notice" else reply.part
        return judge(self._policy, utterance, part, self._wariness.babble)

    def _decide_overlap(self, reply: _Reply) -> None:
        utterance = self._utterance
        if (
            self._keys
            and reply.firm
            and reply.part != "notice"
            and (reply.started is not None or reply.waits)
        ):
            return self._drop(reply, "key")
        if utterance is None:
            return self._resume(reply, "nothing to wait for") if reply.paused else None
        verdict, reason = self._verdict(reply, utterance)
        if verdict is Verdict.INTERRUPT:
            if reason == "words" and reply.firm and reply.turn and _cut_in(reply, utterance):
                self._endpointing.learn(utterance.start - reply.turn.end, cut_in=True)
            # The answer to one emergency is not cut short by the same caller's next cry.
            if not (reply.turn and reply.turn.cue is Cue.URGENT and reason == "urgent"):
                return self._drop(reply, reason)
        elif verdict is Verdict.KEEP:
            return None
        hold = self._policy.false_interruption_timeout if verdict is Verdict.HOLD else BREATH
        waiting = utterance.cue is not Cue.NOISE and self._now < utterance.end + hold
        # Unending sound is judged by what has been recognised of it. Words get longer to become a request.
        enough = LOOK_OVER_AGENT if utterance.cue is Cue.NOISE or not reply.paused else LOOK_WHILE_LISTENING
        if (utterance.settled and not (waiting and reply.paused)) or (
            utterance.recognised_to - utterance.start >= (BABBLE_TURN if verdict is Verdict.HOLD else enough)
        ):
            self._dismiss(reply, utterance, reason)
        return None

    def _dismiss(self, reply: _Reply, utterance: Utterance, reason: str) -> None:
        self._wariness.false_sound(self._now, reply.paused)
        self._utterance, self._set_aside = None, utterance if utterance.cue is Cue.WORDS else None
        self._carry_on(utterance)
        if reply.paused and reply.firm and not self._policy.resume:
            self._drop(reply, f"{reason}, and resume is off")
            self._prompt_due = self._now + self._policy.false_interruption_timeout
        else:
            self._resume(reply, reason)

    def _resume(self, reply: _Reply, reason: str) -> None:
        reply.paused = False
        self._decisions.append(e.Resume(self._now, reply.id, self._onset, reason))

    def _drop(self, reply: _Reply, reason: str) -> None:
        self._reply = None
        self._decisions.append(e.Drop(self._now, reply.id, reason))
        if reply.firm:
            self._prompt_due = self._now + self._policy.silence_timeout
        elif reply.turn and self._utterance:  # not a word was heard, so the two parts are one turn
            self._utterance.start = reply.turn.start
            self._look(self._utterance, self._now if self._utterance.speaking else self._utterance.end)
        elif reply.turn:
            self._utterance = reply.turn

    def _decide_end_of_turn(self) -> None:
        utterance = self._utterance
        if self._keys and not (utterance and utterance.cue is Cue.URGENT):
            if self._now >= self._keys_due:
                self._commit("keys", self._keys, "keyed", firm=True)
        elif utterance and utterance.words and utterance.cue not in (Cue.NOISE, Cue.FILLER):
            self._end_spoken_turn(utterance, utterance.words)
        elif utterance is None:
            if self._now >= self._prompt_due:
                self._commit("silence", "", "silence")
        else:
            self._wait_out_wordless_sound(utterance)

    def _wait_out_wordless_sound(self, utterance: Utterance) -> None:
        policy = self._policy
        if utterance.cue is Cue.FILLER and self._now - utterance.start < policy.max_turn:
            self._prompt_due = max(self._prompt_due, utterance.end + policy.max_delay)
        elif utterance.settled and utterance.peak >= MUMBLE:  # they may think that they have answered
            self._prompt_due = min(self._prompt_due, utterance.end + policy.max_delay)
        endless = utterance.drowned or self._now - utterance.start > policy.max_turn
        if self._now >= self._prompt_due and (utterance.settled or endless):
            if endless:
                self._wariness.endless_sound(self._now, babble=False)
            self._commit("silence", "", "no words", firm=endless)
        elif utterance.settled and self._now - utterance.end > (policy.max_delay if utterance.voiced else 0):
            self._utterance = None  # kept until now, in case it was a first digit too short to recognise

    def _end_spoken_turn(self, utterance: Utterance, words: e.Transcribed) -> None:
        policy, now = self._policy, self._now
        if utterance.urgent_since is not None and now - utterance.urgent_since >= URGENT_TALK:
            return self._commit("speech", words.text, "urgent", firm=True)
        uninvited = utterance.over_agent and not words.understood
        longest = BABBLE_TURN if self._wariness.babble else UNINVITED_TURN if uninvited else policy.max_turn
        if now - utterance.start > min(longest, policy.max_turn) and utterance.speaking:
            self._wariness.endless_sound(now, babble=True)
            return self._commit("speech", words.text, "longest turn", firm=True)
        if utterance.closed and not utterance.pending:
            return self._commit("speech", words.text, "# key", firm=True)
        if not (utterance.settled or utterance.drowned):
            return None
        wait, reason = self._endpointing.wait(policy, words, utterance.finished)
        urgent = utterance.cue is Cue.URGENT
        if urgent:
            wait = min(wait, max(URGENT_PAUSE, policy.whole_delay))
        end = utterance.words_end if utterance.drowned else utterance.end
        if not utterance.scoring and needs_score(policy, words):
            utterance.scoring = True
            self._decisions.append(e.ScoreTurn(now, words.look, utterance.start, end))
        held = words.completeness is Completeness.HOLD and wait >= policy.hold_timeout
        if now >= end + wait:
            if utterance.drowned:
                self._wariness.endless_sound(now, babble=False)
            self._commit("held" if held else "speech", words.text, reason, firm=urgent or utterance.drowned)
        elif not utterance.prepared and not held and now >= end + wait - PREPARE_AHEAD:
            utterance.prepared = True
            self._decisions.append(e.Prepare(now, words.text))
        return None

    def _commit(self, kind: e.TurnKind, text: str, reason: str, firm: bool = False) -> None:
        utterance, self._utterance, self._keys = self._utterance, None, ""
        self._replies, self._set_aside = self._replies + 1, None
        self._turn_ended = utterance.end if utterance and kind == "speech" and not firm else self._now
        self._reply = _Reply(self._replies, utterance if kind in ("speech", "held") else None, firm)
        self._decisions.append(e.Commit(self._now, self._replies, kind, text, reason, self._onset, firm))
        if utterance and not utterance.closed:
            self._carry_on(utterance)

    def _carry_on(self, old: Utterance) -> None:
        """Sound that has not been recognised yet begins the next utterance, so no speech is lost."""
        if old.settled:
            return
        new = self._begin_utterance(max(old.start, old.recognised_to))
        if not old.speaking:
            new.speaking, new.end, new.voiced, new.peak = False, max(old.end, new.start), old.voiced, old.peak
            self._look(new, new.end)


def _cut_in(reply: _Reply, utterance: Utterance) -> bool:
    """Whether we seem to have spoken into a pause. After a whole answer, more words are a new turn."""
    words = reply.turn.words if reply.turn else None
    soon = reply.started is not None and utterance.start - reply.started < CUT_IN
    return soon and words is not None and words.completeness is not Completeness.WHOLE
