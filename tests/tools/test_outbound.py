"""The outbound guard. Address rules meet a fake resolver and transport; TLS meets our own loopback server."""

import asyncio
import gzip
import logging
import socket
import ssl
from contextlib import asynccontextmanager

import httpx
import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from appliance.errors import Problem
from appliance.site.secrets import read_secret
from appliance.site.sections import outbound as section
from appliance.site.settings import load_settings
from appliance.tools.attempt import Unavailable
from appliance.tools.outbound import LARGEST_ANSWER, NotConnected, Outbound

HOST, OTHER = "ehr.hospital.test", "other.hospital.test"
URL = f"https://{HOST}/patients/Garcia?born=1965"
EXCEPTED = {"allow_public": [HOST], "allow_http": [HOST]}


class FakeNetwork:
    """Opens no socket, whatever the guard lets by."""

    def __init__(self, *addresses, answer=lambda _: httpx.Response(200), hosts=(HOST, OTHER), **rules):
        self.addresses, self.seen = list(addresses or ["10.0.0.7"]), []

        def handle(request):
            self.seen.append(request)
            return answer(request)

        async def resolve(_host):
            return self.addresses

        self.outbound = Outbound(section.Outbound(hosts=hosts, **rules), httpx.MockTransport(handle), resolve)

    def ask(self, url=URL, method="GET", **options):
        return asyncio.run(self.outbound.request(method, url, **options))

    def reaches(self, url=URL):
        try:
            return self.ask(url).is_success
        except NotConnected:
            assert not self.seen
            return False


@pytest.mark.parametrize(
    ("address", "allowed"),  # by https, by http, by https if public is excepted, by http if both are
    [
        *((each, "yyyy") for each in ("127.0.0.1", "::1", "::ffff:127.0.0.1")),
        *((each, "ynyy") for each in ("10.1.2.3", "172.31.0.1", "192.168.0.9", "fd12::1", "::ffff:10.0.0.1")),
        *((each, "nnyy") for each in ("203.0.113.5", "172.32.0.1", "100.64.0.1", "2001:db8::1")),
        *((each, "nnnn") for each in ("169.254.169.254", "::ffff:169.254.0.1", "fe80::1", "fd00:ec2::254")),
        *((each, "nnnn") for each in ("0.0.0.0", "::", "224.0.0.1", "255.255.255.255", "64:ff9b::a9fe:1")),
    ],
)
def test_which_addresses_a_listed_name_may_have(address, allowed):
    plain = URL.replace("https", "http")
    assert [each == "y" for each in allowed[::2]] == [
        FakeNetwork(address).reaches(),
        FakeNetwork(address, allow_public=[HOST]).reaches(),
    ]
    assert FakeNetwork(address, hosts=["localhost"]).reaches("http://localhost/") == (allowed[1] == "y")
    assert FakeNetwork(address, **EXCEPTED).reaches(plain) == (allowed[3] == "y")
    assert not FakeNetwork(address).reaches(plain)


@given(st.ip_addresses())
def test_no_global_address_is_reached_without_its_own_exception(address):
    reached = FakeNetwork(str(address), allow_public=[OTHER]).reaches()
    assert not (reached and (getattr(address, "ipv4_mapped", None) or address).is_global)


def test_the_address_that_was_checked_is_the_one_connected_to_and_is_checked_each_time():
    network = FakeNetwork("203.0.113.5", "10.0.0.7")
    network.ask()
    (request,) = network.seen
    assert (request.url.host, request.headers["host"]) == ("10.0.0.7", HOST)
    network.addresses = ["203.0.113.5"]
    with pytest.raises(NotConnected, match="allow_public"):
        network.ask()


@pytest.mark.parametrize(
    ("url", "cure"),
    [
        (f"https://{HOST}.elsewhere.test/", "outbound.hosts"),
        (f"https://{HOST}:8444/", "outbound.hosts"),
        ("http://127.0.0.1/", "outbound.hosts"),
        (f"https://{HOST}:8443@elsewhere.test/", "user or password"),
        (f"http://{HOST}:8443/", "allow_http"),
        ("https://203.0.113.5/", "allow_public"),
        (f"ftp://{HOST}:8443/", "write it as https"),
        (f"{HOST}/path", "write it as https"),
        ("https://[fd12::1]:99999/", "write it as https"),
        ("https://[oops/", "write it as https|outbound.hosts"),
    ],
)
def test_start_up_names_the_cure_and_nothing_is_sent(url, cure):
    network = FakeNetwork(hosts=[f"{HOST.upper()}:8443", "203.0.113.5", "[fd12::1]"])
    for good in (f"https://{HOST}:8443/r4", "https://[fd12::1]/"):
        network.outbound.check(good)
    with pytest.raises(Problem, match=cure):
        network.outbound.check(url)
    assert not network.reaches(url)


@pytest.mark.parametrize(
    ("toml", "cure"),
    [
        ('[outbound]\nhosts = ["https://ehr.test/fhir"]', "give each host alone"),
        ('[outbound]\nhosts = ["*.test"]', "give each host alone"),
        ('[outbound]\nallow_http = ["ehr.test"]', "not in hosts"),
        ('[fhir]\nurl = "ehr.test"', "give the server's base"),
        ('[fhir]\nurl = "https://ehr.test"\nclient_id = "a"', "give all three"),
    ],
)
def test_faulty_settings_name_the_cure(tmp_path, toml, cure):
    (tmp_path / "wardphone.toml").write_text(toml)
    with pytest.raises(Problem, match=cure):
        load_settings(state_dir=tmp_path)


def redirecting(location, status=307):
    def answer(request):
        return httpx.Response(200 if request.url.path == "/end" else status, headers={"location": location})

    return FakeNetwork(answer=answer)


