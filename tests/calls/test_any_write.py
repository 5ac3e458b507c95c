"""Whatever strikes a write, and whenever: no duplicate, no lost booking, no false statement."""

import asyncio
import random
from collections import Counter

import pytest

from appliance import events as e
from appliance.calls.conversation import Reception
from appliance.records.database import DatabaseError, open_database
from appliance.records.tasks import open_tasks
from appliance.site.settings import load_settings
from appliance.tools.ledger import LOOK_FOR, Ledger
from appliance.tools.systems import Systems
from appliance.turns.policy import FINAL_YES
from tests.calls.simulation import SimulatedCall, SkippingLoop
from tests.dialogue.phone import JAMES, MONDAY, copy_demo
from tests.fhir.clinic import demo_resources, fhir_site
from tests.fhir.fake_server import FAULTS, FakeFhirServer

pytestmark = pytest.mark.slow

RUNS = {"embedded": 300, "fhir": 350, "fhir that drops repeats": 350}
TIMEOUT = 2
OLD, NEW = "2027-01-13", "2027-01-07"
# What is typed to reach the read-back, the words that claim success, and the days booked after it.
TASKS = {
    "book": (("book a dermatologist on Thursday at 9 am", *JAMES), "is booked", [NEW, OLD]),
    "reschedule": (("move my appointment", *JAMES, "Thursday at 2 pm"), "has been moved", [NEW]),
    "cancel": (("cancel my appointment", *JAMES), "is cancelled", []),
}
DENIALS = ("didn't go through", "Nothing has been changed", "just been taken", "just been changed")
REMARKS = ("hello", "no, wait", "yes", "okay", "Friday instead", "operator", "I can't breathe", "thank you")


class FakeStore:
    """The real database, behind a queue that is slow, may stall or be full, and can die with its process."""

    def __init__(self, database):
        self.database, self.dead = database, False
        self.trouble = lambda: None
        self.on_job = lambda: None
        self._in_order = asyncio.Lock()

    async def run(self, job, *arguments):
        return await asyncio.shield(self._run(job, arguments))

    async def _run(self, job, arguments):
        async with self._in_order:
            trouble = self.trouble()
            await asyncio.sleep(TIMEOUT + 1 if trouble == "stall" else 0.01)
            if self.dead:
                raise asyncio.CancelledError
            if trouble == "full":
                raise DatabaseError("the disk is full")
            result = job(self.database, *arguments)
            self.on_job()
            await asyncio.sleep(TIMEOUT + 1 if trouble == "late" else 0.01)
            return result


class World:
    def __init__(self, folder, kind):
        self.server = None if kind == "embedded" else FakeFhirServer(demo_resources(), "repeats" in kind)
        site = fhir_site(folder) if self.server else copy_demo(folder)
        (site / "tools.yaml").write_text("".join(f"{tool}: {{timeout: {TIMEOUT}}}\n" for tool in TASKS))
        options = self.server.settings(timeout_seconds=1) if self.server else {}
        settings = load_settings(state_dir=folder, demo=True, key_file=folder / "key", site=site, **options)
        self.database = open_database(settings)
        self.database.execute("PRAGMA synchronous = OFF")
        self.store = FakeStore(self.database)
        self.systems = Systems(settings, self.store)
        if self.server:
            self.server.attach(self.systems)
        self.reception = Reception(self.systems, None, clock=lambda: MONDAY)

    async def read_back(self, typed):
        move = await self.reception.start("main", "")
        for turn in typed:
            move = await self.reception.settle("", await self.reception.read(move, turn))
        assert move.step.endswith(".confirm")
        return move

    def boot(self):
        self.store.dead = False
        self.systems.ledger = Ledger(self.store, "serve", asyncio.get_running_loop().time)

    def reset(self):
        for table in ("appointments", "tasks", "writes"):
            self.database.execute(f"DELETE FROM {table}")
        self.database.execute("INSERT INTO appointments SELECT * FROM seeded")
        if self.server:
            self.server.__init__(demo_resources(), self.server.conditional_create)
            self.server.latency, self.server.commit_delay = 0.02, TIMEOUT + 2
        self.boot()

    async def kill(self):
        self.store.dead = True
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in others:
                task.cancel()
            await asyncio.wait(others)

    def days_booked(self):
        if self.server:
            return sorted(each["start"][:10] for each in self.server.all("Appointment", "booked"))
        query = "SELECT date(start) FROM appointments WHERE status = 'booked' ORDER BY 1"
        return [day for (day,) in self.database.execute(query)]


