"""Our extension: its registration, and the calls that arrive at it."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import pjsua2 as pj

from sip.call import Call

QUIET_SECONDS = 4  # SIP itself waits 32 s before it calls a registrar unreachable
REFUSED_RETRY_SECONDS = 120  # PBXs ban an address that keeps giving a wrong password
RTP_PORTS = (40000, 2000)  # the first, and how many


@dataclass(frozen=True)
class Registrar:
    host: str
    port: int
    extension: str
    password: str = field(repr=False)
    expires: int
    retry: int


class Account(pj.Account):  # type: ignore[misc]
    def __init__(
        self, address: str, transport_id: int, registrar: Registrar | None, on_call: Callable[[Call], None]
    ) -> None:
        super().__init__()
        self.calls: list[Call] = []
        self.registered = registrar is None
        self.fault: str | None = None  # why we are not registered, with the cure
        self._registrar, self._on_call = registrar, on_call
        self._asked_at, self._retry_at = time.monotonic(), float("inf")
        config = pj.AccountConfig()
        config.idUri = f"sip:wardphone@{address}"
        config.sipConfig.transportId = transport_id
        transport = config.mediaConfig.transportConfig
        transport.boundAddress = transport.publicAddress = address
        transport.port, transport.portRange = RTP_PORTS
        transport.randomizePort = True
        config.mediaConfig.ipv6Use = config.sipConfig.ipv6Use = pj.PJSUA_IPV6_DISABLED
        config.mediaConfig.lockCodecEnabled = False
        if registrar:
            config.idUri = f"sip:{registrar.extension}@{registrar.host}"
            config.regConfig.registrarUri = f"sip:{registrar.host}:{registrar.port}"
            config.regConfig.timeoutSec = registrar.expires
            config.regConfig.retryIntervalSec = 0  # pjsua gives up on some codes; `tend` never does
            config.regConfig.unregWaitMsec = 1000
            credentials = pj.AuthCredInfo("digest", "*", registrar.extension, 0, registrar.password)
            config.sipConfig.authCreds.append(credentials)
        self.create(config, True)

    def tend(self) -> None:
        """Call after each poll."""
        self.calls = [call for call in self.calls if not call.over]
        now = time.monotonic()
        if not self.registered and not self.fault and now - self._asked_at > QUIET_SECONDS:
            self.fault = self._explain(pj.PJSIP_SC_REQUEST_TIMEOUT, "")
        if now >= self._retry_at and self._registrar:
            self._retry_at = now + self._registrar.retry
            with suppress(pj.Error):  # one is still under way
                self.setRegistration(True)

    def onRegState(self, state: pj.OnRegStateParam) -> None:
        assert self._registrar
        self.registered = state.status == pj.PJ_SUCCESS and state.code // 100 == 2 and state.expiration > 0
        self.fault = None if state.code // 100 == 2 else self._explain(state.code, state.reason)
        wait = REFUSED_RETRY_SECONDS if state.code in (401, 403, 407) else self._registrar.retry
        self._retry_at = float("inf") if self.registered else time.monotonic() + wait

    def onIncomingCall(self, incoming: pj.OnIncomingCallParam) -> None:
        source = incoming.rdata.srcAddress
        host = f"{self._registrar.host}:{self._registrar.port}" if self._registrar else source
        self.calls.append(Call(self, incoming.callId, incoming.rdata.wholeMsg, host))
        self._on_call(self.calls[-1])

    def _explain(self, code: int, reason: str) -> str:
        assert self._registrar
        pbx, extension = (
            f"The PBX at {self._registrar.host}:{self._registrar.port}",
            self._registrar.extension,
        )
        if code in (401, 403, 407):
            return f"{pbx} refused the password for {extension}; correct pbx.password or pbx.extension."
        if code == 404:
            return f"{pbx} has no extension {extension}; create it there, or correct pbx.extension."
        if code in (408, 503):
            return f"{pbx} is unreachable; check pbx.host, pbx.port and any firewall between. Still trying."
        return f"{pbx} refused to register extension {extension} ({code} {reason}); look in the PBX's log."
