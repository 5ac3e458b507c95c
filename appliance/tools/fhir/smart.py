"""SMART backend authorisation: a signed assertion buys a short-lived token."""

import asyncio
import time
import uuid

import jwt
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import BaseModel, Field, ValidationError

from appliance.errors import Problem
from appliance.site.sections.outbound import Fhir
from appliance.tools.attempt import Unavailable
from appliance.tools.outbound import Outbound

ASSERTION_SECONDS = 240  # 300 is the most allowed, and the server's clock may be behind ours
RENEW_AT = 0.8  # of a token's life


class _Discovery(BaseModel):
    token_endpoint: str


class _Grant(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float = 300


class Tokens:
    def __init__(self, outbound: Outbound, fhir: Fhir, pem: str) -> None:
        self._outbound, self._fhir = outbound, fhir
        self._key, self._algorithm = _signing_key(pem)
        self._token_url = fhir.token_url
        self._token, self._renew_at = "", 0.0
        self._fetching = asyncio.Lock()

    async def get(self, rejected: str = "") -> str:
        async with self._fetching:
            now = asyncio.get_running_loop().time()
            if self._token in ("", rejected) or now >= self._renew_at:
                grant = await self._fetch()
                self._token, self._renew_at = grant.access_token, now + RENEW_AT * grant.expires_in
            return self._token

    async def _fetch(self) -> _Grant:
        fhir = self._fhir
        url = self._token_url or await self._discover()
        claims = {
            "iss": fhir.client_id,
            "sub": fhir.client_id,
            "aud": url,
            "exp": int(time.time()) + ASSERTION_SECONDS,
            "jti": uuid.uuid4().hex,
        }
        form = {
            "grant_type": "client_credentials",
            "scope": fhir.scope,
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": jwt.encode(claims, self._key, self._algorithm, {"kid": fhir.key_id}),
        }
        answer = await self._outbound.request(
            "POST", url, headers={"accept": "application/json"}, data=form, timeout=fhir.timeout_seconds
        )
        self._token_url = url  # only now, so that one which cannot be reached is asked for again
        try:
            return _Grant.model_validate_json(answer.content)
        except ValidationError:
            raise Unavailable(
                f"the FHIR server gave no token (HTTP {answer.status_code}); "
                "check fhir.client_id, fhir.key_id, fhir.scope, the key and the clock"
            ) from None

    async def _discover(self) -> str:
        answer = await self._outbound.request(
            "GET",
            f"{self._fhir.url}/.well-known/smart-configuration",
            headers={"accept": "application/json"},
            timeout=self._fhir.timeout_seconds,
        )
        try:
            return _Discovery.model_validate_json(answer.content).token_endpoint
        except ValidationError:
            raise Unavailable(
                f"the FHIR server named no token endpoint (HTTP {answer.status_code}); set fhir.token_url"
            ) from None


def _signing_key(pem: str) -> tuple[rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey, str]:
    try:
        key = load_pem_private_key(pem.encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise Problem(
            "The secret that fhir.private_key names is no usable key; save a private key there, "
            "in PEM with no passphrase."
        ) from None
    if isinstance(key, rsa.RSAPrivateKey) and key.key_size >= 2048:
        return key, "RS384"
    if isinstance(key, ec.EllipticCurvePrivateKey) and isinstance(key.curve, ec.SECP384R1):
        return key, "ES384"
    raise Problem("SMART cannot use the key in fhir.private_key; make one of RSA (2048 bits up) or EC P-384.")
