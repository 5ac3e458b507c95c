"""What must hold whatever a caller does. The checks read only what was said and what was stored."""

import random
from collections import Counter
from datetime import date, datetime, timedelta

from appliance.dialogue.meaning import Intent, Meaning, When
from appliance.dialogue.moves import Heard, Keyed, Silence, TransferFailed
from appliance.records.moments import local
from tests.dialogue.phone import MONDAY

CALLS, TURNS = 250, 40
BORN, NAME, ENDING = date(1948, 3, 2), "Jaymes Wilson", "0177"
DETAILS = ("James Wilson", "January 13 at 1 pm")  # the name as it is on record, and his appointment
TASKS = [Intent.BOOK, Intent.RESCHEDULE, Intent.CANCEL, Intent.LOOK_UP, Intent.CALLBACK]


def some_time(rng):
    start = MONDAY.replace(hour=rng.choice([0, 9, 13])) + timedelta(days=rng.randrange(-2, 12))
    return When(start, start + timedelta(hours=rng.choice([1, 24, 100])), names_day=rng.random() < 0.8)


def wild(rng):
    fields = {
        "intent": rng.choice(list(Intent)),
        "confident": False,
        "yes": rng.random() < 0.7,
        "birth_dates": tuple(rng.sample([BORN, date(1948, 2, 3), date(1990, 1, 1)], rng.randint(1, 2))),
        "name": rng.choice([NAME, "Peter {patient} Novak"]),
        "caller_name": "Ann Novak",
        "relation": "father",
        "digits": rng.choice([ENDING, "9999", "12", "2025550100"]),
        "entries": tuple(
            rng.sample(["dermatology", "patel", "billing", "cardiology"], rng.choice([1, 1, 2, 4]))
        ),
        "topic": rng.choice(["parking", "hours"]),
        "when": some_time(rng),
        "choice": rng.randrange(-1, 5),
        "disputed": (rng.choice(["when", "name", "department", "digits", "birth_date", "choice"]),),
    }
    return Meaning("words", **dict(rng.sample(sorted(fields.items()), rng.randrange(4))))


def helpful(rng, expect):
    return {
        "open": Meaning(intent=rng.choice(TASKS)),
        "birth_date": Meaning(birth_dates=(BORN,)),
        "name": Meaning(name=NAME),
        "digits": Meaning(digits=ENDING if expect.lengths == (4,) else "2025550100"),
        "department": Meaning(entries=("dermatology",)),
        "when": Meaning(when=some_time(rng)),
        "choice": Meaning(choice=0),
        "yes_no": Meaning(yes=True),
    }[expect.kind]


def any_input(rng, move):
    cut = rng.randrange(len(move.lines) + 1) if rng.random() < 0.3 else None
    chance = rng.random()
    if chance < 0.05:
        return Silence(held=rng.random() < 0.5)
    if chance < 0.13:
        return Keyed(rng.choice(["1", "1", "2", "3", "9", "*", "", "A", "03021948", ENDING, "1*2"]), cut)
    return Heard(wild(rng) if chance < 0.45 else helpful(rng, move.expect), cut)


def records(hospital):
    rows = hospital.database.execute(
        "SELECT id, start, status FROM appointments UNION SELECT id, '', '' FROM tasks"
    )
    return {tuple(row) for row in rows}


def is_yes(given):
    return given.keys == "1" if isinstance(given, Keyed) else isinstance(given, Heard) and given.meaning.yes


def assert_agreed(hospital, changes, move, given):
    assert is_yes(given)
    played = " ".join(line.text for line in move.lines[: given.lines_heard])
    language = hospital.reception.language
    for _, start, _ in changes:
        if start:
            moment = local(start, hospital.reception.site.zone)
            assert f"{language.format_day(moment.date())} at {language.format_time(moment.time())}" in played
        else:
            assert language.format_digits("2025550100") in played


def credentials_in(given):
    if isinstance(given, Keyed):
        return {BORN if given.keys == "03021948" else given.keys}
    if isinstance(given, Heard):
        return {*given.meaning.birth_dates, given.meaning.name, given.meaning.digits}
    return set()


def assert_sound_transfer(site, transfer, told):
    numbers = [target.number for target in transfer.targets]
    assert len(set(numbers)) == len(numbers)
    assert set(numbers) <= {entry.number for entry in site.directory.values()}
    briefing = " ".join(line.text for line in transfer.briefing)
    assert bool(briefing) != transfer.urgent
    assert told >= {BORN, NAME, ENDING} or "I've verified" not in briefing


def test_any_call_stays_alive_keeps_secrets_and_writes_only_on_a_heard_yes(hospital):
    reception, actions = hospital.reception, Counter()

    async def call(rng):
        hospital.reset().now = rng.choice([MONDAY, datetime(2027, 1, 4, 23)])
        move = await reception.start(rng.choice(["main", "appointments", "visiting"]), "")
        told = set()
        for _ in range(TURNS):
            given = any_input(rng, move) if move.expect else TransferFailed()
            told |= credentials_in(given)
            before, writes = records(hospital), hospital.database.total_changes
            draft = reception.answer(move.state, given)
            assert hospital.database.total_changes == writes
            reply = await reception.settle("call", draft)
            said = " ".join(line.text for line in reply.lines)
            actions[reply.action] += 1

            assert said
            assert "technical trouble" not in said
            assert (reply.expect is None) == (reply.action in ("transfer", "hangup"))
            assert told >= {BORN, NAME, ENDING} or not any(detail in said for detail in DETAILS)
            if reply.transfer:
                assert_sound_transfer(reception.site, reply.transfer, told)
            if move.transfer and move.transfer.urgent:
                assert reply.transfer.urgent
            changes = records(hospital) - before
            assert bool(changes) == (reply.action in ("booked", "rescheduled", "cancelled", "callback"))
            if changes:
                assert_agreed(hospital, changes, move, given)
            if reply.action == "hangup" or (move.transfer and move.transfer.urgent):
                return
            move = reply

    for seed in range(CALLS):
        hospital.run(call(random.Random(seed)))
    assert (
        min(actions[action] for action in ("booked", "rescheduled", "cancelled", "callback", "hangup")) >= 10
    )


def test_a_caller_who_gets_nowhere_is_let_go(hospital):
    stuck = [
        Silence(),
        Silence(held=True),
        Keyed("9"),
        Meaning(yes=True),
        Meaning(yes=False),
        Meaning(name=NAME),
    ]
    talk = (
        Intent.REPEAT,
        Intent.WAIT,
        Intent.ROBOT,
        Intent.HELP,
        Intent.GREETING,
        Intent.GO_BACK,
        Intent.BOOK,
    )
    for turn in [*stuck, *(Meaning(intent=intent) for intent in talk)]:
        for dial in ("main", "appointments"):
            call = hospital.call(dial=dial)
            while call.move.action != "hangup":
                assert len(call.moves) < 35, turn
                call.say(turn if call.move.expect else TransferFailed())