async def play(world, move, rng):
    """The caller says yes, and one or two things go wrong. Returns the call, and how it ended."""
    world.reset()
    call, loop = SimulatedCall(world.reception, move), asyncio.get_running_loop()
    while not call.of(e.ReplyFinished):
        await call.step()
    call.say("yes please")

    # A strike comes a moment after the write is chosen, or after one of its jobs or requests.
    point, moment, reached, due = rng.randrange(12), rng.choice([0, 0.02, 0.05, rng.uniform(0, 3)]), [0], []

    def pass_point(*_):
        reached[0] += 1
        if reached[0] == point + 1:
            due.append(loop.time() + moment)

    def faults(kinds):
        chosen = {rng.randrange(10): rng.choice(kinds) for _ in range(rng.choice([0, 1, 1, 2, 3]))}
        count = iter(range(10**6))
        return lambda *_: chosen.get(next(count))

    world.store.on_job = pass_point
    if world.server:
        world.server.on_commit, world.server.fault = pass_point, faults((*FAULTS, *FAULTS, 400))
    if not world.server or rng.random() < 0.2:
        world.store.trouble = faults(("stall", "late", "full"))
    strike, chosen = rng.choice(["speech", "speech", "hang-up", "kill", "none"]), False
    if rng.random() < 0.1:  # or within the silence that the yes needs
        due.append(loop.time() + rng.uniform(0.3, 1.2))
    while call.now < 30 and not call.signals and len(call.of(e.ReplyFinished)) < 2:
        await call.step()
        if not chosen and (chosen := bool(call.of(e.ToolStarted))):
            pass_point()
        if due and loop.time() >= due[0]:
            due[0] = float("inf")
            if strike == "speech":
                call.say(rng.choice(REMARKS))
            elif strike != "none":
                break
    else:
        strike = strike if strike == "speech" else "none"

    if strike == "kill":
        await world.kill()
        call.cut_off()
        await asyncio.sleep(rng.choice([1, 1, 300]))
        world.store.trouble = lambda: None
        world.boot()
        await world.systems.ledger.resume(world.reception.toolbox.send, starting=True)
    else:
        await call.call.close()
    for wait in (700, LOOK_FOR):  # core's sweep, and the ledger's last look
        await asyncio.sleep(wait)
        world.store.trouble = lambda: None
        await world.systems.ledger.resume(world.reception.toolbox.send)
    await asyncio.sleep(LOOK_FOR)
    return call, strike


def judge(world, call, task):
    """Reads only what was heard, what the diary holds and what staff were given."""
    _, claim, after = TASKS[task]
    days, heard, tasks = world.days_booked(), call.heard, open_tasks(world.database)
    changed, writes = days != [OLD], [each for each in call.of(e.ToolStarted) if each.kind == "write"]
    results = [each.details["result"] for each in tasks]
    assert not call.of(e.Acted) or call.of(e.Acted)[-1].action != "fault"
    assert len(days) == len(set(days))
    assert len(tasks) <= 1
    assert days in ([OLD], after) or results == ["unknown"]
    if writes:
        assert not any(writes[0].at - FINAL_YES + 0.03 < at < writes[0].at - 0.03 for at in call.spoke)
    else:
        assert not changed
    claimed, denied = claim in heard, any(words in heard for words in DENIALS)
    assert not claimed or days == after
    assert not denied or not changed
    assert claimed or not changed or results
    assert claimed or denied or results or not world.database.execute("SELECT 1 FROM writes").fetchone()
    if results and results != ["unknown"]:
        assert (results[0] in ("booked", "rescheduled", "cancelled")) == changed
    assert "can't tell" not in heard or results
    assert not world.database.execute("SELECT 1 FROM writes WHERE outcome IS NULL OR awaited").fetchone()
    return "claimed" if claimed else "denied" if denied else results[0] if results else "not sent"


@pytest.mark.parametrize("kind", RUNS)
def test_the_caller_or_staff_always_learn_the_truth(tmp_path, kind):
    endings = Counter()

    async def run_all():
        world = World(tmp_path, kind)
        moves = {task: await world.read_back(typed) for task, (typed, *_) in TASKS.items()}
        world.database.execute("CREATE TEMP TABLE seeded AS SELECT * FROM appointments")
        for seed in range(RUNS[kind]):
            rng = random.Random(f"{kind} {seed}")
            task = rng.choice(list(TASKS))
            call, strike = await play(world, moves[task], rng)
            try:
                endings.update([judge(world, call, task), strike])
            except AssertionError as error:
                error.add_note(f"seed {seed}, {task}, {strike}: {call.heard} {open_tasks(world.database)}")
                raise

    with asyncio.Runner(loop_factory=SkippingLoop) as runner:
        runner.run(run_all())
    seen = ("claimed", "denied", "booked", "rescheduled", "cancelled", "speech", "hang-up", "kill")
    assert min(endings[ending] for ending in seen) >= 3, endings
