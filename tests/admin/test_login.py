"""Passwords, lock-out, sessions, users and tokens."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from appliance.admin.routes import login
from appliance.records import sessions

NEW = "three other words"


def log_in(panel, name, password, **form):
    client = panel.client()
    return client, client.post("/login", data={"username": name, "password": password, **form})


def is_in(client):
    return client.get("/api/session").status_code == 200


def pass_minutes(panel, minutes):
    seconds = (60 * minutes,)
    panel.database.execute("UPDATE sessions SET active = active - ?1, started = started - ?1", seconds)
    panel.database.execute("UPDATE login_tries SET latest = latest - ?", seconds)


def test_with_no_users_nobody_gets_in_and_the_page_says_what_to_do(run_panel, settings):
    with run_panel(settings, with_users=False) as panel:
        assert "wardphone user add NAME --demo" in panel.anonymous.get("/", follow_redirects=True).text
        assert log_in(panel, "admin", "admin")[1].status_code == 401


def test_logging_in_leads_only_to_our_own_pages_and_logging_out_ends_the_session(panel):
    client, response = log_in(panel, " Operator ", panel.password, next="/tasks")
    assert response.headers["location"] == "/tasks"
    for address in ("//other.example", "https://other.example", "/\\other.example", "/\t/other.example"):
        assert client.get("/login", params={"next": address}).headers["location"] == "/"
    copy = panel.client(cookies=dict(client.cookies))
    client.post(
        "/logout", data={"csrf": re.search(r'name="csrf" value="(.+?)"', client.get("/account").text)[1]}
    )
    assert not is_in(copy)
    assert panel.audited() == [("operator", "login", ""), ("operator", "logout", "")]


@pytest.mark.slow
def test_guesses_sent_at_once_are_locked_out_alike_for_a_user_and_a_stranger(panel):
    for name in ("operator", "my secret typed as a name"):
        with ThreadPoolExecutor(8) as pool:
            statuses = pool.map(
                lambda n, name=name: log_in(panel, name, f"guess {n}")[1].status_code, range(8)
            )
        assert sorted(statuses) == [401] * 5 + [429] * 3
    assert {who for who, *_ in panel.audited()} == {"operator", "(unknown)"}
    pass_minutes(panel, 14)
    assert log_in(panel, "operator", panel.password)[1].status_code == 429
    assert "Locked out" in panel.admin.get("/users").text
    pass_minutes(panel, 2)
    assert is_in(log_in(panel, "operator", panel.password)[0])


def test_one_address_cannot_try_name_after_name(panel, monkeypatch):
    monkeypatch.setattr(login, "MOST_FAILURES", 2)
    assert [log_in(panel, name, "guess")[1].status_code for name in "abc"] == [401, 401, 429]


def test_a_person_keeps_a_session_alive_and_polling_does_not(panel):
    pass_minutes(panel, 14)
    panel.admin.get("/account", headers={"Sec-Fetch-Mode": "navigate"})
    assert is_in(panel.operator)
    assert panel.auditor.get("/audit", headers={"Sec-Fetch-Mode": "cors"}).status_code == 200
    pass_minutes(panel, 2)
    assert [is_in(client) for client in (panel.admin, panel.operator, panel.auditor)] == [True, False, False]
    panel.database.execute("UPDATE sessions SET started = started - ?", (sessions.LONGEST_SESSION,))
    assert not is_in(panel.admin)


@pytest.mark.slow
def test_changing_a_password_needs_the_old_one_and_ends_other_sessions(panel):
    here = panel.logged_in("auditor")
    here.cookies.set("wardphone", here.cookies.pop("wardphone"), "127.0.0.1")
    for current, again, status in (
        ("wrong", NEW, 400),
        (panel.password, "slip", 400),
        (panel.password, NEW, 303),
    ):
        assert (
            here.post("/account", data={"current": current, "new": NEW, "again": again}).status_code == status
        )
    assert [is_in(client) for client in (here, panel.auditor, log_in(panel, "auditor", NEW)[0])] == [
        True,
        False,
        True,
    ]


def test_an_admin_changes_users_with_effect_at_once_and_cannot_leave_no_admin(panel):
    admin = panel.admin
    assert (
        admin.post("/users", data={"name": "김민수", "role": "auditor", "password": NEW}).status_code == 303
    )
    assert admin.post("/users/role", data={"name": "auditor", "role": "operator"}).status_code == 303
    assert panel.auditor.get("/audit").status_code == 403
    assert admin.post("/users/remove", data={"name": "operator"}).status_code == 303
    assert not is_in(panel.operator)
    for path in ("/users/remove", "/users/role"):
        assert "leave no admin" in admin.post(path, data={"name": "admin", "role": "operator"}).text
    assert ("admin", "user.add", "김민수 as auditor") in panel.audited()


def test_a_token_is_shown_once_and_works_until_it_expires_or_is_revoked(panel):
    def make(name, days):
        page = panel.admin.post("/users/tokens", data={"name": name, "role": "auditor", "days": days}).text
        secret = re.search(r'id="secret">(.+?)<', page)[1]
        assert secret not in panel.admin.get("/users").text
        return panel.client(headers={"Authorization": f"Bearer {secret}"})

    lasting, brief = make("lasting", ""), make("brief", "1")
    assert lasting.get("/api/audit").json()[0]["who"] == "token:lasting"
    assert is_in(brief)
    panel.database.execute("UPDATE tokens SET expires = ? WHERE expires", (time.time(),))
    panel.admin.post("/users/tokens/revoke", data={"name": "lasting"})
    assert not (is_in(lasting) or is_in(brief))
