"""Tables as Korean Excel saves them."""

from datetime import date, datetime

import pytest

from appliance.cli.import_ import What
from appliance.errors import Problem
from appliance.site.importing import prepare
from appliance.site.settings import load_settings

PATIENTS = "환자번호,성명,생년월일,휴대폰 번호\r\n007,김똠이,1958년 3월 12일,010-0000-0142\r\n"
SCHEDULE = "진료과,담당의,진료일,시작,종료,진료 간격\r\n피부과,김민수 교수,{},{},{},30분\r\n"


@pytest.fixture
def read(site, tmp_path):
    def read(what, text, encoding="cp949", site=site):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return prepare(
            load_settings(state_dir=tmp_path / "state", demo=True, site=site), what, tmp_path / "table.csv"
        )

    return read


@pytest.mark.parametrize("encoding", ["cp949", "utf-8", "utf-8-sig"])
@pytest.mark.parametrize("born", ["1958년 3월 12일", "1958년 03월 12일 수요일", "1958. 3. 12.", "19580312"])
def test_patients(read, encoding, born):
    rows = read("patients", PATIENTS.replace("1958년 3월 12일", born), encoding).rows
    assert rows[1:] == [("007", "김똠이", date(1958, 3, 12), "01000000142")]


@pytest.mark.parametrize(
    "cells",
    [
        ("2027년 1월 14일", "오후 2:00", "오후 2:30"),
        ("2027-01-14(목)", "오후 2:00:00", "14:30"),
        ("2027.01.14", "오후 2시", "오후 2시 반"),
        ("", "2027-01-14 오후 2:00", "14시 30분"),
    ],
)
def test_schedules(read, cells):
    (slot,) = read("schedules", SCHEDULE.format(*cells)).rows[1:]
    assert slot[:4] == ("dermatology", "kim_minsu", datetime(2027, 1, 14, 14), datetime(2027, 1, 14, 14, 30))


def test_hours_and_holidays(read):
    hours = "이름,요일,진료시간\nclinic,월~금,오전 9시~오후 6시\n"
    hours += 'extended,"월, 수",09:00~13:00\nextended,일요일,휴무\n'
    assert read("hours", hours).rows[1:] == [
        ("clinic", "mon-fri", "09:00-18:00"),
        ("extended", "mon", "09:00-13:00"),
        ("extended", "wed", "09:00-13:00"),
    ]
    assert read(What.HOLIDAYS, "휴진일\n2027년 5월 3일\n").rows[1:] == [(date(2027, 5, 3),)]


def test_a_directory_is_saved_as_utf_8_with_its_own_headings(read, site):
    table = (
        (site / "directory.csv")
        .read_text()
        .replace("id,name,number,aliases,kind", "코드,이름,내선,별칭,구분")
    )
    table = table.replace(",department,,", ",부서,,").replace("person", "의사").replace("always", "24시간")
    pending = read("directory", table)
    assert not any(pending.changes.values())
    pending.save()
    assert (site / "directory.csv").read_text("utf-8-sig").startswith("코드,이름,내선")


@pytest.mark.parametrize(
    ("what", "text", "message"),
    [
        ("patients", PATIENTS.replace("1958년", "음력 1958년"), "birth_date cannot be read as a date"),
        ("schedules", SCHEDULE.format("2027-01-14", "2시", "3시"), "may be morning or afternoon"),
    ],
)
def test_what_could_mean_two_things_is_refused(read, what, text, message):
    with pytest.raises(Problem, match=message):
        read(what, text)


def test_an_english_site_is_told_how_to_save_it(read):
    with pytest.raises(Problem, match="not UTF-8 text; save it as CSV UTF-8"):
        read("patients", PATIENTS, site=None)
