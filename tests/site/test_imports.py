import csv
import errno
import os
from datetime import date, datetime, time

import openpyxl
import pytest
import yaml
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from appliance.errors import Problem
from appliance.records.database import open_database
from appliance.site import round_trip, tables
from appliance.site.faults import Faults
from appliance.site.hours import read_typed_spans, read_week, write_week
from appliance.site.importing import COLUMNS, export, prepare
from appliance.site.loading import load_site
from appliance.site.settings import DEMO_SITE
from tests.dialogue.phone import MARIA, Hospital, copy_demo

PATIENTS = (
    "id,name,birth_date,phone\n007,José Núñez,1965-09-15,202-555-0142\n008,Ann O'Neil,1980-02-03,2025550100\n"
)
PATIENT_ROWS = [
    ("007", "José Núñez", date(1965, 9, 15), "2025550142"),
    ("008", "Ann O'Neil", date(1980, 2, 3), "2025550100"),
]
SCHEDULE = "department,clinician,date,start,end,minutes\ndermatology,patel,2027-01-14,13:00,14:00,30\n"


def dated(first, second):
    return PATIENTS.replace("1965-09-15", first).replace("1980-02-03", second)


@pytest.fixture
def read(settings, tmp_path):
    def read(what, content, day_first=None):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return prepare(settings, what, path, day_first)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        PATIENTS,
        "\ufeff" + PATIENTS.replace(",", ";").replace("\n", "\r\n"),
        "Patients, January\n\n" + PATIENTS.replace(",", "\t").replace("\n", "\n\t\t\t\n"),
        PATIENTS.replace("id,name,birth_date,phone", "MRN, Full Name ,DOB,Phone Number,"),
        PATIENTS.replace("José Núñez", '"Núñez, José"').replace("007", '"=""007"""'),
        PATIENTS.replace("name", "First name,Surname").replace("é N", "é,N").replace("n O", "n,O"),
        dated("9/15/1965", "2/3/1980"),
        dated("15.09.65", "03.02.80"),
        dated('"Sept. 15th, 1965"', "3-Feb-80"),
        dated("1965-09-15 00:00:00", "19800203"),
    ],
)
def test_patients_read_the_same_however_they_were_saved(read, saved):
    assert read("patients", saved).rows[1:] == PATIENT_ROWS


def test_a_workbook_reads_as_it_is_shown(settings, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["Patient list"], [], ["ID", "Name", "Date of birth", "Phone"]]:
        sheet.append(row)
    for id, name, born, phone in PATIENT_ROWS:
        sheet.append([int(id), name, born, float(phone)])
        sheet.cell(sheet.max_row, 1).number_format = "000"
    book.active.append(["Department", "Date", "Start", "Minutes"])
    book.active.append(["Dermatology", date(2027, 1, 14), time(13), 30])
    book.save(tmp_path / "both.xlsx")
    assert prepare(settings, "patients", tmp_path / "both.xlsx").rows[1:] == PATIENT_ROWS
    assert prepare(settings, "schedules", tmp_path / "both.xlsx").rows[1][2] == datetime(2027, 1, 14, 13)


@pytest.mark.parametrize(
    "saved",
    [
        SCHEDULE,
        "Clinic;Doctor;Day;From;To;Duration\nDermatology;Dr. Anita Patel;1/14/27;1 PM;2:00 p.m.;30 min",
        "department,clinician,start,minutes\nskin,patel,2027-01-14T13:00,30\nskin,patel,14 Jan 2027 13:30,30",
    ],
)
def test_a_session_is_cut_into_slots(read, saved):
    starts = [row[:3] for row in read("schedules", saved).rows[1:]]
    assert starts == [("dermatology", "patel", datetime(2027, 1, 14, 13, minute)) for minute in (0, 30)]


