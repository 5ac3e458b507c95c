"""Drives the real dialogue, rules and database a turn at a time."""

import asyncio
import shutil
from datetime import datetime

from appliance.calls.conversation import Reception
from appliance.dialogue.meaning import Meaning
from appliance.dialogue.moves import Heard
from appliance.records.database import open_database
from appliance.site.settings import DEMO_SITE, load_settings
from appliance.tools.systems import Systems
from models.llm import Answer

MONDAY = datetime(2027, 1, 4, 10)
MARIA = ("September 15 1965", "Maria Garcia", "0142")
JAMES = ("March 2 1948", "James Wilson", "0177")  # has cardiology on Wednesday, January 13 at 1 pm
TO_OFFER = ("I'd like to see a dermatologist on Thursday morning", *MARIA)
TO_READ_BACK = (*TO_OFFER, "the first one")


def copy_demo(folder):
    return shutil.copytree(DEMO_SITE, folder / "site", ignore=shutil.ignore_patterns("*.py", "__pycache__"))


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


async def without_llm(_question):
    return Answer({})


class InlineStore:
    """With no thread, so that tests on a simulated clock repeat exactly."""

    def __init__(self, database):
        self.database = database

    async def run(self, job, *arguments):
        return job(self.database, *arguments)


class Hospital:
    def __init__(self, folder, site=None, demo=True, **options):
        self.settings = load_settings(
            state_dir=folder / "state", demo=demo, key_file=folder / "key", site=site, **options
        )
        self.database = open_database(self.settings)
        self.database.execute("PRAGMA synchronous = OFF")
        self.now = MONDAY
        self.systems = Systems(self.settings, InlineStore(self.database))
        self.reception = Reception(self.systems, without_llm, clock=lambda: self.now)
        self.run = asyncio.new_event_loop().run_until_complete
        self.run(self.reception.prepare())
        self.database.execute("CREATE TEMP TABLE seeded AS SELECT * FROM appointments")

    def reset(self):
        self.now = MONDAY
        for table in ("appointments", "identity_checks", "tasks", "closure", "writes"):
            self.database.execute(f"DELETE FROM {table}")
        self.database.execute("INSERT INTO appointments SELECT * FROM seeded")
        return self

    def call(self, *turns, dial="main", caller_id=""):
        return Call(self, dial, caller_id).say(*turns)

    def booked(self, patient="DEMO-1"):
        """The department and the start in UTC, five hours ahead of the demo's winter time."""
        rows = self.database.execute(
            "SELECT department, start FROM appointments WHERE patient = ? AND status = 'booked' ORDER BY 2",
            (patient,),
        )
        return [(department, start[:16]) for department, start in rows]


class Call:
    def __init__(self, hospital, dial, caller_id):
        self._run, self._reception = hospital.run, hospital.reception
        self.move = self._settle(self._run(self._reception.start(dial, caller_id)))
        self.moves = [self.move]

    def say(self, *turns, lines_heard=None):
        """Each turn is words, a Meaning, or any other input."""
        for turn in turns:
            if isinstance(turn, str):
                turn = self._reception.understander.read(turn, self.move.expect, self._reception.now())
            if isinstance(turn, Meaning):
                turn = Heard(turn, lines_heard)
            self.move = self._settle(self._reception.answer(self.move.state, turn))
            self.moves.append(self.move)
        return self

    def _settle(self, move):
        return self._run(self._reception.settle("call", move))

    @property
    def said(self):
        return " ".join(line.text for line in self.move.lines)

    @property
    def expects(self):
        return self.move.expect and self.move.expect.kind
