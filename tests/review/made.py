"""Real calls, made once on the rig, each with one thing wrong or with nothing."""

import tempfile
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path

import numpy as np

from appliance import events as e
from appliance.inference.jobs import Transcribe
from appliance.lab.clips import Clip, spoken
from appliance.lab.experiment import caller_voice
from appliance.lab.scenarios import SLOW_PACE
from appliance.lab.trials import write_lab_site
from appliance.records.calls import FinishedCall
from appliance.site.settings import load_settings
from tests.calls.rig import Rig

FLOWS = {
    "checking": """
steps:
  - say: Thank you.
  - ask: answer
    expect: yes_no
    say: Would you like me to tell you about the visiting hours on the wards and where to park the car?
  - {end: call, say: Goodbye.}
""",
    "notice": """
steps:
  - say: This call may be monitored for training, and what you say is kept for thirty days.
    notice: true
  - {ask: request, say: "How can I help?"}
""",
}
SLOW_TURNS = (
    "I need to cancel my appointment. [1.8] It is the one on Tuesday.",
    "I need to make an appointment. [2.0] It is for my skin.",
)
STARTED = datetime.now(UTC) - timedelta(hours=1)


@cache
def rig():
    rig.folder = tempfile.TemporaryDirectory()
    folder = Path(rig.folder.name)
    site = folder / "site"
    write_lab_site(site)
    for name, flow in FLOWS.items():
        (site / f"flows/{name}.yaml").write_text(flow)
    numbers = "numbers:\n" + "".join(f"  {name}: {name}\n" for name in FLOWS)
    (site / "site.yaml").write_text((site / "site.yaml").read_text().replace("numbers:\n", numbers))
    return Rig(load_settings(state_dir=folder / "state", demo=True, key_file=folder / "key", site=site))


@cache
def _voice():
    return cache(partial(spoken, caller_voice(rig().settings)))


def say(script, pace=1.0):
    return _voice()(script, pace)


def answer(call, script, pace=1.0):
    call.listen(0.5)
    call.say(say(script, pace))
    call.wait_for_reply()


def slow_speaker(call, turn=SLOW_TURNS[0]):
    answer(call, turn, SLOW_PACE)
    call.listen(0.5)


def plain(call):
    answer(call, "I need to cancel my appointment.")
    answer(call, "September fifteenth, [1.5] nineteen sixty five.")
    call.listen(0.5)


def keyed(call):
    call.wait(1.5)
    call.press("09151965")
    call.listen(0.5)


def barge_in(call):
    call.wait(4)
    call.say(say("Where can I park?"))
    call.wait_for_reply()
    call.wait(1)


def over_notice(call):
    call.wait(1)
    call.say(say("Where can I park?"))
    call.listen(0.5)


def too_quiet(call):
    call.listen(0.5)
    clip = say("Where can I park?")
    call.say(Clip(clip.samples * np.float32(0.004), clip.phrases))
    call.listen(0.5)


def early_yes(call):
    call.wait(1.8)
    call.say(say("Yes."))
    answer(call, "Yes.")
    call.wait(3)


def backchannels(call, count, between):
    call.wait(1.5)
    for resumes in range(1, count + 1):
        call.say(say("Okay."))
        call.wait_until(lambda resumes=resumes: len(call.of(e.Resume)) >= resumes, 5)
        call.wait(between)
    call.wait(1)


def over_tool(call):
    call.wait(2)
    call.say(say("Where can I park?"))
    call.wait_for_reply()
    call.wait(1)


def one_answer(call):
    answer(call, "Where can I park?")
    call.wait(1)


# By name: the number, what the caller does, and the call's options.
CALLS = {
    "plain": ("main", plain, {"record": True}),
    "keyed": ("appointments", keyed, {}),
    "barge_in": ("visiting", barge_in, {}),
    "cut_off": ("main", slow_speaker, {}),
    "cut_off_again": ("main", partial(slow_speaker, turn=SLOW_TURNS[1]), {}),
    "taken_back": ("main", partial(slow_speaker, turn=SLOW_TURNS[0].replace("1.8", "0.55")), {}),
    "over_notice": ("notice", over_notice, {}),
    "too_quiet": ("main", too_quiet, {"silence_timeout": 3}),
    "yes_ignored": ("checking", early_yes, {}),
    "false_stops": ("visiting", partial(backchannels, count=3, between=2.5), {}),
    "stutter": ("visiting", partial(backchannels, count=3, between=0.4), {}),
    "no_resume": ("visiting", partial(backchannels, count=1, between=0), {"resume": False}),
    "tool_interrupted": ("hold", over_tool, {}),
    "slow_reply": ("main", one_answer, {"delays": {Transcribe: 2.6}}),
}


def finished(name, dialled, call):
    place = list(CALLS).index(name) if name in CALLS else len(CALLS)
    started, trace = STARTED + timedelta(minutes=place), call.call.trace
    number = f"20255501{place:02}"
    return FinishedCall(name, started, dialled, number, call.call.events, trace.frames, trace.audio)


@cache
def made(name, **changes):
    dialled, act, options = CALLS[name]
    with rig().call(dialled, **options | changes) as call:
        act(call)
    return finished(name, dialled, call)