@pytest.mark.parametrize(
    ("what", "saved", "message"),
    [
        ("patients", dated("1965-09-15", "2/3/1980"), ":3: birth_date is ambiguous.*--day-first"),
        ("patients", dated("9/15/1965", "15/9/1980"), ":2: birth_date is ambiguous: the file mixes"),
        ("patients", dated("9/15/20", "9/15/80"), ":2: birth_date has a two-digit year"),
        ("patients", dated("1965-02-30", "2999-01-01"), ":2: .*not a day.*\n.*:3: .*in the future"),
        ("patients", PATIENTS.replace("2025550100", "2.03E+09"), ":3: phone is not one number"),
        ("patients", PATIENTS.replace("008", "007"), ":3: line 2 has this id"),
        ("patients", PATIENTS.replace("José Núñez", "#N/A"), ":2: name holds the spreadsheet error"),
        ("patients", PATIENTS.replace("José Núñez", "Núñez, José"), ":2: this row has more cells"),
        ("patients", PATIENTS.replace("José", '"José'), ":2: .*never closed"),
        ("patients", PATIENTS.replace("phone", "fax"), ":1: no column is headed phone"),
        ("patients", PATIENTS.encode("cp1252"), "not UTF-8 text; save it as CSV UTF-8"),
        ("patients", "id,name,birth_date,phone\n", "a header and no rows"),
        ("hours", "name,days,hours\nclinic,someday,08:00-17:00", ":2: 'someday' is not a day"),
        ("hours", "name,days,hours\nclinic,mon,8:00-5:00", ":2: '5:00' may be morning or afternoon"),
        ("hours", "name,days,hours\nclinic,mon,08:00-17:00", "no hours named 'extended'"),
        ("holidays", "date\n1/2/2031", ":2: date '1/2/2031' is ambiguous"),
        ("schedules", SCHEDULE + "dermatology,patel,2027-01-14,13:45,14:15,30", ":3: this overlaps line 2"),
        ("schedules", SCHEDULE.replace("01-14,13:00", "03-14,02:30"), ":2: start '02:30' is skipped"),
        ("schedules", SCHEDULE.replace("14:00", "12:00"), ":2: the end is not after the start"),
        ("schedules", SCHEDULE.replace("13:00,14:00", "1:00,4:00"), ":2: start '1:00' may be morning or"),
        ("schedules", SCHEDULE.replace("patel", "nobody"), ":2: clinician 'nobody' names no single"),
    ],
)
def test_a_fault_names_the_row_and_cause_and_no_patient(read, what, saved, message):
    with pytest.raises(Problem, match=message) as raised:
        read(what, saved)
    assert not any(detail in str(raised.value) for detail in ("Núñez", "O'Neil", "1965", "1980"))


def test_an_ambiguous_date_is_read_as_told(read):
    assert read("patients", dated("1965-09-15", "3/2/1980"), day_first=True).rows[1:] == PATIENT_ROWS


def test_a_damaged_or_oversized_file_is_refused(settings, tmp_path, read):
    path = tmp_path / "patients.xlsx"
    path.write_text(PATIENTS)
    with pytest.raises(Problem, match="damaged"):
        prepare(settings, "patients", path)
    with path.open("wb") as file:
        file.truncate(tables.MOST_BYTES + 1)
    with pytest.raises(Problem, match="over 50 MB"):
        prepare(settings, "patients", path)


def test_one_bad_row_imports_nothing_and_a_repeat_adds_nothing(settings, read):
    def count():
        return open_database(settings).execute("SELECT count(*) FROM patients").fetchone()[0]

    with pytest.raises(Problem):
        read("patients", PATIENTS + "009,Pat Doe,someday,0100").save()
    assert count() == 0
    for _ in range(2):
        read("patients", PATIENTS).save()
    assert count() == 2


def test_a_directory_is_replaced_only_if_the_whole_site_still_holds(settings, tmp_path):
    site = copy_demo(tmp_path)
    settings, before = settings.model_copy(update={"site": site}), (site / "directory.csv").read_text()
    new = tmp_path / "new.csv"
    new.write_text("Name;Extension\nBilling;x7403")
    with pytest.raises(Problem, match="names no single directory entry"):
        prepare(settings, "directory", new).save()
    assert (site / "directory.csv").read_text() == before

    expected = load_site(site).directory
    new.write_text(before + ",Dr. Ana Roth,(202) 555-0150,,,Cardiology,,fictional")
    prepare(settings, "directory", new).save()
    directory = dict(load_site(site).directory)
    added = directory.pop("dr_ana_roth")
    assert (added.number, added.person, added.department) == ("2025550150", True, "cardiology")
    assert directory == expected
    assert (site / "directory.csv.old").read_text() == before


def test_an_import_into_the_demo_goes_to_a_copy(settings, read):
    packaged = (DEMO_SITE / "answers.csv").read_bytes()
    read("answers", "topic,answer,approved by\nwifi,It is free.,Facilities").save()
    assert list(load_site(settings.site_folder).answers) == [("wifi", "")]
    assert b"It is free.,Facilities" in export(settings, "answers")
    assert (DEMO_SITE / "answers.csv").read_bytes() == packaged


