"""What a caller hears while a tool runs, checked in their audio. Only the scheduler's slowness is fake."""

import asyncio

import numpy as np
import pytest

from appliance import events as e
from appliance.lab.clips import recorded
from appliance.lab.trials import write_lab_site
from appliance.records.tasks import open_tasks
from appliance.site.settings import load_settings
from appliance.site.tuning import Tuning
from appliance.tools.systems import Systems
from models.audio import Audio, from_pcm
from tests.calls.rig import Rig
from tests.dialogue.phone import edit

pytestmark = pytest.mark.slow

# They start from a caller who has given their details, so that each test is short.
KNOWN = ("I'd like to see a dermatologist", "September 15 1965", "Maria Garcia", "0142")
CHOSEN = (*KNOWN, "Thursday morning", "the first one")
TOOLS = """
find_openings: {toolCallSound: elevator_2, timeout: 12}
verify_identity: {tool_call_sound: typing}
book: {tool_call_sound: elevator_3, while_running: One moment while I book that., timeout: 6}
"""


class FakeSlowSystems(Systems):
    """The embedded scheduler, with a delay before each answer."""

    def scheduler(self, site):
        real, systems = super().scheduler(site), self
        self.delay, self.searches = 0.0, []

        class Slow:
            appointments = real.appointments

            async def patients(self, *claim):
                await asyncio.sleep(systems.delay)
                return await real.patients(*claim)

            async def free_slots(self, entry, start, end):
                systems.searches.append(f"{start:%a}")
                await asyncio.sleep(systems.delay)
                async for slot in real.free_slots(entry, start, end):
                    yield slot

            async def apply(self, *arguments):
                outcome = await real.apply(*arguments)
                await asyncio.sleep(systems.delay)
                return outcome

        return Slow()


