"""Host names, other sites, TLS, the size of a request, and failures."""

import socket
import ssl
import tempfile
from typing import Annotated

import httpx
import pytest
import trustme
from fastapi import APIRouter, Form

from appliance.admin.access import allow, guarded
from appliance.admin.process import create_server
from appliance.admin.web import Panel
from appliance.errors import Problem
from appliance.site.settings import load_settings

LIMIT = 3_000_000


def settings_in(folder, **admin):
    return load_settings(state_dir=folder / "state", demo=True, key_file=folder / "key", admin=admin)


@pytest.fixture(scope="module")
def panel(run_panel, tmp_path_factory):
    router = APIRouter(dependencies=[allow("admin", most_bytes=LIMIT)])

    @router.post("/api/upload")
    async def upload(panel: Panel, count: Annotated[int, Form()] = 0):
        file = await panel.upload()
        return [file.name, len(file.data)]

    @router.get("/bug")
    async def bug(name: str):
        raise KeyError(name)

    with run_panel(settings_in(tmp_path_factory.mktemp("gate"), names=["Phone.example.org"])) as panel:
        panel.app.routes.extend(map(guarded, router.routes))
        yield panel


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("localhost:9", "[::1]:9", "127.0.0.1", "phone.example.org.")),
        *((host, 421) for host in ("rebound.example", "localhost.rebound.example", "127.0.0.1.example", "[")),
    ],
)
def test_only_our_own_names_are_answered(panel, host, status):
    assert panel.admin.get("/api/session", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]
)
def test_another_site_cannot_log_a_browser_in(panel, headers):
    form = {"username": "admin", "password": panel.password}
    assert panel.client().post("/login", data=form, headers=headers).status_code == 403


def test_an_upload_never_touches_the_disk(panel, monkeypatch):
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", lambda _: pytest.fail("it went to a file"))
    response = panel.admin.post("/api/upload", files={"file": ("../lists/patients.csv", bytes(2_000_000))})
    assert response.json() == ["patients.csv", 2_000_000]


def test_an_oversized_upload_is_refused_before_it_is_sent(panel):
    cookie = panel.admin.cookies["wardphone"]
    head = f"POST /api/upload HTTP/1.1\r\nHost: localhost\r\nCookie: wardphone={cookie}\r\n"
    with socket.create_connection(("127.0.0.1", httpx.URL(panel.url).port), 30) as connection:
        connection.sendall(f"{head}Content-Length: {LIMIT + 1}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 413"
    response = panel.admin.post("/api/upload", content=iter([bytes(LIMIT), b"!"]))  # of no stated length
    assert (response.status_code, "limit of 3 MB" in response.text) == (413, True)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (
            {"content": b"rubbish", "headers": {"Content-Type": "multipart/form-data; boundary=x"}},
            "multipart",
        ),
        ({"data": {"file": "text"}}, "No file was chosen"),
        ({"data": {"count": "Maria"}}, "count: Input should be a valid integer"),
    ],
)
def test_a_broken_form_gets_its_cause_and_no_echo(panel, body, cause):
    response = panel.admin.post("/api/upload", **body)
    assert (response.status_code, cause in response.text, "Maria" in response.text) == (400, True, False)


def test_a_bug_logs_its_place_and_not_its_data(panel, caplog):
    response = panel.admin.get("/bug", params={"name": "Zubiri"})
    ours = "".join(record.getMessage() for record in caplog.records if not record.name.startswith("http"))
    assert (response.status_code, "KeyError" in ours, "Zubiri" in ours + response.text) == (500, True, False)


def test_static_files_stay_within_their_folder(panel):
    assert panel.admin.get("/static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.7"])
def test_off_loopback_it_will_not_start_without_tls(tmp_path, address):
    with pytest.raises(Problem, match="needs TLS"):
        settings_in(tmp_path, address=address)


@pytest.fixture
def certified(tmp_path):
    authority = trustme.CA()
    leaf = authority.issue_cert("127.0.0.1", "phone.example.org")
    leaf.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    leaf.private_key_pem.write_to_path(tmp_path / "key.pem")
    return authority, settings_in(
        tmp_path, tls_certificate=tmp_path / "cert.pem", tls_key=tmp_path / "key.pem"
    )


def test_over_tls_the_cookie_is_secure_and_the_certificate_names_the_host(run_panel, certified):
    authority, settings = certified
    authority.configure_trust(trust := ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    with run_panel(settings) as panel:
        client = panel.client(verify=trust, headers={"Host": "phone.example.org"})
        response = client.post("/login", data={"username": "admin", "password": panel.password})
        assert response.headers["set-cookie"].startswith("__Host-wardphone=")
        assert all(
            flag in response.headers["set-cookie"] for flag in ("Secure", "HttpOnly", "SameSite=strict")
        )
        assert "max-age" in response.headers["strict-transport-security"]
        assert client.get("/api/session").json()["name"] == "admin"
        with pytest.raises(httpx.TransportError):
            client.get(f"{panel.url.replace('https', 'http')}/healthz")


def test_a_wrong_or_missing_tls_key_is_explained(certified):
    authority, settings = certified
    authority.issue_cert("other.example").private_key_pem.write_to_path(settings.admin.tls_key)
    with pytest.raises(Problem, match="not a certificate and its key"):
        create_server(settings)
    settings.admin.tls_key.unlink()
    with pytest.raises(Problem, match=r"key\.pem: No such file"):
        create_server(settings)
