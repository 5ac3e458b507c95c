"""Every way to connect to a real Asterisk, under a fake core."""

import socket
import ssl
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import trustme

from appliance.events import HoldChanged
from appliance.lab.caller import Caller
from appliance.lab.signalling import CallRefused
from appliance.media import messages as m
from tests.pbx.asterisk import ADDRESS, PASSWORD, asterisk, eventually
from tests.pbx.fake_core import media, talk_and_transfer

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("head_start")]
HOST = ADDRESS[0]
TLS_PORTS = {"good": 5061, "stranger": 5063, "misnamed": 5065, "expired": 5067}
EXTENSIONS = {
    "6101": "media_encryption=sdes\nrewrite_contact=yes\nmoh_passthrough=yes",
    "6102": "rewrite_contact=yes\ndtmf_mode=info",
    "6103": "",
    "6104": "rewrite_contact=yes",
}
TRUNKS = {"udp": 5080, "tcp": 5082, "tls": 5084}


@pytest.fixture(scope="module")
def certificates(pbx_root):
    authority = trustme.CA()
    issued = {
        "good": authority.issue_cert(HOST, common_name=HOST),
        "stranger": trustme.CA().issue_cert(HOST),
        "misnamed": authority.issue_cert("another.example"),
        "expired": authority.issue_cert(HOST, not_after=datetime.fromisoformat("2020-01-01")),
    }
    with TemporaryDirectory(dir=pbx_root / "tmp") as folder:
        authority.cert_pem.write_to_path(Path(folder, "ca.pem"))
        for name, certificate in issued.items():
            certificate.private_key_and_cert_chain_pem.write_to_path(Path(folder, f"{name}.pem"))
        yield Path(folder)


@pytest.fixture(scope="module")
def pbx(pbx_root, certificates):
    inside = Path("/") / certificates.relative_to(pbx_root)
    pjsip, dialplan = f"[tcp]\ntype=transport\nprotocol=tcp\nbind={HOST}:5060\n", ""
    for name, port in TLS_PORTS.items():
        pjsip += (
            f"[{name}]\ntype=transport\nprotocol=tls\nbind={HOST}:{port}\nmethod=tlsv1_2\n"
            f"cert_file={inside}/{name}.pem\npriv_key_file={inside}/{name}.pem\nca_list_file={inside}/ca.pem\n"
        )
    for number, extra in EXTENSIONS.items():
        pjsip += (
            f"[{number}](phone)\nauth={number}\naors={number}\n{extra}\n"
            f"[{number}]\ntype=auth\nusername=login-{number}\npassword={PASSWORD}\n"
            f"[{number}]\ntype=aor\nmax_contacts=1\nremove_existing=yes\n"
        )
        dialplan += f"exten => {number},1,Dial(PJSIP/{number},20)\n same => n,Hangup()\n"
    for kind, port in TRUNKS.items():
        secure = "media_encryption=sdes\ntransport=good" if kind == "tls" else ""
        pjsip += (
            f"[{kind}-trunk](phone)\naors={kind}-trunk\n{secure}\n"
            f"[{kind}-trunk]\ntype=aor\ncontact=sip:{HOST}:{port}\\;transport={kind}\n"
        )
        dialplan += f"exten => {port},1,Dial(PJSIP/7001@{kind}-trunk,20)\n same => n,Hangup()\n"
    with asterisk(pbx_root, pjsip, dialplan) as pbx:
        yield pbx


def login(number, **more):
    return {"host": HOST, "extension": number, "auth_name": f"login-{number}", "password": PASSWORD, **more}


def tls(certificates, own=None, **more):
    files = dict.fromkeys(("certificate", "private_key"), own and certificates / f"{own}.pem")
    return {"transport": "tls", "ca_file": certificates / "ca.pem", **files, **more}


