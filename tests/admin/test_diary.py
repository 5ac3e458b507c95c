import csv
from datetime import timedelta

from tests.admin.busy_day import DAY, FORMULA, SCRIPT, add_bookings


def test_a_day_lists_its_own_appointments_by_the_hospitals_clock(panel):
    add_bookings(panel, ["Maria Garcia", SCRIPT, FORMULA])  # in the evening, which is the next day in UTC
    text = panel.operator.get(f"/diary?day={DAY}").text
    assert all(part in text for part in ("21:00-21:30", "Maria Garcia", "Dr. Anita Patel", "3 booked"))
    assert SCRIPT not in text
    assert "Nothing is booked" in panel.operator.get(f"/diary?day={DAY + timedelta(days=1)}").text

    rows = csv.DictReader(
        panel.operator.get(f"/diary.csv?day={DAY}").content.decode("utf-8-sig").splitlines()
    )
    assert [row["Patient"] for row in rows] == ["Maria Garcia", SCRIPT, f"'{FORMULA}"]
    assert {("operator", "diary.read", str(DAY)), ("operator", "diary.export", str(DAY))} <= set(
        panel.audited()
    )
    for day in ("someday", "0001-01-01", "9999-12-31"):
        assert panel.operator.get(f"/diary?day={day}").status_code == 400