@pytest.mark.parametrize(("location", "key"), [("/end", "secret"), (f"https://{OTHER}/end", None)])
def test_a_redirect_on_the_list_is_followed_and_headers_stay_with_their_origin(location, key):
    network = redirecting(location)
    assert network.ask(headers={"x-key": "secret"}).status_code == 200
    assert network.seen[1].headers.get("x-key") == key


@pytest.mark.parametrize(
    "location", ["https://elsewhere.test/end", f"http://{HOST}/end", "file:///end", "//:x"]
)
def test_a_redirect_off_the_list_is_not_followed(location):
    network = redirecting(location)
    with pytest.raises(Unavailable) as fault:
        network.ask()
    assert (len(network.seen), fault.type) == (1, Unavailable)


def test_a_write_is_never_redirected_and_a_loop_ends():
    network = redirecting("/end")
    assert network.ask(method="POST", json={}).status_code == 307
    assert network.ask(follow_redirects=False).status_code == 307
    assert len(network.seen) == 2
    assert redirecting("/again").ask().status_code == 307


def test_large_and_compressed_answers_are_refused():
    async def endless():
        while True:
            yield bytes(LARGEST_ANSWER // 4)

    packed = httpx.Response(200, headers={"content-encoding": "gzip"}, content=gzip.compress(b"small"))
    for answer, cause in ((httpx.Response(200, content=endless()), "MiB"), (packed, "compressed")):
        with pytest.raises(Unavailable, match=cause):
            FakeNetwork(answer=lambda _, answer=answer: answer).ask()


@asynccontextmanager
async def fake_https_server(certificate, reply=b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(context)

    async def serve(reader, writer):
        while await reader.read(4096) and reply is not False:
            writer.write(reply or b"")
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0, ssl=context) as server:
        yield server.sockets[0].getsockname()[1]


async def to_loopback(_host):
    return ["127.0.0.1"]


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    issuer, path = trustme.CA(), tmp_path_factory.mktemp("ca") / "ca.pem"
    issuer.cert_pem.write_to_path(path)
    return issuer, section.Outbound(hosts=(HOST, OTHER), ca_file=path)


def over_tls(rules, certificate, *hosts, timeout=30, headers=None, **server):
    async def ask():
        outbound = Outbound(rules, resolve=to_loopback)
        async with fake_https_server(certificate, **server) as port:
            try:
                urls = (URL.replace(HOST, f"{host}:{port}") for host in hosts)
                return [
                    (await outbound.request("GET", u, timeout=timeout, headers=headers)).text for u in urls
                ]
            finally:
                await outbound.close()

    return asyncio.run(ask())


def test_tls_is_verified_against_the_hospitals_ca_and_the_name(authority, monkeypatch, caplog):
    (issuer, rules), certificate = authority, authority[0].issue_cert(HOST)
    caplog.set_level(logging.DEBUG)
    with socket.socket() as unused_proxy:
        unused_proxy.bind(("127.0.0.1", 0))
        for variable in ("HTTPS_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(variable, f"http://127.0.0.1:{unused_proxy.getsockname()[1]}")
        assert over_tls(rules, certificate, HOST, HOST) == ["ok", "ok"]
    for arguments in (
        (rules, certificate, HOST, OTHER),  # not even on a connection that is open already
        (rules, issuer.issue_cert("127.0.0.1"), HOST),
        (rules, trustme.CA().issue_cert(HOST), HOST),
        (section.Outbound(hosts=(HOST,)), certificate, HOST),
    ):
        with pytest.raises(NotConnected, match="not trusted"):
            over_tls(*arguments)
    assert "Garcia" not in caplog.text


@pytest.mark.parametrize("reply", [None, False, b"Garcia is not HTTP\r\n\r\n"])
def test_a_request_that_left_is_in_doubt_and_its_fault_names_no_patient(authority, reply):
    issuer, rules = authority
    with pytest.raises(Unavailable, match=HOST) as fault:
        over_tls(rules, issuer.issue_cert(HOST), HOST, timeout=0.2, reply=reply)
    assert fault.type is Unavailable
    assert "Garcia" not in str(fault.value)


@pytest.mark.parametrize("value", ["Garcia\r\nx-admin: yes", "García"])
def test_a_header_that_http_cannot_carry_is_not_sent(authority, value):
    issuer, rules = authority
    with pytest.raises(NotConnected, match="cannot carry"):
        over_tls(rules, issuer.issue_cert(HOST), HOST, headers={"x-name": value})


def test_a_closed_port_is_known_to_have_had_nothing():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/"
        with pytest.raises(NotConnected, match="took no connection"):
            asyncio.run(Outbound(section.Outbound(hosts=("127.0.0.1",))).request("POST", url))


def test_a_faulty_ca_file_stops_the_start(tmp_path):
    (tmp_path / "text").write_text("not a certificate")
    for name, cause in (("text", "no PEM certificate"), ("absent", "No such file")):
        with pytest.raises(Problem, match=cause):
            FakeNetwork(ca_file=tmp_path / name).outbound.check(URL)


def test_a_secret_is_a_file_in_the_secrets_folder(tmp_path):
    settings = load_settings(state_dir=tmp_path, secrets_dir=tmp_path)
    files = {"token": "abc\r\n".encode("utf-8-sig"), "empty": b"\n", "wide": "abc".encode("utf-16")}
    for name, content in (files | {"large": bytes(70_000)}).items():
        (tmp_path / name).write_bytes(content)
    assert read_secret(settings, "token") == "abc"
    causes = {"empty": "is empty", "wide": "not UTF-8", "large": "KiB", "absent": "No such file"}
    for name, cause in (causes | {f"../{tmp_path.name}/token": "not a plain file name"}).items():
        with pytest.raises(Problem, match=cause):
            read_secret(settings, name)
