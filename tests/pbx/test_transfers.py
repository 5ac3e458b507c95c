"""Every outcome of a transfer, with the whole appliance on a real Asterisk. The calls run side by side."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest

from appliance.inference.loading import load_recogniser
from appliance.lab.caller import Caller
from appliance.lab.clips import Clip
from appliance.lab.running import running
from appliance.languages import load_language
from models.audio import Audio
from models.stt import Bias
from tests.dialogue.phone import copy_demo, edit
from tests.pbx.asterisk import ADDRESS, EXTENSION, PASSWORD, asterisk, eventually
from tests.pbx.staff_phone import StaffPhone

pytestmark = pytest.mark.slow
PATIENCE = 90  # seconds; only a failure waits so long
CALLER_HZ, STAFF_HZ = 700, 1300
GREETING, HELLO, YES = "Front desk, this is Sam.", "Hello?", "Yes, put them through."
VOICEMAIL = "Yes, hello. You have reached the front desk. Okay, please leave a message after the tone."
OFFER = "Sorry, I couldn't get through. Would you like someone to call you back?"


def tone(hertz, seconds):
    return (0.2 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * 8000)) / 8000)).astype(np.float32)


def audio(party, start=0, end=np.inf):
    return np.concatenate([np.zeros(1), *(s for at, s in party.observer.packets if start <= at <= end)])


def hears(party, hertz):
    recent = np.concatenate([np.zeros(1600), *(samples for _, samples in party.observer.packets[-10:])])[
        -1600:
    ]
    return np.abs(np.fft.rfft(recent))[hertz // 5] > 80


def likeness(part, whole):
    """The best normalised correlation of the part with any stretch of the whole."""
    size = len(whole) + len(part)
    products = np.fft.irfft(np.fft.rfft(whole, size) * np.fft.rfft(part, size).conj(), size)
    energy = np.concatenate([[0], np.cumsum(whole**2)])
    stretches = energy[len(part) :] - energy[: -len(part)]
    return np.max(products[: len(stretches)] / np.sqrt((stretches + 1e-3) * np.sum(part**2)))


def hears_out(party, seconds):
    """Until the agent has been audible for so long, and has then stopped."""
    since, heard = party.now, party.observer
    party.wait_until(lambda: heard.audible_seconds(since, party.now) > seconds, PATIENCE)
    party.wait_until(lambda: party.now - heard.last_sound > 1.5, PATIENCE)


# What the caller does.


def waits(caller, call):
    """Until staff are heard, and then answers them; or until the agent has told them of a failure."""
    caller.wait_until(lambda: hears(caller, STAFF_HZ) or call.failed.is_set(), PATIENCE)
    if call.failed.is_set():
        hears_out(caller, seconds=2.5)
    else:
        call.caller_heard_staff = caller.now
        caller.background = tone(CALLER_HZ, PATIENCE)
        caller.wait_until(call.finished.is_set, PATIENCE)
        call.channels = call.pbx.ask("core show channels concise")
    call.kept = not caller.over


def says_hello(caller, call):
    """Over the announcement, and again as the phone starts to ring."""
    caller.wait_for_reply(PATIENCE)
    caller.say(call.say(HELLO))
    caller.wait_until(call.rung.is_set, PATIENCE)
    caller.say(call.say(HELLO))
    waits(caller, call)


def asks(words):
    def script(caller, call):
        caller.wait_for_reply(PATIENCE)
        caller.say(call.say(words))
        waits(caller, call)

    return script


def leaves(caller, call):
    caller.wait_until(call.rung.is_set, PATIENCE)


# What staff do.


def talks(phone, call):
    """Sounds a tone until the caller's comes back."""
    phone.background = tone(STAFF_HZ, PATIENCE)
    call.staff_heard_caller = phone.wait_until(lambda: hears(phone, CALLER_HZ), PATIENCE)
    call.finished.set()
    phone.wait(PATIENCE)


def hears_briefing(phone, call):
    phone.picks_up().say(call.say(GREETING))
    call.rung.set()
    hears_out(phone, seconds=8)
    call.briefing = audio(phone)


def accepts(how):
    def script(phone, call):
        hears_briefing(phone, call)
        phone.press(how) if how == "1" else phone.say(call.say(how))
        phone.listen(0.5, PATIENCE)
        talks(phone, call)

    return script


def is_let_go(phone, call):
    phone.wait(PATIENCE)
    call.staff_freed = phone.over
    call.failed.set()


def declines(phone, call):
    hears_briefing(phone, call)
    phone.press("2")
    is_let_go(phone, call)


def refuses(status):
    def script(phone, call):
        phone.rings().dialog.reply(status)
        call.rung.set()
        call.failed.set()

    return script


