"""Turn-taking from audio to audio, with the real models on a simulated clock."""

import numpy as np
import pytest

from appliance import events as e
from appliance.inference.jobs import Synthesise
from appliance.lab.clips import Clip, recorded
from appliance.lab.scenarios import scripts
from appliance.lab.speaker import Channel
from appliance.lab.trials import write_lab_site
from appliance.media import messages as m
from appliance.site.settings import load_settings
from models.audio import read_audio
from models.llm import Question
from tests.calls.rig import DELAYS, Rig

pytestmark = pytest.mark.slow

FLOWS = {
    "counting": """
steps:
  - say: One, two, three, four, five, six, seven, eight, nine, ten.
  - {ask: request, say: "What next?"}
""",
    "digits": """
steps:
  - {ask: number, expect: digits, length: 7, say: "What is the number?"}
  - {end: call, say: Goodbye.}
""",
    "careful": """
steps:
  - {ask: answer, expect: yes_no, say: "Are you sure?", turn: {min_delay: 1.5}}
  - run: main
""",
    "notice": """
steps:
  - say: This call may be monitored for training, and what you say is kept for thirty days.
    notice: true
  - say: We are open from eight until five on every weekday.
  - {ask: request, say: "How can I help?"}
""",
}
BIRTH_DATE = "September fifteenth, nineteen sixty five."


