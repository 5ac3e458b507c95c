"""The panel with 100,000 stored calls: its pages, a what-if, and what they do to a live call.

python -m benchmarks.panel FOLDER

It fills FOLDER with about 700 MB the first time, and uses it again after that.
"""

import random
import secrets
import string
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path
from statistics import median

import httpx
import typer

from appliance.lab.experiment import all_scenarios
from appliance.lab.figures import percentile
from appliance.lab.running import Appliance, running
from appliance.lab.scenarios import choose, scripts
from appliance.lab.speaker import Channel
from appliance.lab.trials import System, run_trial, write_lab_site
from appliance.records import sessions, users
from appliance.records.calls import moment_of, save_call
from appliance.records.database import Database, open_database, transaction
from appliance.site.settings import load_settings
from tests.review.made import CALLS, finished, made, rig, say

STORED, DAYS, BATCH = 100_000, 29, 2000
RARE = "stutter"  # only the oldest call has it, so its filter reads everything
WHAT_IF = "/tuning?version=0&preset=patient&on=found&outcome=booked"
PAGES = (
    *("/", "/?days=7", "/?days=30", "/live", "/metrics", "/tasks", "/diary", "/tuning", "/sounds", "/chat"),
    *("/site/directory", "/site/answers", "/site/hours", "/site/import", "/users", "/privacy", "/audit"),
    *(
        "/calls",
        "/calls?flag=cut_off",
        f"/calls?flag={RARE}",
        "/calls?outcome=fault",
        "/calls?before=copy-60",
    ),
    *("/calls/booking", "/api/calls", "/api/calls/booking", "/api/settings"),
)
SEARCHES = (
    {"number": "2025550110"},
    {"words": "Thursday morning"},
    {"words": "a"},
    {"words": "what is your date of birth and your full name", "flag": RARE},
    {"words": "zebra"},
    {"words": "the", "flag": RARE},
    {"words": "is your", "number": "00000000"},
)


def fill(database: Database) -> None:
    """Real calls are saved, and then copied, each with its own time, number and surname."""
    with rig().call("main") as call:
        for line in scripts("en")["booking"]:
            call.listen(0.9)
            call.say(say(line))
            call.wait_for_reply()
        call.listen(1)
    first = datetime.now(UTC) - timedelta(days=DAYS)
    for original in (finished("booking", "main", call), *map(made, CALLS)):
        save_call(database, replace(original, started=first, audio=b""))
    chance, originals = random.Random(0), dict(map(tuple, database.execute("SELECT id, moment FROM calls")))
    others = [name for name in CALLS if name != RARE]
    for start in range(len(originals), STORED, BATCH):
        with transaction(database):
            for number in range(start, min(start + BATCH, STORED)):
                started = first + timedelta(days=DAYS) * number / STORED
                copy = {
                    "of": originals["booking" if number % 2 else chance.choice(others)],
                    "moment": moment_of(started),
                    "id": f"copy-{number}",
                    "started": started.isoformat(),
                    "caller": f"301{chance.randrange(10**7):07}",
                    "name": " " + "".join(chance.choices(string.ascii_lowercase, k=7)),
                }
                for statement in (
                    "INSERT INTO calls SELECT :moment, :id, :started, dialled, :caller, seconds, outcome, "
                    "flags, gaps, stops FROM calls WHERE moment = :of",
                    "INSERT INTO call_details "
                    "SELECT :moment, events, frames FROM call_details WHERE moment = :of",
                    "INSERT INTO call_words (rowid, caller, agent) "
                    "SELECT :moment, caller || :name, agent FROM call_words WHERE rowid = :of",
                ):
                    database.execute(statement, copy)


def seconds_for(client: httpx.Client, asked: str | dict[str, str]) -> float:
    began = time.perf_counter()
    (client.get(asked) if isinstance(asked, str) else client.post("/calls", data=asked)).raise_for_status()
    return time.perf_counter() - began


@contextmanager
def busy(client: httpx.Client, asked: tuple[str | dict[str, str], ...]) -> Iterator[None]:
    """An admin who never rests."""
    done = threading.Event()

    def browse() -> None:
        for each in cycle(asked):
            if done.is_set():
                return
            seconds_for(client, each)

    thread = threading.Thread(target=browse)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def live_calls(appliance: Appliance, client: httpx.Client, rounds: int) -> None:
    """The conditions take turns, so that a slow minute falls on each alike."""
    scenarios, system = all_scenarios(appliance.settings, None), System("wardphone", appliance.address)
    loads = {"an idle panel": (), "pages": (*SEARCHES, *PAGES), "what-ifs": (WHAT_IF,)}
    trials = {name: [] for name in loads}
    for seed in range(rounds):
        chosen = choose(scenarios, ["words", "request"], 1, seed)
        for name, asked in loads.items():
            with busy(client, asked):
                trials[name] += [run_trial(system, scenario, Channel(seed=seed)) for scenario in chosen]
    for name, own in trials.items():
        for measure in ("stop", "gap"):
            p50, p90 = (percentile((getattr(trial, measure) for trial in own), rank) for rank in (50, 90))
            print(f"{measure} with {name}: p50 {p50}, p90 {p90}")


def main(folder: Path, repeats: int = 5, rounds: int = 20) -> None:
    """Each page is fetched `repeats` times. A round is six live calls, and takes about 30 s."""
    folder = folder.resolve()
    settings = load_settings(state_dir=folder / "state", demo=True, key_file=folder / "database.key")
    with closing(open_database(settings)) as database:
        if not (folder / "site").exists():
            fill(database)
            users.add_user(database, "bench", "admin", users.hash_password("bench", secrets.token_hex()))
            write_lab_site(folder / "site")
        cookie = sessions.start_session(database, "bench")
        csrf = sessions.find_session(database, cookie, 60, False).csrf
    if not (repeats or rounds):
        return
    with (
        running(folder, settings, 'site = "site"') as appliance,
        httpx.Client(
            base_url=f"http://127.0.0.1:{appliance.settings.admin.port}",
            cookies={"wardphone": cookie},
            headers={"X-CSRF-Token": csrf},
            follow_redirects=True,
            trust_env=False,
            timeout=120,
        ) as client,
    ):
        assert "in 100 calls" in client.get(WHAT_IF).text
        for asked in (
            (*PAGES, *SEARCHES, WHAT_IF, "/tuning?version=0&preset=patient&on=lab") if repeats else ()
        ):
            times = [1000 * seconds_for(client, asked) for _ in range(repeats)]
            print(f"{median(times):6.0f} ms median {max(times):6.0f} ms slowest  {asked}")
        if rounds:
            live_calls(appliance, client, rounds)


if __name__ == "__main__":
    typer.run(main)