def never_answers(phone, call):
    phone.rings()
    call.rung.set()
    is_let_go(phone, call)


def voicemail(phone, call):
    phone.picks_up().say(call.say(VOICEMAIL))
    phone.say(Clip(tone(1000, 0.5), ()))
    call.beeped = phone.now
    is_let_go(phone, call)
    call.left = audio(phone, call.beeped + 1)


def is_being_briefed(phone, call):
    phone.picks_up().wait_for_reply(PATIENCE)
    call.rung.set()


def is_left(phone, call):
    is_being_briefed(phone, call)
    is_let_go(phone, call)


def hangs_up(phone, call):
    is_being_briefed(phone, call)
    phone.dialog.hang_up()
    call.failed.set()


def answers_at_once(phone, call):
    talks(phone.picks_up(), call)
    call.briefing = audio(phone)


def busy_once(phone, call):
    phone.rings().dialog.reply("486 Busy Here")
    answers_at_once(phone, call)


@dataclass
class Scene:
    caller: object
    staff: object
    tried: list
    number: str = ""  # the demo's own; without one, the scene gets a directory entry and a flow
    dialled: str = ""
    transfer: str = "warm"
    first: str = ""  # an entry that is rung before it
    endpoint: str = EXTENSION


SCENES = {
    "key": Scene(asks("Can I get my test results?"), accepts("1"), ["joined"], "7200", "7000"),
    "voice": Scene(says_hello, accepts(YES), ["joined"]),
    "bridged": Scene(waits, accepts("1"), ["joined"], endpoint="no_refer"),
    "next_target": Scene(waits, accepts("1"), ["busy", "joined"], first="7555"),
    "emergency": Scene(asks("I have chest pain."), busy_once, ["busy", "busy", "joined"], "7911", "7000"),
    "blind": Scene(waits, answers_at_once, ["joined"], transfer="blind"),
    "declined": Scene(waits, declines, ["declined"]),
    "busy": Scene(says_hello, refuses("486 Busy Here"), ["busy"]),
    "unknown": Scene(says_hello, refuses("404 Not Found"), ["unknown_number"]),
    "no_answer": Scene(says_hello, never_answers, ["no_answer"]),
    "voicemail": Scene(waits, voicemail, ["voicemail"]),
    "staff_hang_up": Scene(waits, hangs_up, ["hung_up"]),
    "gone_while_ringing": Scene(leaves, never_answers, ["cancelled"]),
    "gone_in_briefing": Scene(leaves, is_left, ["cancelled"]),
}
JOINED = [name for name, scene in SCENES.items() if scene.tried[-1] == "joined"]
GONE = [name for name, scene in SCENES.items() if scene.tried == ["cancelled"]]
FAILED = [name for name in SCENES if name not in JOINED + GONE]


def build(folder):
    """Writes the site, and returns Asterisk's share of the set-up."""
    site = copy_demo(folder)
    pjsip = f"[no_refer](phone)\naors={EXTENSION}\nallow_transfer=no\n"
    dialplan = "exten => 7555,1,Busy()\nexten => 7100,1,Busy()\n"
    numbers = rows = ""
    for index, (name, scene) in enumerate(SCENES.items()):
        number = scene.number or f"76{index:02}"
        if not scene.number:
            numbers += f"  {8000 + index}: to_{name}\n"
            entry = f"before_{name}" if scene.first else name
            (site / f"flows/to_{name}.yaml").write_text(
                f"steps:\n  - {{transfer: {entry}, say: I'm putting you through.}}"
            )
            rows += f"{name},Desk {index},{number},,department,,always,,{scene.transfer},\n"
            rows += f"{entry},Busy Desk,{scene.first},,department,,always,,,{name}\n" if scene.first else ""
        pjsip += f"[{name}](phone)\n[desk{index}](phone)\naors=desk{index}\n"
        pjsip += f"[desk{index}]\ntype=aor\ncontact=sip:127.0.0.1:{6000 + index}\n"
        dialplan += f"exten => {number},1,Dial(PJSIP/desk{index})\n same => n,Hangup()\n"
        dialplan += (
            f"exten => {9000 + index},1,Dial(PJSIP/{scene.dialled or 8000 + index}@{scene.endpoint})\n"
        )
        dialplan += " same => n,Hangup()\n"
    edit(
        site / "site.yaml",
        "numbers:\n",
        f"transfers:\n  ring_seconds: 8\n  accept_seconds: 15\nnumbers:\n{numbers}",
    )
    with (site / "directory.csv").open("a") as directory:
        directory.write(rows)
    return site, pjsip, dialplan


