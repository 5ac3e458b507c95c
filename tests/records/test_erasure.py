"""One person's export and erasure, in a household that shares a phone."""

import csv
import io
import random
import wave
import zipfile
from contextlib import closing

import pytest

from appliance.errors import Problem
from appliance.records import erasure
from appliance.records.audit import Search
from appliance.records.database import open_database
from appliance.records.dossier import Person, find_dossier

HOME, MOBILE = "2025550142", "2025550199"
MARIA = Person("P-1")


@pytest.fixture
def home(hospital):
    hospital.patient("P-1", "Maria Zubiri", HOME)
    hospital.patient("P-10", "Leo Okafor", HOME)
    hospital.calls = {
        "verified": hospital.call("Maria Zubiri", "2025550100", "P-1", audio=b"her voice!!!" * 1000),
        "from home": hospital.call("=cmd() <script>", f"+1{HOME}"),
        "her son's": hospital.call("Leo Okafor", HOME, "P-10"),
        "from her mobile": hospital.call("opening hours", MOBILE),
        "a stranger's": hospital.call("hello", "3035550142"),
    }
    for patient, name in (("P-1", "Maria Zubiri"), ("P-10", "Leo Okafor")):
        hospital.task(patient, name=name, patient_phone=HOME)
        hospital.write(patient, name=name)
        hospital.check(patient, HOME)
        hospital.appointment(patient, -3)
    hospital.task(name="=cmd()", callback_number="(202) 555-0142")
    return hospital


def do(job, hospital, person):
    return job(hospital.database, hospital.log, hospital.actor, person, "US")


def calls_found(home, person):
    found = {call["id"] for call in find_dossier(home.database, person, "US").tables["calls"]}
    return {name for name, id in home.calls.items() if id in found}


@pytest.mark.parametrize(
    ("person", "calls"),
    [
        (MARIA, {"verified", "from home"}),
        (Person("P-1", "+1 (202) 555-0199"), {"verified", "from home", "from her mobile"}),
        (Person(phone="202-555-0142"), {"from home", "her son's"}),
        (Person(phone="0142"), set()),
        (Person(name="maria  ZUBIRI"), {"verified"}),
        (Person(name='Mar" OR "Leo'), set()),
        (Person("P"), set()),
    ],
)
def test_whose_calls_are_whose(home, person, calls):
    assert calls_found(home, person) == calls


def test_the_preview_warns_of_what_erasing_would_break_or_miss(home):
    home.call("Can I speak to Maria Zubiri's doctor?", "3035550111")
    dossier = do(erasure.look_up, home, MARIA)
    assert (dossier.appointments_to_come, dossier.open_tasks, dossier.mentions) == (1, 2, 1)
    assert [row["id"] for row in dossier.others] == ["P-10"]


def test_an_export_has_all_of_hers_and_nothing_of_her_sons(home):
    archive = zipfile.ZipFile(io.BytesIO(do(erasure.export, home, MARIA)))
    tables = {
        name.removesuffix(".csv"): list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))
        for name in archive.namelist()
        if name.endswith(".csv")
    }
    counts = {"calls": 2, "transcripts": 4, "tasks": 2, "writes": 1, "identity_checks": 1, "appointments": 1}
    assert {name: len(rows) for name, rows in tables.items()} == counts | {"patients": 1}
    cells = [cell for rows in tables.values() for row in rows for cell in row.values()]
    assert {"Maria Zubiri", "'=cmd()", "'=cmd() <script>"} <= set(cells)
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@")) or "Okafor" in cell]
    with wave.open(archive.open(f"recordings/{home.calls['verified']}.wav")) as audio:
        assert audio.readframes(3) == b"her voice!!!"


def test_erasure_leaves_no_trace_even_for_someone_with_the_key(home):
    do(erasure.export, home, MARIA)
    home.log.record(home.database, home.actor, "calls.search", "maria zubiri")
    traces = (b"zubiri", b"her voice", b"2025550100", b"=cmd()")
    assert all(trace in home.on_disk() for trace in traces)
    do(erasure.erase, home, MARIA)
    assert [trace for trace in traces if trace in home.on_disk()] == []
    assert not any(find_dossier(home.database, MARIA, "US").counts.values())
    assert set(find_dossier(home.database, Person("P-10"), "US").counts.values()) == {1}
    assert home.log.verify(home.database).faults == []
    assert home.column("subject FROM audit")[:2] == [None, None]
    (entry,) = home.log.search(home.database, Search(subject="P-1"))
    assert (entry["action"], "P-1" in entry["subject"]) == ("patient.erase", False)


@pytest.mark.parametrize("seed", range(2))
def test_nor_among_many_rows_whose_pages_have_been_split_and_merged(hospital, seed):
    chance = random.Random(seed)
    names = [f"{''.join(chance.choices('bcdfghjklmnpqrstvwxz', k=10))}" for _ in range(60)]
    for number, name in enumerate(names):
        hospital.patient(f"P{number}", name, f"20255501{number:02}")
    for _ in range(300):
        number = chance.randrange(len(names))
        hospital.call(f"I am {names[number]}", f"20255501{number:02}", f"P{number}", days=chance.random())
        hospital.task(f"P{number}", name=names[number], more="x" * chance.randrange(300))
    gone = chance.sample(range(len(names)), 8)
    for number in gone:
        do(erasure.erase, hospital, Person(f"P{number}"))
    disk = hospital.on_disk()
    assert {number for number, name in enumerate(names) if name.encode() not in disk} == set(gone)
    assert not [number for number in gone if f"20255501{number:02}".encode() in disk]


def test_erasure_waits_for_an_unsettled_write(home):
    home.write("P-1", outcome=None)
    with pytest.raises(Problem, match="still being settled"):
        do(erasure.erase, home, MARIA)
    assert calls_found(home, MARIA) == {"verified", "from home"}


def test_erasure_cannot_hide_what_an_admin_did(home):
    home.log.record(home.database, home.actor, "user.add", "okafor as admin")
    do(erasure.erase, home, Person(name="Okafor"))
    assert home.column("subject FROM audit")[0] == "okafor as admin"


def test_it_says_so_when_a_reader_keeps_old_pages_on_disk(home, monkeypatch):
    monkeypatch.setattr(erasure, "WAL_WITHIN", 0)
    with closing(open_database(home.settings)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM calls").fetchall()
        with pytest.raises(Problem, match="next purge"):
            do(erasure.erase, home, MARIA)


@pytest.mark.parametrize(
    ("person", "cause"),
    [
        (Person(), "Nobody was named"),
        (Person(phone="%"), "not a phone number"),
        (Person(name="*"), "too short"),
        (Person("P-404"), "Nothing is held"),
    ],
)
def test_a_vague_request_erases_nothing(home, person, cause):
    with pytest.raises(Problem, match=cause):
        do(erasure.erase, home, person)
    assert len(home.column("id FROM calls")) == len(home.calls)
