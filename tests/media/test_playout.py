import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from appliance.events import Guard, ReplyFinished, ReplyPaused, SpeechEnded, SpeechStarted
from appliance.media.messages import Clause
from appliance.media.playout import Playout
from appliance.turns.policy import TurnPolicy
from appliance.turns.speech import SpeechDetector


def ramp(seconds, **fields):
    """Each sample's value is its place, so what was played can be read off."""
    count = int(8000 * seconds)
    return Clause(np.arange(1, count + 1, dtype=np.int16).tobytes(), tuple(range(0, count, 2400)), **fields)


class Player:
    def __init__(self, clause):
        self.playout, self.events, self.now, self.onset = Playout(), [], 0.0, 0
        self.playout.add(1, 0, clause)

    def play(self, frames):
        out = []
        for _ in range(frames):
            self.now += 0.02
            out += list(self.playout.next_frame(self.now, self.onset, self.events) * 32768)
        return [round(sample) for sample in out if sample]


def test_an_onset_silences_the_next_frame_and_only_core_undoes_it():
    player = Player(ramp(2))
    player.play(10)
    player.onset = 1
    assert len(player.play(50)) < 24
    assert [type(event) for event in player.events[1:]] == [ReplyPaused]


def test_a_resume_goes_back_to_the_phrase_or_the_word_and_a_blink_does_not():
    for played, paused, restart in ((20, 20, 1), (50, 20, 7201), (50, 5, 8001)):
        player = Player(ramp(2))
        player.play(played)
        player.onset = 1
        player.play(paused)
        player.playout.clear(1)
        assert player.play(1)[0] == restart


def test_a_stale_play_or_resume_sends_nothing_and_is_reported():
    player = Player(ramp(1))
    player.onset = 2
    assert player.play(3) == []
    player.playout.clear(1)
    assert player.play(3) == []
    assert [type(event) for event in player.events] == [ReplyPaused, ReplyPaused]


def test_a_late_clause_of_a_dropped_reply_is_never_played():
    player = Player(ramp(0.1, last=False))
    player.playout.forget(1)
    player.playout.add(1, 0, ramp(1))
    assert player.play(10) == []


def test_a_notice_is_not_paused():
    player = Player(ramp(0.5, interruptible=False))
    player.onset = 1
    assert len(player.play(30)) == 4000


@given(st.integers(1, 40))
def test_a_reply_gets_out_however_often_it_is_paused(between):
    player = Player(ramp(1))
    for _ in range(120):
        player.play(between)
        player.onset += 1
        player.play(12)
        player.playout.clear(player.onset)
    assert [type(event) for event in player.events].count(ReplyFinished) == 1


def detect(frames, playing=True, guard=Guard.EAGER):
    detector = SpeechDetector(TurnPolicy())
    detector.guard = guard
    padded = [(0.0, -90)] * 5 + frames + [(0.0, -90)] * 20
    events = [detector.hear(0.02 * (i + 1), score, level, playing) for i, (score, level) in enumerate(padded)]
    return [event for event in events if event], detector.stopping_onset


def test_the_reflex_is_more_eager_than_the_vad_but_only_over_the_agent():
    (started, ended), stopping = detect([(0.1, -30)] * 3)
    assert (type(started), type(ended), ended.voiced, stopping) == (SpeechStarted, SpeechEnded, 0, 1)
    assert detect([(0.1, -30)] * 3, playing=False) == ([], 0)


def test_a_high_score_on_a_silent_line_is_not_speech():
    assert detect([(0.9, -80)] * 20) == ([], 0)


def test_a_wary_reflex_needs_a_stretch_of_clear_speech():
    assert [detect([(0.9, -25)] * frames, guard=Guard.WARY)[1] for frames in (5, 15)] == [0, 1]
    assert detect([(0.9, -25)] * 50, guard=Guard.DEAF)[1] == 0