@pytest.fixture(scope="module")
def slow_rig(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("waiting")
    write_lab_site(site := folder / "site")
    (site / "tools.yaml").write_text(TOOLS)
    edit(site / "flows/book.yaml", "- Shall I book it?", "- Shall I book it?\n    turn: {preset: quick}")
    settings = load_settings(state_dir=folder / "state", demo=True, key_file=folder / "key", site=site)
    return Rig(settings, FakeSlowSystems)


@pytest.fixture
def rig(slow_rig):
    for table in ("appointments", "tasks", "writes", "identity_checks"):
        slow_rig.database.execute(f"DELETE FROM {table}")
    return slow_rig


def asked(rig, typed, delay, **options):
    """A call that has just heard the question which follows the typed turns."""
    systems = rig.reception.systems
    systems.delay = 0
    call = rig.call("main", typed=typed, **options)
    assert call.wait_until(lambda: call.of(e.ReplyFinished), 20)
    systems.delay, systems.searches = delay, []
    return call


def music(call, name):
    """The times of the packets that are the sound at full level, and nothing else."""
    loop = call.rig.reception.sounds.pcm(name)
    frames = ((at, (samples * 32768).astype(np.int16).tobytes()) for at, samples in call.observer.packets)
    looped = loop + loop[:320]
    return [at for at, frame in frames if from_pcm(frame).std() > 0.001 and frame in looped]


def outcomes(call):
    return [ended.outcome for ended in call.of(e.ToolEnded)]


def booked(rig):
    return rig.database.execute("SELECT count(*) FROM appointments WHERE patient = 'DEMO-1'").fetchone()[0]


def test_the_hold_line_plays_its_sound_without_a_word_and_then_speaks(rig):
    with rig.call("hold") as call:
        call.wait(9)
    heard = music(call, "elevator_1")
    assert 0.5 <= call.observer.sounds[0][0] < 0.75
    assert heard[0] < 0.9
    assert 5.9 < heard[-1] < 6.3
    assert np.diff(heard).max() < 0.03
    assert call.heard.startswith("Thank you for holding.")
    assert call.observer.audible_seconds(heard[-1] + 0.05, heard[-1] + 1) > 0.5


@pytest.mark.parametrize(("delay", "sounds"), [(0.45, False), (1.5, True)])
def test_a_tool_done_within_half_a_second_has_no_sound(rig, say, delay, sounds):
    with asked(rig, KNOWN, delay) as call:
        ((_, end),) = call.say(say("Thursday morning."))
        call.wait(5)
    assert bool(music(call, "elevator_2")) == bool(call.of(e.SoundStarted)) == sounds
    assert call.observer.audible_seconds(end, call.of(e.ToolStarted)[-1].at + 0.45) == 0
    assert "I have these openings" in call.heard


def test_by_default_there_is_no_sound_and_the_panels_choice_wins(rig, say):
    def sounds(tuning):
        with asked(rig, KNOWN, 2, tuning=Tuning.model_validate(tuning)) as call:
            ((_, end),) = call.say(say("Thursday morning."))
            call.wait(2)
        return [started.sound for started in call.of(e.SoundStarted)], call.observer.last_sound > end

    for_tool = {"tools": {"find_openings": {"tool_call_sound": "none"}}}
    assert sounds(for_tool) == ([], False)
    for_step = {"steps": {"choose_time.find_openings": {"tool_call_sound": "typing"}}}
    assert sounds(for_tool | for_step) == (["typing"], True)
    assert Tuning().sound("any.step", None, "cancel", None) == "none"


def test_the_line_comes_first_and_the_sound_fills_the_rest(rig, say):
    with asked(rig, CHOSEN, 5) as call:
        ((_, end),) = call.say(say("Yes, please."))
        call.wait(10)
    heard = music(call, "elevator_3")
    assert call.observer.audible_seconds(end, heard[0] - 0.4) > 1
    assert np.diff(heard).max() < 0.03
    assert "One moment while I book that. Your appointment is booked." in call.heard
    assert call.observer.audible_seconds(heard[-1] + 0.05, heard[-1] + 1) > 0.5
    assert open_tasks(rig.database) == []


def test_a_long_wait_is_reassured_over_no_sound_and_ends_with_staff(rig, say):
    with asked(rig, KNOWN, 60) as call:
        call.say(say("Thursday morning."))
        assert call.wait_until(lambda: call.signals, 25)
    heard = np.array(music(call, "elevator_2"))
    (gap,) = np.flatnonzero(np.diff(heard) > 0.03)
    assert call.observer.audible_seconds(heard[gap] + 0.05, heard[gap + 1] - 0.4) > 0.7
    assert "I'm still working on it. Sorry, our system isn't answering." in call.heard
    assert call.signals[0].number == "7100"


def test_speech_stops_the_sound_by_reflex_and_hello_cancels_nothing(rig, say):
    with asked(rig, KNOWN, 9) as call:
        call.say(say("Thursday morning."))
        call.wait(2)
        (hello,) = call.say(say("Hello? Are you there?"))
        call.wait(9)
    assert call.observer.stop_time(hello) < 0.1
    assert not call.observer.audible_seconds(hello[0] + 0.1, hello[1])
    assert music(call, "elevator_2")[-1] > hello[1] + 2
    assert "I'm still working on it. I have these openings" in call.heard
    assert rig.reception.systems.searches == ["Thu"]


def test_the_sound_comes_back_after_a_noise(rig):
    burst = np.random.default_rng(1).normal(0, 0.2, 2400).astype(np.float32)
    with rig.call("hold") as call:
        call.wait(2)
        ((_, end),) = call.say(recorded(Audio(burst, 8000), [(0, 0.3)]))
        call.wait(3)
    assert any(end < at < end + 1.2 for at in music(call, "elevator_1"))
    assert call.of(e.Commit) == []


def test_a_read_is_dropped_and_run_again_when_its_input_changes(rig, say):
    with asked(rig, KNOWN, 6) as call:
        call.say(say("Thursday morning."))
        call.wait(1.5)
        call.say(say("Actually, Friday is better."))
        call.wait(11)
    assert rig.reception.systems.searches == ["Thu", "Fri"]
    assert outcomes(call) == ["dropped", "found"]
    assert "Friday" in call.heard
    assert "Thursday" not in call.heard


def test_speaking_just_into_a_lookup_never_reads_as_not_found(rig, say):
    with asked(rig, KNOWN[:3], 1.5) as call:
        call.say(say("Zero one four two."))
        assert call.wait_until(lambda: call.of(e.ToolStarted), 3)
        call.say(say("That's my cell phone."))
        call.wait(6)
    assert "couldn't verify" not in call.heard
    assert call.heard.endswith("What day and time would suit you?")


def test_a_yes_counts_only_after_its_silence_however_quick_the_step_is(rig, say):
    with asked(rig, CHOSEN, 0) as call:
        call.say(say("Yes. [0.65] No, wait."))
        call.wait(4)
    assert (booked(rig), call.of(e.ToolStarted)) == (0, [])
    with asked(rig, CHOSEN, 0) as call:
        ((_, end),) = call.say(say("Yes."))
        call.wait(3)
    assert booked(rig) == 1
    assert 0.78 <= call.of(e.ToolStarted)[0].at - end < 1


def test_a_keyed_yes_can_be_taken_back_too(rig, say):
    with asked(rig, CHOSEN, 0) as call:
        call.press("1")
        call.say(say("No, wait."))
        call.wait(4)
    assert booked(rig) == 0


def test_an_emergency_does_not_wait_for_a_write_and_staff_hear_of_the_booking(rig, say):
    with asked(rig, CHOSEN, 5.5) as call:
        call.say(say("Yes, please."))
        assert call.wait_until(lambda: call.of(e.ToolStarted), 3)
        call.say(say("I can't breathe."))
        call.wait(3)
        assert outcomes(call) == []
    assert "This may be an emergency." in call.heard
    (task,) = open_tasks(rig.database)
    assert (task.kind, task.details["result"], booked(rig)) == ("untold_write", "booked", 1)


def test_what_is_said_during_a_write_is_answered_after_its_result(rig, say):
    with asked(rig, CHOSEN, 5) as call:
        call.say(say("Yes, please."))
        assert call.wait_until(lambda: call.of(e.ToolStarted), 3)
        call.say(say("Where can I park?"))
        call.wait(14)
    assert call.heard.count("Your appointment is booked.") == 1
    assert "garage" in call.heard.partition("is booked.")[2]
    assert (booked(rig), open_tasks(rig.database)) == (1, [])


def test_a_lost_reply_is_called_unknown_and_staff_get_the_truth(rig, say):
    with asked(rig, CHOSEN, 9) as call:
        call.say(say("Yes, please."))
        call.wait(16)
    assert "I can't tell whether that went through. Please don't try it again." in call.heard
    (task,) = open_tasks(rig.database)
    assert (task.details["result"], task.details["caller_was_told"]) == ("booked", "unknown")
