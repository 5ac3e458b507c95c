"""Every route, whoever wrote it, against everyone who may not use it."""

import re

import pytest
from fastapi import APIRouter

from appliance.admin.access import guarded
from appliance.records.sessions import TOKEN_ROLES
from appliance.site.settings import load_settings

OPEN = {"GET /healthz", "GET /login", "POST /login", "GET /static/{name:path}"}
ONES_OWN = {"POST /logout", "GET /account", "POST /account", "POST /account/language", "GET /api/session"}
# The first part of the paths that each role may reach. The rest is the admin's alone.
REACH = {
    "operator": {"", "live", "switches", "calls", "tasks", "diary", "chat", "settings", "metrics"},
    "auditor": {"", "live", "calls", "audit", "settings", "metrics"},
    "monitor": {"metrics"},
}
AUDITOR_MAY_POST = {"POST /calls", "POST /api/calls/search"}  # posted to keep names out of the address


@pytest.fixture(scope="module")
def panel(run_panel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("access")
    with run_panel(load_settings(state_dir=folder / "state", demo=True, key_file=folder / "key")) as panel:
        panel.tokens = {role: panel.with_token(role) for role in TOKEN_ROLES}
        yield panel


def walk(panel):
    """Each route that is not open, as its name, its method, an address for it and its roles."""
    routes = [
        (f"{method} {route.path}", method, re.sub(r"\{.*?\}", "1", route.path), route.app.rule.roles)
        for route in panel.app.routes
        for method in route.methods - {"HEAD"}
    ]
    assert {name for name, *_, roles in routes if "anonymous" in roles} == OPEN
    return [route for route in routes if route[0] not in OPEN]


def test_the_anonymous_are_refused_everywhere(panel):
    strangers = [panel.anonymous, panel.client(headers={"Authorization": "Bearer guess"})]
    strangers.append(panel.client(cookies={"wardphone": "guess"}))
    asked = [(method, path) for _, method, path, _ in walk(panel)]
    asked += [("GET", path) for path in ("/api", "/api/", "/api/none", "/docs", "/openapi.json", "/users/")]
    asked += [
        ("DELETE", "/api/calls"),
        ("OPTIONS", "/api/calls"),
        ("HEAD", "/audit"),
        ("GET", "/static/none.js"),
    ]
    for method, path in asked:
        for client in strangers:
            response = client.request(method, path)
            if path.startswith(("/api", "/metrics")):
                assert response.status_code == 401, path
            else:
                assert (response.status_code, response.headers["location"][:6]) == (303, "/login"), path


def test_each_wrong_role_is_refused_and_that_is_audited(panel):
    refusals, before = 0, len(panel.audited())
    for name, method, path, roles in walk(panel):
        assert "admin" in roles, f"{name} declares no roles"
        for role in set(TOKEN_ROLES) - roles:
            for client in filter(None, (panel.tokens[role], getattr(panel, role, None))):
                assert client.request(method, path).status_code == 403, (name, role)
                refusals += 1
    assert [action for _, action, _ in panel.audited()[before:]] == ["access.refused"] * refusals


def test_no_role_reaches_further_than_the_manual_says(panel):
    for name, method, path, roles in walk(panel):
        if name not in ONES_OWN:
            part = re.split(r"[/.]", path.removeprefix("/api"))[1]
            assert all(part in REACH[role] for role in roles - {"admin"}), name
            assert method == "GET" or part != "settings" or roles == {"admin"}, name
            assert method == "GET" or "auditor" not in roles or name in AUDITOR_MAY_POST, name


def test_each_right_role_is_let_in(panel):
    for name, method, path, roles in walk(panel):
        for role in roles if method == "GET" else ():
            response = getattr(panel, role, panel.tokens[role]).get(path)
            assert response.status_code in (200, 400, 404), (name, role)
            assert response.headers["cache-control"] == "no-store"
            assert "default-src 'none'" in response.headers["content-security-policy"]


def test_every_change_needs_the_sessions_own_csrf_token(panel):
    client, anothers = panel.logged_in("admin"), panel.operator.headers["x-csrf-token"]
    del client.headers["x-csrf-token"]
    for name, method, path, _ in walk(panel):
        for body in ({}, {"data": {"csrf": anothers}}, {"files": {"file": b"x"}}) if method != "GET" else ():
            assert client.request(method, path, **body).status_code == 403, name


def test_a_route_that_declares_nothing_is_closed_even_to_an_admin(panel):
    router = APIRouter()
    router.get("/forgotten")(lambda: "patient data")
    panel.app.routes.append(guarded(router.routes[0]))
    try:
        assert [client.get("/forgotten").status_code for client in (panel.admin, panel.anonymous)] == [
            403,
            303,
        ]
    finally:
        panel.app.routes.pop()


def test_the_login_page_has_all_that_it_links_to(panel):
    files = re.findall(r'(?:href|src)="(/[^"]+)"', panel.anonymous.get("/login").text)
    assert files
    assert all(panel.anonymous.get(file).status_code == 200 for file in files)
