import csv
import re

from appliance.admin.task_advice import advise
from appliance.records import writes
from appliance.records.tasks import find_task, open_tasks
from tests.admin.busy_day import FORMULA, SCRIPT, add_callback, add_write


def seen(client, view="open"):
    return re.findall(r'name="seen" value="(\w+)"', client.get(f"/tasks?view={view}").text)


def test_a_task_is_taken_finished_and_opened_again(panel):
    id, client = add_callback(panel.database, "Maria Garcia"), panel.operator
    client.post(f"/tasks/{id}", data={"seen": seen(client)[0], "action": "take"})
    assert (len(seen(client, "mine")), seen(panel.admin, "mine")) == (1, [])
    form = {"owner": "auditor", "note": "Rang twice."}
    assert client.post(f"/tasks/{id}", data={"seen": seen(client)[0], **form}).status_code == 400
    client.post(f"/tasks/{id}", data={"seen": seen(client)[0], **form, "owner": "admin", "action": "finish"})
    task = find_task(panel.database, id)
    assert (task.owner, task.note, bool(task.done), seen(client)) == ("admin", "Rang twice.", True, [])
    client.post(f"/tasks/{id}", data={"seen": seen(client, "done")[0], "action": "reopen"})
    assert len(open_tasks(panel.database)) == 1
    assert {("operator", "tasks.read", "1"), ("operator", "task.finish", "1 admin")} <= set(panel.audited())


def test_nobody_acts_on_a_task_that_has_changed_since_they_saw_it(panel):
    add_write(panel.database, "key", None)
    (before,) = seen(panel.admin)
    writes.conclude(panel.database, "key", "booked")
    assert panel.admin.post("/tasks/1", data={"seen": before, "action": "finish"}).status_code == 400
    form = {"seen": seen(panel.admin)[0], "action": "take"}
    assert [client.post("/tasks/1", data=form).status_code for client in (panel.admin, panel.operator)] == [
        303,
        400,
    ]
    assert [task.owner for task in open_tasks(panel.database)] == ["admin"]


def test_each_doubtful_write_says_what_to_do_and_comes_first(panel):
    add_callback(panel.database, "Maria Garcia")
    cases = [
        (None, None, "may not have gone through", "heard no result.*still checking"),
        ("booked", None, "went through, and the caller does not know", "heard no result.*it is done"),
        ("booked", "unknown", "went through, and the caller does not know", "could not be sure.*it is done"),
        ("taken", None, "did not go through", "nothing was changed"),
    ]
    for key, (outcome, told, title, action) in enumerate(cases):
        add_write(panel.database, str(key), outcome, told)
        advice = advise(open_tasks(panel.database)[-1])
        assert advice.title == f"A booking {title}"
        assert re.search(action, advice.action)
    assert re.findall(r'action="/tasks/(\d)"', panel.operator.get("/tasks").text) == list("23451")


def test_names_stay_text_on_every_page_of_the_list_and_in_the_export(panel):
    names = [SCRIPT, FORMULA, *(f"Caller {number}" for number in range(20))]
    for name in names:
        add_callback(panel.database, name)
    first, second = (panel.operator.get(f"/tasks?page={page}").text for page in (1, 2))
    assert SCRIPT not in first and "&lt;script&gt;" in first and "page=2" in first
    assert "Caller 19" in second and "Caller 19" not in first
    rows = csv.DictReader(panel.operator.get("/tasks.csv").content.decode("utf-8-sig").splitlines())
    assert [row["Name"] for row in rows] == [SCRIPT, f"'{FORMULA}", *names[2:]]
    assert panel.audited()[-1][1] == "tasks.export"