def test_tls_with_srtp(pbx, installed, certificates):
    """The PBX takes nothing but SRTP from this extension."""
    with media(installed, pbx=login("6101"), sip=tls(certificates)) as core:
        assert "transport=TLS" in pbx.ask("pjsip show aor 6101")
        talk_and_transfer(core, "6101")
        with Caller(ADDRESS, "6101", number="patient") as caller:
            call = core.heard(m.Incoming)[-1].call
            for count, direction in enumerate(("sendonly", "sendrecv"), 1):
                caller.wait(0.2)
                caller.offer(direction)
                assert caller.wait_until(lambda n=count: len(core.events(call, HoldChanged)) == n, 5)
            resumed = caller.now
            assert caller.wait_until(lambda: caller.observer.audible_seconds(resumed, caller.now) > 0.2, 5)


def test_with_tls_a_call_in_the_clear_is_refused_unless_srtp_is_optional(pbx, installed, certificates):
    with media(installed, pbx=login("6104"), sip=tls(certificates)) as core:
        with pytest.raises(CallRefused):
            Caller(ADDRESS, "6104", number="patient")
        assert not core.heard(m.Incoming)
    with media(installed, pbx=login("6104"), sip=tls(certificates, srtp="optional")) as core:
        talk_and_transfer(core, "6104")


@pytest.mark.parametrize("certificate", ["stranger", "misnamed", "expired"])
def test_a_wrong_certificate_is_refused(pbx, installed, certificates, certificate):
    settings = {"pbx": login("6101", port=TLS_PORTS[certificate]), "sip": tls(certificates)}
    with media(installed, wait=False, **settings) as core:
        assert eventually(lambda: "sip.ca_file" in (core.fault or "")), core.fault
        assert not pbx.knows_us("6101")


def test_tcp_with_keys_by_info(pbx, installed):
    with media(installed, pbx=login("6102"), sip={"transport": "tcp"}) as core:
        talk_and_transfer(core, "6102")
        with pytest.raises(TimeoutError):
            socket.create_connection(core.address, 0.5, ("127.0.0.2", 0))


def test_an_outbound_proxy_stands_before_a_domain_that_need_not_resolve(pbx, installed):
    with media(installed, pbx=login("6103", host="hospital.example", proxy=HOST)) as core:
        talk_and_transfer(core, "6103")


def test_a_missing_auth_name_is_named_in_the_fault(pbx, installed):
    with media(installed, wait=False, pbx=login("6103", auth_name=None)) as core:
        assert eventually(lambda: "pbx.auth_name" in (core.fault or "")), core.fault


@pytest.mark.parametrize("transport", TRUNKS)
def test_a_trunk_passes_on_the_dialled_number(pbx, installed, certificates, transport):
    sip = (tls(certificates, "good") if transport == "tls" else {}) | {"transport": transport}
    trunk = {"peers": ["127.0.0.3", HOST], "number": f"{transport}-trunk"}
    with media(installed, trunk=trunk, sip=sip | {"port": TRUNKS[transport]}) as core:
        assert talk_and_transfer(core, TRUNKS[transport]) == "7001"


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion.TLSv1")
def test_a_tls_trunk_wants_version_1_2_and_a_certificate_that_it_trusts(installed, certificates):
    def is_answered(own, version):
        context = ssl.create_default_context(cafile=certificates / "ca.pem")
        context.set_ciphers("DEFAULT@SECLEVEL=0")
        context.minimum_version = context.maximum_version = version
        if own:
            context.load_cert_chain(certificates / f"{own}.pem")
        request = (
            f"OPTIONS sip:{HOST} SIP/2.0\r\nVia: SIP/2.0/TLS {HOST};branch=z9hG4bK1\r\nCall-ID: 1\r\n"
            f"From: <sip:{HOST}>;tag=1\r\nTo: <sip:{HOST}>\r\nCSeq: 1 OPTIONS\r\nContent-Length: 0\r\n\r\n"
        )
        try:
            with context.wrap_socket(socket.create_connection(core.address, 5), server_hostname=HOST) as link:
                link.sendall(request.encode())
                return link.recv(4096).startswith(b"SIP/2.0")
        except OSError:
            return False

    with media(installed, trunk={"peers": [HOST]}, sip=tls(certificates, "good")) as core:
        for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
            answered = [own for own in (None, "stranger", "expired", "good") if is_answered(own, version)]
            assert answered == ["good"]
        assert not is_answered("good", ssl.TLSVersion.TLSv1_1)
