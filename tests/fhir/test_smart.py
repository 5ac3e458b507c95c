"""SMART backend authorisation, against a fake that checks each assertion and token."""

import asyncio
import time
from datetime import date

import httpx
import jwt
import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from appliance.errors import Problem
from appliance.tools.attempt import Unavailable
from tests.fhir.clinic import demo_resources
from tests.fhir.desk import attempt

TOKEN_URL = "http://127.0.0.1/auth/token"


class FakeAuthority:
    """Stands in front of the fake FHIR server, as its `fault`."""

    def __init__(self, key, algorithm):
        self._key, self._algorithm = key.public_key(), algorithm
        self.token_url, self.discoveries, self.issued, self.valid = TOKEN_URL, 0, [], set()
        self.client = "wardphone"

    def __call__(self, request):
        if request.url.path == "/fhir/.well-known/smart-configuration":
            self.discoveries += 1
            return httpx.Response(200, json={"token_endpoint": self.token_url})
        if request.url == TOKEN_URL:
            return self._grant(httpx.QueryParams(request.content.decode()))
        return None if request.headers.get("authorization") in self.valid else 401

    def _grant(self, form):
        assertion = form["client_assertion"]
        claims = jwt.decode(assertion, self._key, [self._algorithm], audience=TOKEN_URL)
        assert jwt.get_unverified_header(assertion) == {"alg": self._algorithm, "kid": "k1", "typ": "JWT"}
        assert form["grant_type"] == "client_credentials"
        assert form["client_assertion_type"] == "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
        assert "system/Slot" in form["scope"]
        assert claims["exp"] <= time.time() + 300
        assert claims["jti"] not in self.issued
        if not claims["iss"] == claims["sub"] == self.client:
            return httpx.Response(400, json={"error": "invalid_client"})
        self.issued.append(claims["jti"])
        self.valid.add(f"Bearer t{len(self.issued)}")
        return httpx.Response(200, json={"access_token": f"t{len(self.issued)}", "expires_in": 300})


@pytest.fixture
def signed_in(open_desk, tmp_path):
    def open_(key=None, algorithm="ES384", lock=None, **fhir):
        key = key or ec.generate_private_key(ec.SECP384R1())
        text = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, lock or pem.NoEncryption())
        (tmp_path / "fhir.pem").write_bytes(text)
        fhir |= {"client_id": "wardphone", "private_key": "fhir.pem", "key_id": "k1"}
        desk = open_desk("fake_fhir", demo_resources(), **fhir)
        desk.server.fault = FakeAuthority(key, algorithm)
        return desk, desk.server.fault

    return open_


@pytest.mark.parametrize("algorithm", ["RS384", "ES384"])
def test_one_token_serves_all_callers_until_it_is_nearly_spent(signed_in, algorithm):
    desk, authority = signed_in(algorithm == "RS384" and rsa.generate_private_key(65537, 2048), algorithm)

    async def ten_callers():
        return await asyncio.gather(*(desk.scheduler.patients(date(1965, 9, 15), "") for _ in range(10)))

    assert all(desk.run(ten_callers()))
    desk.loop.now += 200
    assert (desk.apply(desk.free()[0]), len(authority.issued)) == ("booked", 1)
    desk.loop.now += 60
    assert (len(desk.booked()), len(authority.issued), authority.discoveries) == (1, 2, 1)


def test_a_token_revoked_in_mid_booking_is_renewed(signed_in):
    desk, authority = signed_in(token_url=TOKEN_URL)
    desk.server.on_commit = lambda _: authority.valid.clear()
    assert (desk.apply(desk.free()[0]), len(desk.booked()), authority.discoveries) == ("booked", 1, 0)


def test_a_creation_that_got_no_token_is_known_not_to_have_happened(signed_in):
    (desk, authority), booking = signed_in(), attempt()
    wanted = desk.free()[0]
    desk.server.on_commit = lambda _: vars(authority).update(valid=set(), client="another")
    with pytest.raises(Unavailable, match=r"check fhir\.client_id"):
        desk.apply(wanted, trying=booking)
    authority.client = "wardphone"
    desk.server.on_commit = lambda _: None
    assert (desk.apply(wanted, trying=booking), len(desk.booked())) == ("booked", 1)


def test_no_assertion_goes_to_a_token_endpoint_that_is_not_listed(signed_in):
    desk, authority = signed_in()
    authority.token_url = "https://login.elsewhere.test/token"
    with pytest.raises(Unavailable, match="not on the allow-list"):
        desk.booked()
    assert len(desk.server.requests) == 1
    authority.token_url = TOKEN_URL
    assert desk.booked() == []


def test_a_server_without_discovery_names_the_setting(signed_in):
    desk, _ = signed_in()
    desk.server.fault = lambda _: 404
    with pytest.raises(Unavailable, match=r"set fhir\.token_url"):
        desk.booked()


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ({"key": ec.generate_private_key(ec.SECP256R1())}, "P-384"),
        ({"lock": pem.BestAvailableEncryption(b"fictional")}, "no passphrase"),
    ],
)
def test_a_key_that_cannot_be_used_stops_the_start(signed_in, options, cure):
    with pytest.raises(Problem, match=cure):
        signed_in(**options)