@pytest.fixture(scope="module")
def rig(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rig")
    site = folder / "site"
    write_lab_site(site)
    for name, flow in FLOWS.items():
        (site / f"flows/{name}.yaml").write_text(flow)
    numbers = "numbers:\n" + "".join(f"  {name}: {name}\n" for name in FLOWS)
    (site / "site.yaml").write_text((site / "site.yaml").read_text().replace("numbers:\n", numbers))
    return Rig(load_settings(state_dir=folder / "state", demo=True, key_file=folder / "key", site=site))


def answer(call, clip):
    """Says the clip after the agent's question, and returns its pauses' cuts and the gap."""
    call.listen(0.5)
    phrases = call.say(clip)
    call.wait_for_reply(25)
    call.wait(1)
    return call.observer.cuts(phrases), call.observer.gap(phrases[-1])


def noise(recordings, name, seconds=None):
    files = sorted((recordings / "esc10_noise/audio").glob(f"{name}*"))
    samples = np.concatenate([read_audio(file).samples for file in files])
    return np.resize(samples, 8000 * seconds) if seconds else samples


def test_echo_on_a_hissing_line_does_not_take_a_reply_back(rig, say):
    with rig.call("yes_no", Channel(echo=0.2, noise=-55)) as call:
        answer(call, say("Yes."))
        call.wait(4)
    assert len(call.of(e.SpeechStarted)) == 1


def test_a_whole_answer_commits_at_once_and_part_of_one_waits(rig, say):
    with rig.call("appointments") as call:
        cuts, gap = answer(call, say("September fifteenth, [2.0] nineteen sixty five."))
    assert cuts == [False]
    assert 0.3 <= gap < 0.45


def test_a_quiet_clipped_no_is_heard_without_extra_delay(rig, say):
    word = say("No.", pace=2.6).samples[:1200] * np.hanning(2400)[600:1800].astype(np.float32) * 0.15
    with rig.call("yes_no") as call:
        _, gap = answer(call, Clip(word, ((0, 0.15),)))
    assert call.turns[0].lower().strip(".!") == "no"
    assert gap < 0.45


def test_history_holds_only_the_words_that_were_played(rig, say):
    with rig.call("counting") as call:
        call.wait_until(lambda: call.call._turn.reply.transcript()[0].endswith(("five,", "five")), 10)
        call.say(say("Stop."))
        call.listen()
    first = call.of(e.Said)[0]
    assert first.heard == "One, two, three, four, five,"
    assert first.unheard.startswith("six,")


def test_nothing_of_a_slowly_rendered_reply_plays_after_an_interruption(rig, say):
    with rig.call("counting", delays={Synthesise: 1.5}) as call:
        rig.phrasebook._phrases, kept = {}, rig.phrasebook._phrases
        try:
            call.wait_for_reply()
            call.say(say("What are the visiting hours?"))
            call.wait_until(lambda: len(call.of(e.ReplyStarted)) == 2, 10)
            call.wait(0.6)
            phrases = call.say(say("Wait, where can I park?"))
            call.wait_until(lambda: len(call.of(e.ReplyStarted)) == 3, 10)
        finally:
            rig.phrasebook._phrases = kept
    assert call.of(e.Said)[1].unheard
    assert call.observer.audible_seconds(phrases[0][0] + 0.15, call.of(e.ReplyStarted)[2].at) == 0


def test_a_caller_who_goes_on_as_the_reply_becomes_ready_is_one_turn(rig, say):
    with rig.call("main", delays={Question: 1.2}, max_delay=0.6) as call:
        cuts, _ = answer(call, say("My knee has been playing up. [1.0] I need an appointment."))
    assert [drop.reason for drop in call.of(e.Drop)] == ["the caller went on"]
    assert cuts == [False]
    (turn,) = call.turns
    assert "knee" in turn
    assert "appointment" in turn


@pytest.mark.parametrize("delay", [0.05, 0.2, 0.4])
def test_echo_neither_interrupts_nor_hides_the_caller(rig, say, delay):
    with rig.call("visiting", Channel(echo=delay, noise=-65)) as call:
        call.wait(6)
        assert not call.of(e.ReplyPaused)
        phrases = call.say(say("Where can I park my car?"))
        call.listen(2)
    assert call.of(e.EchoFound)[0].delay == pytest.approx(delay, abs=0.005)
    assert call.observer.stop_time(phrases[0]) < 0.2
    (turn,) = call.turns
    assert "park" in turn


def test_slow_digits_are_one_turn(rig, say):
    with rig.call("digits") as call:
        cuts, gap = answer(call, say("Five, five, [2.0] five, [2.0] zero, one, [2.0] four, two."))
    assert not any(cuts)
    assert ["".join(filter(str.isdigit, turn)) for turn in call.turns] == ["5550142"]
    assert gap < 0.5


def test_a_real_mm_hm_pauses_the_reply_and_it_goes_on(rig, recordings):
    clip = recorded(
        read_audio(recordings / "ami_overlaps/audio/ami-en2002b-bc-0859_caller.flac"), [(3, 3.36)], 4
    )
    with rig.call("visiting") as call:
        call.wait(2.5)
        ((_, end),) = call.say(clip)
        call.wait(2)
    assert [resume.reason for resume in call.of(e.Resume)][-1] == "backchannel"
    assert call.observer.audible_seconds(end, end + 0.5) > 0
    assert not call.of(e.Drop)


def test_after_a_filler_the_agent_does_not_talk_over_the_words_that_follow(rig, say):
    with rig.call("visiting") as call:
        call.wait(2.5)
        phrases = call.say(say("Um, [2.7] where can I park?"))
        call.listen()
    assert call.observer.audible_seconds(phrases[0][0] + 0.15, phrases[1][1]) == 0
    assert "garage" in call.heard


def test_yes_is_a_backchannel_over_a_statement_and_an_answer_over_its_question(rig, say):
    with rig.call("visiting") as call:
        call.wait(2.5)
        call.say(say("Yes."))
        call.wait(1)
    assert not call.of(e.Commit)
    with rig.call("yes_no") as call:
        call.wait_until(lambda: call.of(e.PartReached), 5)
        call.say(say("Yes."))
        call.wait(1)
    assert [drop.reason for drop in call.of(e.Drop)] == ["answer"]


def test_a_crying_baby_does_not_stop_the_reply_or_hold_a_turn_open(rig, say, recordings):
    with rig.call("visiting") as call:
        call.background = noise(recordings, "baby_cry", 60) * 0.5
        assert call.wait_until(lambda: call.of(e.ReplyFinished), 50)
        phrases = call.say(say("Where can I park?"))
        call.wait_for_reply()
    assert call.observer.gap(phrases[-1]) < 4


def test_under_a_television_turns_end_and_a_sentence_gets_out(rig, say):
    news = say(
        "The council met on the matter of the new bridge and voted to wait for the engineers to report, "
        "while in the east of the county farmers say that the harvest is the best for many years"
    )
    with rig.call("visiting") as call:
        call.wait(1)
        call.background = np.resize(news.samples, 8000 * 60) * 0.4
        assert call.wait_until(lambda: call.of(e.ReplyFinished), 40)
    assert call.of(e.Commit)


def test_hiss_and_sneezes_are_not_a_turn(rig, recordings):
    sneezes = noise(recordings, "person_sneeze").reshape(-1)[: 8000 * 40]
    for start in range(0, len(sneezes), 40000):
        with rig.call("main", Channel(noise=-45)) as call:
            call.listen(0.5)
            call.background = sneezes[start : start + 40000]
            call.wait(5.5)
        assert [commit.text for commit in call.of(e.Commit) if commit.kind == "speech"] == []


def test_a_steps_min_delay_is_a_floor_however_fast_the_models_are(rig, say):
    with rig.call("careful", delays=dict.fromkeys(DELAYS, 0.0)) as call:
        _, gap = answer(call, say("Yes."))
    assert 1.5 <= gap < 1.6


def test_hold_on_keeps_the_floor_for_long_and_then_asks(rig, say):
    with rig.call("appointments") as call:
        _, gap = answer(call, say("Hold on a moment."))
    assert 20 <= gap < 21
    assert call.of(e.Commit)[0].kind == "held"


@pytest.mark.parametrize(("policy", "turns"), [("discard", 0), ("keep", 1)])
def test_a_notice_is_heard_to_its_end(rig, say, policy, turns):
    with rig.call("notice", over_notice=policy) as call:
        call.wait(0.6)
        call.say(say("Where can I park?"))
        call.listen()
    assert "thirty days" in call.of(e.Said)[0].heard
    assert len(call.turns) == turns


def test_an_emergency_is_heard_over_a_notice_and_its_answer_gets_out(rig, say):
    with rig.call("notice") as call:
        call.wait(0.4)
        call.say(say("He is not breathing."))
        call.wait(1)
        call.say(say("Please help, he is not breathing!"))
        call.wait_until(lambda: call.signals, 20)
    assert call.of(e.Said)[0].unheard
    assert "911" in call.of(e.Said)[1].heard
    assert isinstance(call.signals[0], m.Consult)


def book_up_to_the_read_back(call, say):
    call.listen(0.5)
    for line in scripts("en")["booking"][:-1]:
        call.say(say(line))
        call.wait_for_reply()
        if "first one" not in line:
            call.listen(0.5)


def booked(call):
    return [acted.action for acted in call.of(e.Acted)].count("booked")


def test_yes_no_wait_books_nothing(rig, say):
    with rig.call("main") as call:
        book_up_to_the_read_back(call, say)
        call.wait(1)
        call.say(say("Yes."))  # over the read-back, so only a backchannel
        call.listen()
        call.say(say("Yes. [0.6] No, wait."))
        call.wait(3)
    assert booked(call) == 0


def test_a_caller_who_talks_over_the_booking_is_still_told_of_it(rig, say):
    with rig.call("main") as call:
        book_up_to_the_read_back(call, say)
        call.listen()
        call.say(say("Yes please."))
        call.wait_until(lambda: booked(call), 3)
        call.say(say("Where can I park?"))
        call.listen()
    assert booked(call) == 1
    assert call.heard.count("Your appointment is booked.") == 1
    assert "garage" in call.heard


def test_speaking_over_the_goodbye_keeps_the_call(rig, say):
    with rig.call("main") as call:
        call.listen(0.5)
        call.say(say("That's all, goodbye."))
        call.wait_for_reply()
        call.wait(0.5)
        call.say(say("Wait, where can I park?"))
        call.listen()
    assert not call.signals
    assert "garage" in call.heard


def test_keys_and_manual_mode(rig, say):
    with rig.call("appointments", mode="manual") as call:
        call.listen(0.5)
        call.say(say(BIRTH_DATE))
        call.wait(4)
        assert not call.of(e.Commit)
        call.press("#")
        call.listen()
    assert "name" in call.heard
    with rig.call("appointments") as call:
        call.wait(0.3)
        call.press("09151965")
        call.listen()
    assert call.turns == ["09151965"]


def test_a_long_turn_is_recognised_in_pieces_and_loses_no_words(rig, say):
    parts = (
        "I saw the doctor in the spring about my shoulder and",
        "she told me to come back in the winter if it was no better and",
        "my daughter has been driving me to the swimming pool and",
        "it has helped a little but not enough so",
        "I would like to book an appointment.",
    )
    with rig.call("main") as call:
        cuts, _ = answer(call, say(" [0.6] ".join(parts), pace=0.85))
    assert not any(cuts)
    (turn,) = call.turns
    assert [turn.count(word) for word in ("shoulder", "winter", "swimming", "enough", "appointment")] == [
        1
    ] * 5