@pytest.fixture(scope="module")
def calls(pbx_root, installed, say, tmp_path_factory):
    folder = tmp_path_factory.mktemp("transfers")
    site, pjsip, dialplan = build(folder)
    toml = f'site = "{site}"\n[sip]\nmax_calls = 20\n'
    toml += f'[pbx]\nhost = "127.0.0.1"\nextension = {EXTENSION}\npassword = "{PASSWORD}"\n'
    for words in (GREETING, HELLO, YES, VOICEMAIL, "Can I get my test results?", "I have chest pain."):
        say(words)

    def staff(phone, scene, call):
        with phone:
            scene.staff(phone, call)

    def place(index, name):
        scene = SCENES[name]
        call = SimpleNamespace(say=say, pbx=pbx, rung=Event(), failed=Event(), finished=Event())
        answering = pool.submit(staff, StaffPhone(6000 + index), scene, call)
        with Caller(ADDRESS, str(9000 + index), number=name) as call.caller:
            scene.caller(call.caller, call)
        answering.result()
        call.events = appliance.events(name)
        call.heard = " ".join(event["heard"] for event in call.events if event["event"] == "Said")
        return call

    with (
        asterisk(pbx_root, pjsip, dialplan) as pbx,
        running(folder, installed, toml) as appliance,
        ThreadPoolExecutor(2 * len(SCENES)) as pool,
    ):
        placed = {name: pool.submit(place, index, name) for index, name in enumerate(SCENES)}
        for call in placed.values():
            call.exception()
        assert eventually(lambda: "\n0 active channels" in pbx.ask("core show channels"))
    assert "Traceback" not in appliance.log.read_text()
    return lambda name: placed[name].result()


@pytest.mark.parametrize("name", SCENES)
def test_each_try_is_recorded_with_its_outcome(calls, name):
    tried = [event["outcome"] for event in calls(name).events if event["event"] == "TargetTried"]
    assert tried == SCENES[name].tried


@pytest.mark.parametrize("name", JOINED)
def test_after_the_join_each_hears_the_other(calls, name):
    call = calls(name)
    assert (bool(call.caller_heard_staff), call.staff_heard_caller, call.kept) == (True, True, True)


def test_we_stay_in_the_call_only_where_refer_is_refused(calls):
    def partner(name):
        channels = [line.split("!") for line in calls(name).channels.splitlines() if "!" in line]
        (own,) = [channel for channel in channels if channel[0].startswith(f"PJSIP/{name}-")]
        return " ".join(other[0] for other in channels if other[-2] == own[-2] and other is not own)

    assert partner("voice").startswith("PJSIP/desk")
    assert partner("bridged").startswith("PJSIP/no_refer")


@pytest.mark.parametrize("name", ["key", "voice", "bridged", "next_target", "declined"])
def test_the_caller_hears_music_and_none_of_the_briefing(calls, name):
    call = calls(name)
    heard, seconds = audio(call.caller), call.briefing[: len(call.briefing) // 8000 * 8000].reshape(-1, 8000)
    spoken = [second for second in seconds if np.std(second) > 0.02]
    assert len(spoken) >= 6
    assert likeness(spoken[0], np.concatenate([heard, 0.5 * spoken[0]])) > 0.95, "the measure would find it"
    assert max(likeness(second, heard) for second in spoken) < 0.6
    assert any(event["event"] == "SoundStarted" for event in call.events)


def test_staff_hear_why_the_caller_rang(calls, installed):
    whisper = load_recogniser(installed, load_language("en"))
    words = whisper.transcribe(Audio(calls("key").briefing.astype(np.float32), 8000), Bias()).lower()
    assert "medical question" in words
    assert "test result" in words


@pytest.mark.parametrize("name", FAILED)
def test_after_a_failure_the_caller_is_kept_and_offered_a_callback(calls, name):
    assert calls(name).kept
    assert OFFER in calls(name).heard


@pytest.mark.parametrize("name", ["declined", "no_answer", "voicemail", *GONE])
def test_the_staff_line_is_freed(calls, name):
    assert calls(name).staff_freed


def test_voicemail_is_left_no_message(calls):
    assert np.abs(calls("voicemail").left).max() < 0.01


def test_an_emergency_is_tried_again_with_the_number_and_no_briefing(calls):
    call = calls("emergency")
    assert call.heard.count("911") >= 2
    assert "call you back" not in call.heard
    sounds = call.briefing[np.abs(call.briefing) > 0.01]
    assert (
        np.abs(np.fft.rfftfreq(len(sounds), 1 / 8000)[np.abs(np.fft.rfft(sounds)).argmax()] - CALLER_HZ) < 60
    )
