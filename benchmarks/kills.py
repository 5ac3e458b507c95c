"""Kills or freezes a process during a spoken booking, and measures what the caller and staff are left with.

python -m benchmarks.kills [TIMES [PROCESS...]]
"""

import os
import random
import shutil
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread, Timer
from typing import NamedTuple

from appliance.lab.caller import Caller
from appliance.lab.clips import spoken
from appliance.lab.experiment import caller_voice
from appliance.lab.running import running
from appliance.lab.signalling import options, parse, respond
from appliance.records.database import open_database
from appliance.site.settings import DEMO_SITE, load_settings
from appliance.turns.policy import FINAL_YES
from benchmarks.processes import child

REQUEST = "Maria Garcia, born September fifteenth, nineteen sixty five."
ENDING, WHEN = "0142", "1"  # keyed: the phone's last digits, and the soonest opening
FLOW = """
steps:
  - {ask: birth_date, say: "Who?"}
  - {ask: name, say: "Name?"}
  - {ask: phone_ending, say: "Phone?"}
  - {tool: verify_identity, outcomes: {no_match: over, out_of_tries: over}}
  - {ask: department, say: "Where?", keys: {1: dermatology}}
  - {ask: when, say: "When?"}
  - {tool: find_openings, outcomes: {others: pick, none: over}}
  - {ask: slot, name: pick, say: "Which?"}
  - confirm: ["{patient}, {slot.day}, {slot.time}.", "Yes?"]
  - {tool: book, outcomes: {taken: over}}
  - {end: call, say: It is booked.}
  - {end: call, name: over, say: Sorry.}
"""


class Trial(NamedTuple):
    dead_air: float  # the longest stretch in which neither side was heard
    back_after: float  # for media, until it was registered again
    ending: str


class FakeRegistrar(Thread):
    """Accepts every REGISTER, and notes when."""

    def __init__(self):
        super().__init__(daemon=True)
        self.socket, self.times = socket.socket(type=socket.SOCK_DGRAM), []
        self.socket.bind(("127.0.0.1", 0))
        self.start()

    def run(self):
        while True:
            packet, sender = self.socket.recvfrom(65535)
            first, message = parse(packet) if packet.strip() else ([""], None)
            if first[0] == "REGISTER":
                self.times += [time.time()] * (message["Expires"] != "0")
                extra = {"Contact": message["Contact"], "Expires": message["Expires"]}
                self.socket.sendto(respond(message, "200 OK", extra), sender)


def write_site(folder):
    site = shutil.copytree(DEMO_SITE, folder / "site", ignore=shutil.ignore_patterns("*.py", "__pycache__"))
    (site / "flows/quick.yaml").write_text(FLOW)
    profile = (site / "site.yaml").read_text()
    (site / "site.yaml").write_text(profile.replace("numbers:\n", "numbers:\n  quick: quick\n", 1))


def longest_silence(caller, keyed):
    sounds, reached, longest = (
        sorted([*caller.observer.sounds, *caller.phrases, *keyed]),
        caller.answered,
        0.0,
    )
    for start, end in [*sounds, (caller.now, caller.now)]:
        reached, longest = max(reached, end), max(longest, start - reached)
    return longest


def trial(appliance, registrar, request, process, rng):
    """Half of the strikes fall within 40 ms of the write, and the rest anywhere in the call."""
    pid, struck, keyed = child(appliance, process), [], []
    how = rng.choice([signal.SIGKILL, signal.SIGSTOP]) if process in ("core", "inference") else signal.SIGKILL

    def strike():
        if not struck:
            struck.append(time.time())
            os.kill(pid, how)

    at_the_write = rng.random() < 0.5
    with Caller(appliance.address, "quick") as caller:
        if not at_the_write:
            Timer(rng.uniform(0.2, 12), strike).start()
        for turn in (request, ENDING, "1", WHEN, "1", "1", None):
            # The pause is longer than any within a reply. An apology is heard out, to its transfer.
            if not caller.listen(0.45, 12) or caller.dialog.transferred_to or turn is None:
                break
            if turn is request:
                caller.say(request)
                continue
            began = caller.now
            if at_the_write and len(keyed) == 4:
                Timer(FINAL_YES + rng.uniform(-0.01, 0.07), strike).start()
            caller.press(turn)
            keyed.append((began, caller.now))
        strike()
        dead_air = longest_silence(caller, keyed)
    with suppress(StopIteration, OSError):
        while child(appliance, process) == pid:
            time.sleep(0.05)
    while options(appliance.address, 1) != 200:
        time.sleep(0.1)
    appliance.wait_until_ready()
    while process == "media" and registrar.times[-1] < struck[0]:
        time.sleep(0.1)
    back = next(at for at in registrar.times if at > struck[0]) if process == "media" else float("nan")
    return Trial(dead_air, back - struck[0], settle(appliance))


def settle(appliance):
    with closing(open_database(appliance.settings)) as database:
        for _ in range(200):
            if not database.execute("SELECT 1 FROM writes WHERE outcome IS NULL OR awaited").fetchone():
                break
            time.sleep(0.05)
        write = database.execute("SELECT outcome, told, task FROM writes").fetchone()
        (booked,) = database.execute("SELECT count(*) FROM appointments WHERE patient = 'DEMO-1'").fetchone()
        for table in ("writes", "tasks", "identity_checks", "appointments WHERE patient = 'DEMO-1'"):
            database.execute(f"DELETE FROM {table}")
    if not write:
        return "LOST" if booked else "before the yes"
    if booked != (write["outcome"] == "booked") or not (write["told"] or write["task"]):
        return "LOST"
    return "booked, and told" if write["told"] == "booked" else f"{write['outcome']}, and staff told"


def run(settings, request, process, times):
    registrar, rng = FakeRegistrar(), random.Random(process)
    port = registrar.socket.getsockname()[1]
    toml = f'site = "site"\n[pbx]\nhost = "127.0.0.1"\nport = {port}\nextension = "7000"\npassword = "none"'
    with TemporaryDirectory() as folder:
        write_site(Path(folder))
        with running(Path(folder), settings, toml) as appliance:
            return [trial(appliance, registrar, request, process, rng) for _ in range(times)]


if __name__ == "__main__":
    times = int(sys.argv[1]) if sys.argv[1:] else 20
    processes, settings = sys.argv[2:] or ("core", "inference", "media", "admin"), load_settings()
    request = spoken(caller_voice(settings), REQUEST)
    with ThreadPoolExecutor(len(processes)) as pool:
        results = pool.map(lambda process: run(settings, request, process, times), processes)
        for process, trials in zip(processes, results, strict=True):
            endings = [each.ending for each in trials]
            worst = (
                f"registered again within {max(each.back_after for each in trials):.1f} s"
                if process == "media"
                else f"at most {max(each.dead_air for each in trials):.1f} s of dead air"
            )
            print(f"{process}: {worst};", ", ".join(f"{endings.count(x)} {x}" for x in sorted(set(endings))))
