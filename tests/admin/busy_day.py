"""Fills a panel's database as a day of fictional calls would."""

import random
import re
from datetime import UTC, date, datetime, time, timedelta

from appliance import events as e
from appliance.dialogue.facts import Patient, Visit
from appliance.records import writes
from appliance.records.calls import FinishedCall, save_call
from appliance.records.health import LiveCall, Status, report_health
from appliance.records.tasks import add_task
from appliance.site.loading import load_site
from appliance.tools.diary import Diary
from appliance.tools.scheduling import Change

SCRIPT, FORMULA = "<script>alert(1)</script>", "=cmd()"
DAY = date(2031, 3, 4)


def menu(page):
    return re.findall(r'href="(.*?)"', page[page.index("<nav") : page.index("</nav>")])


def add_call(database, id, action=None, gap=0.5, stop=0.08, ago=timedelta()):
    events = [
        e.ReplyStarted(0.2, 1),
        e.SpeechStarted(1.0, 1),
        e.ReplyPaused(1.0 + stop, 1),
        e.Drop(1.8, 1, "words"),
        e.SpeechEnded(2.1, 2.0, 1.0, 0.9),
        e.Commit(2.2, 2, "speech", f"my name is {SCRIPT}", "complete", 1),
        e.ReplyStarted(2.0 + gap, 2),
        *([e.Acted(9.0, action)] if action else []),
    ]
    save_call(database, FinishedCall(id, datetime.now(UTC) - ago, "main", "2025550142", events))


def add_callback(database, name):
    details = {"name": name, "callback_number": "2025550142"}
    return add_task(database, "callback", details, datetime.now(UTC).isoformat(timespec="seconds"))


def add_write(database, key, outcome, told=None):
    """A booking that ends so, with a caller who has gone."""
    details = {
        "name": "Maria Garcia",
        "patient_phone": "2025550142",
        "slot": "2031-03-04 09:00, Dr. Anita Patel",
    }
    writes.record(
        database, writes.Write(key, key, datetime.now().timestamp(), "book", "P0", {}, details), "serve"
    )
    if told:
        writes.conclude(database, key, None)
        writes.mark_told(database, key, told)
    writes.conclude(database, key, outcome)
    writes.mark_gone(database, key)


def add_bookings(panel, names, day=DAY):
    diary = Diary(panel.database, load_site(panel.settings.site_folder).zone)
    starts = [datetime.combine(day, time(21)) + timedelta(minutes=30 * n) for n in range(len(names))]
    diary.save_patients(Patient(f"P{n}", name, date(1970, 1, 1), "0100") for n, name in enumerate(names))
    diary.save_slots([Visit("", at, at + timedelta(minutes=30), "dermatology", "patel") for at in starts])
    (slots,) = diary.free_slots("patel", starts[0], starts[-1] + timedelta(minutes=1))
    for n, slot in enumerate(slots):
        assert diary.apply(Change(f"P{n}", slot), f"booking-{n}", datetime(2020, 1, 1)) == "booked"


def report_live(database, *steps, sip_fault=None, site_fault=None):
    started = datetime.now(UTC) - timedelta(seconds=75)
    calls = [LiveCall(id=step, started=started, dialled="7000", step=step) for step in steps]
    report_health(database, sip_fault, Status(sip_fault=sip_fault, site_fault=site_fault, calls=calls))
    database.execute("UPDATE health SET checked = checked + 600")  # no core is here to report again


def fill(panel):
    database, chance = panel.database, random.Random(7)
    database.execute("PRAGMA synchronous = OFF")
    for number in range(40):
        action = chance.choice(
            ["booked", "booked", "transfer", "transfer", "callback", "cancelled", "hangup", None]
        )
        add_call(database, f"{number:032x}", action, chance.uniform(0.3, 1.1), chance.uniform(0.04, 0.14))
    add_bookings(panel, ["Maria Garcia", SCRIPT, FORMULA])
    for name in (SCRIPT, FORMULA):
        add_callback(database, name)
    add_write(database, "a" * 32, None)
    add_write(database, "b" * 32, "booked")
    report_live(database, "identify.birth_date", "choose_time.slot")