def test_a_write_that_fails_leaves_the_file_whole(settings, read, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    pending = read("answers", "topic,answer\nwifi,It is free.")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(Problem, match=r"Nothing was saved.*No space"):
        pending.save()
    assert (settings.site_folder / "answers.csv").read_bytes() == (DEMO_SITE / "answers.csv").read_bytes()
    assert not list(settings.site_folder.glob(".*"))


def test_each_export_imports_back_unchanged(settings, read):
    read("holidays", "Date,Name\n24 Dec 2031,Christmas Eve").save()
    for what in ("directory", "answers", "hours", "holidays"):
        exported = export(settings, what)
        pending = read(what, exported)
        assert pending.changes == {"added": [], "changed": [], "removed": []}
        pending.save()
        assert export(settings, what) == exported
    assert load_site(settings.site_folder).profile.holidays.extra == (date(2031, 12, 24),)


@given(
    st.lists(st.text("'=+-@\"0,;a ", min_size=1).map(lambda text: " ".join(text.split()) or "a"), min_size=1)
)
def test_any_text_is_safe_in_a_spreadsheet_and_reads_back(texts):
    content = tables.as_csv([("topic", "answer"), *(("x", text) for text in texts)])
    assert not any(row[1].startswith(tuple("=+-@")) for row in csv.reader(content.decode().splitlines()))
    table = tables.read_table(tables.InMemory.holding(content, "a.csv"), COLUMNS["answers"], Faults())
    assert [row["answer"] for row in table.rows] == texts


@pytest.mark.parametrize(
    "saved",
    [
        'name,days,hours\nclinic,mon-fri,"08:00-12:00, 13:00-17:00"\nextended,sun,20:00-06:00',
        "Set;Day;Opens;Closes\nclinic;Monday to Friday;1 PM;5 PM\nClinic;Mon, Tues, Wed-Fri;8:00;12:00\n"
        "clinic;Saturday;closed;\nextended;Sundays;8pm;6am",
    ],
)
def test_hours_read_the_same_however_they_were_written(read, saved):
    expected = [("clinic", "mon-fri", "08:00-12:00, 13:00-17:00"), ("extended", "sun", "20:00-06:00")]
    assert read("hours", saved).rows[1:] == expected


SPANS = st.lists(st.sampled_from(["00:00-24:00", "08:00-12:30", "13:00-17:00", "20:00-06:00"]), max_size=2)
WEEKS = st.tuples(*[SPANS.map(lambda spans: read_typed_spans(", ".join(spans)))] * 7).filter(any)


@hypothesis_settings(max_examples=25)
@given(st.dictionaries(st.sampled_from(["clinic", "nights", "no", "0142"]), WEEKS, min_size=1))
def test_any_hours_are_written_to_yaml_between_its_comments(weeks):
    before, after = "# One.\ncrisis_line: +1555  # Two.\n", "\n# Three.\nemergency_number: 000\n"
    hours = {name: write_week(week) for name, week in weeks.items()}
    wanted = {"crisis_line": "+1555", "hours": hours, "emergency_number": "000"}
    text = round_trip.rewrite(f"{before}hours:\n  clinic:\n    mon-fri: 08:00-17:00\n{after}", wanted)
    assert text.startswith(before) and text.endswith(after)
    assert {
        name: read_week(days) for name, days in yaml.load(text, yaml.BaseLoader)["hours"].items()
    } == weeks


def test_what_is_imported_is_what_a_caller_gets(tmp_path):
    site = copy_demo(tmp_path)
    settings = Hospital(tmp_path, site, demo=False).settings
    files = {
        "patients": "id,name,dob,phone\n1,Maria Garcia,9/15/1965,0142",
        "schedules": SCHEDULE,
        "answers": 'topic,keywords,answer\nWi-Fi,wifi; internet,"Join {guest}, it is free."',
    }
    for what, text in files.items():
        (tmp_path / "in.csv").write_text(text)
        prepare(settings, what, tmp_path / "in.csv").save()
    hospital = Hospital(tmp_path, site, demo=False)
    call = hospital.call("do you have wifi")
    assert call.said.startswith("Join {guest}, it is free.")
    call.say("I need an appointment with a dermatologist on January 14", *MARIA, "the last one", "yes")
    assert hospital.booked("1") == [("dermatology", "2027-01-14T18:30")]
