"""Our identity towards one peer: its registration there, and the calls that arrive for it."""

import time
from collections.abc import Callable
from contextlib import suppress

import pjsua2 as pj

from sip import transport
from sip.config import Config, Peer

QUIET_SECONDS = 4  # SIP itself waits 32 s before it calls a registrar unreachable
REFUSED_RETRY_SECONDS = 120  # PBXs ban an address that keeps giving a wrong password
NEVER = float("inf")
SRTP = {
    "required": pj.PJMEDIA_SRTP_MANDATORY,
    "optional": pj.PJMEDIA_SRTP_OPTIONAL,
    "off": pj.PJMEDIA_SRTP_DISABLED,
}


class Account(pj.Account):  # type: ignore[misc]
    def __init__(
        self,
        config: Config,
        address: str,
        transport_id: int,
        registrar: Peer | None,
        on_call: Callable[[pj.OnIncomingCallParam], None],
    ) -> None:
        super().__init__()
        self.uri = f"sip:{config.user}@{(registrar.domain or registrar.host) if registrar else address}"
        self.registered = False
        self.fault: str | None = None  # why we are not registered, with the cure
        self._config, self._registrar, self._on_call = config, registrar, on_call
        self._wanted = False
        self._asked_at = self._retry_at = NEVER
        self.create(self._describe(address, transport_id))

    def keep_registered(self, wanted: bool) -> None:
        """Call after each poll."""
        assert self._config.login
        now = time.monotonic()
        if wanted != self._wanted:
            self._wanted, self.fault = wanted, None
            self._asked_at, self._retry_at = NEVER, now
        if now - self._asked_at > QUIET_SECONDS:
            self.registered, self._asked_at = False, NEVER
            self.fault = self.fault or self._explain(pj.PJSIP_SC_REQUEST_TIMEOUT, "")
        if now >= self._retry_at and (wanted or self.registered):
            self._retry_at = now + self._config.login.retry
            with suppress(pj.Error):  # one is still under way
                self.setRegistration(wanted)

    def connection_lost(self) -> None:
        """The PBX reaches us over the connection that we registered on, so it needs a new one."""
        if self.registered:
            self._retry_at = min(self._retry_at, time.monotonic() + 1)

    def onRegStarted(self, started: pj.OnRegStartedParam) -> None:
        if started.renew:
            self._asked_at = min(self._asked_at, time.monotonic())

    def onRegState(self, state: pj.OnRegStateParam) -> None:
        assert self._config.login
        accepted = state.status == pj.PJ_SUCCESS and state.code // 100 == 2
        self.registered, self._asked_at = accepted and state.expiration > 0, NEVER
        self.fault = None if accepted else self._explain(state.code, state.reason)
        wait = REFUSED_RETRY_SECONDS if state.code in (401, 403, 407) else self._config.login.retry
        if self.registered and self._wanted:
            wait = state.expiration / 2  # before pjsua renews it, which it does without telling us
        self._retry_at = time.monotonic() + wait

    def onIncomingCall(self, incoming: pj.OnIncomingCallParam) -> None:
        self._on_call(incoming)

    def _describe(self, address: str, transport_id: int) -> pj.AccountConfig:
        config, account = self._config, pj.AccountConfig()
        account.idUri = self.uri
        account.sipConfig.transportId = transport_id
        account.callConfig.timerUse = pj.PJSUA_SIP_TIMER_ALWAYS  # it is what ends a call left on hold
        account.callConfig.timerSessExpiresSec = config.session_expires
        account.natConfig.sipOutboundUse = False
        media = account.mediaConfig
        media.ipv6Use = account.sipConfig.ipv6Use = pj.PJSUA_IPV6_DISABLED
        media.lockCodecEnabled = False
        media.srtpUse, media.srtpSecureSignaling = SRTP[config.srtp], 0
        rtp, (first, last) = media.transportConfig, config.rtp_ports
        rtp.boundAddress = rtp.publicAddress = address
        rtp.port, rtp.portRange, rtp.randomizePort = first, last - first - 1, True  # RTCP takes the next
        transport.mark(rtp.qosParams, config.media_dscp)
        if self._registrar and config.login:
            registration = account.regConfig
            registration.registrarUri, registration.timeoutSec = self._registrar.uri(), config.login.expires
            registration.registerOnAdd = False
            registration.retryIntervalSec = 0  # pjsua gives up on some codes, and we never do
            credentials = pj.AuthCredInfo("digest", "*", config.login.name, 0, config.login.password)
            account.sipConfig.authCreds.append(credentials)
            if self._registrar.domain:
                account.sipConfig.proxies.append(self._registrar.route)
        return account

    def _explain(self, code: int, reason: str) -> str:
        assert self._registrar
        pbx, extension = f"The PBX at {self._registrar}", self._config.user
        if code in (401, 403, 407):
            return (
                f"{pbx} refused the password for {extension}; "
                "correct pbx.password, pbx.auth_name or pbx.extension."
            )
        if code == 404:
            return f"{pbx} has no extension {extension}; create it there, or correct pbx.extension."
        if "certificate" in reason.lower():
            return (
                f"{pbx} has a certificate that is not trusted, has expired or does not name "
                f"{self._registrar.host}; renew it, or put its authority's certificate in sip.ca_file."
            )
        if code in (408, 502, 503):
            return (
                f"{pbx} is unreachable over {self._config.transport.upper()}; "
                "check pbx.host, pbx.port, sip.transport and any firewall between. Still trying."
            )
        return f"{pbx} refused to register extension {extension} ({code} {reason}); look in the PBX's log."
