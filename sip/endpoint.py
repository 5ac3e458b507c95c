"""The SIP stack. One thread creates it, polls it and closes it; pjsua aborts on any other."""

import ctypes
import time
from collections.abc import Mapping

import pjsua2 as pj

from sip import SipError, network, transport
from sip.account import Account
from sip.audio_port import FRAME_MS, RATE
from sip.call import UNAVAILABLE, Call
from sip.config import Config, Peer
from sip.invitation import Invitation

LOOPBACK = "127.0.0.1"
CALL_SLOTS = 128
TEND_EVERY = 0.5  # seconds
SETTLE_WITHIN = 0.2  # BYEs are answered, and ports leave the bridge, in their own time
UNREGISTER_WITHIN = 1.5

_library = ctypes.CDLL(pj._pjsua2.__file__)


class Endpoint(pj.Endpoint):  # type: ignore[misc]
    def __init__(self, config: Config, dead_media: float) -> None:
        self._config, self._dead_media = config, dead_media
        self._addresses = {peer: network.addresses_of(peer.host) for peer in config.peers}
        admitted = [address for addresses in self._addresses.values() for address in addresses] or [LOOPBACK]
        address = network.address_towards(admitted[0], config.peers[0].port) if config.peers else LOOPBACK
        self._calls: list[Call] = []
        self._arrivals: list[tuple[Call, Invitation]] = []
        self._accounts: dict[Peer | None, Account] = {}
        self._tended = 0.0
        super().__init__()
        self._start()
        try:
            transport_id = transport.listen(self, config, address, admitted)
        except SipError:
            self.libDestroy()
            raise
        self.libStart()
        self.audDevManager().setNullDev()  # its clock drives the bridge
        for codec in self.codecEnum2():
            name = codec.codecId.split("/")[0]
            priority = 200 - config.codecs.index(name) if name in config.codecs else 0
            self.codecSetPriority(codec.codecId, priority)
        for registrar in config.peers if config.login else [None]:
            self._accounts[registrar] = Account(config, address, transport_id, registrar, self._arrive)

    @property
    def registrar(self) -> Peer | None:
        """Where we are registered."""
        return next((peer for peer, account in self._accounts.items() if account.registered), None)

    @property
    def faults(self) -> list[str]:
        """Why each registrar that was tried does not have us."""
        return [account.fault for account in self._accounts.values() if account.fault]

    def poll(self, milliseconds: int) -> list[tuple[Call, Invitation]]:
        """Returns the calls that have arrived, and that pjsua has not already had to refuse."""
        self.libHandleEvents(milliseconds)
        if (now := time.monotonic()) - self._tended > TEND_EVERY:
            self._tended = now
            for call in self._calls:
                call.tend(now, self._dead_media)
        self._calls = [call for call in self._calls if not call.over]
        arrivals, self._arrivals = self._arrivals, []
        return [(call, invitation) for call, invitation in arrivals if not call.over]

    def keep_registered(self, wanted: bool) -> None:
        """A backup has us only while those before it will not."""
        for account in self._accounts.values() if self._config.login else ():
            account.keep_registered(wanted)
            wanted = wanted and account.fault is not None

    def answer_options(self, available: bool) -> None:
        ctypes.c_int.in_dll(_library, "pjsua_options_code").value = 200 if available else UNAVAILABLE

    def dial(self, beside: Call, number: str, name: str, headers: Mapping[str, str]) -> Call:
        """Calls a number through the peer that `beside` came from, which alone can join the two."""
        self._calls.append(call := Call(beside.account, beside.peer))
        call.dial(number, f'"{name}" <{beside.account.uri}>', headers)
        return call

    def close(self) -> None:
        """The order matters: hang up, drop the calls, then the accounts, then the library."""
        started = time.monotonic()
        while time.monotonic() - started < (UNREGISTER_WITHIN if self.registrar else SETTLE_WITHIN):
            for index in range(len(self._calls)):
                self._calls[index].end(UNAVAILABLE)
            self.keep_registered(False)
            self.poll(FRAME_MS)
        for account in self._accounts.values():
            account.shutdown()
        self.libDestroy(pj.PJSUA_DESTROY_NO_RX_MSG)

    def onTransportState(self, change: pj.OnTransportStateParam) -> None:
        if change.state == pj.PJSIP_TP_STATE_DISCONNECTED:
            for account in self._accounts.values():
                account.connection_lost()

    def _arrive(self, incoming: pj.OnIncomingCallParam) -> None:
        peer = self._peer_at(incoming.rdata.srcAddress)
        account = self._accounts[peer if self._config.login else None]
        self._calls.append(call := Call(account, peer, incoming.callId))
        self._arrivals.append((call, Invitation.read(_text(incoming.rdata.wholeMsg))))

    def _peer_at(self, source: str) -> Peer:
        host, _, port = source.partition(":")
        if not self._addresses:
            return Peer(host, int(port), self._config.transport)
        # A peer that connects to us does so from any port.
        return max(
            self._addresses,
            key=lambda peer: (host in self._addresses[peer], peer.port == int(port), peer == self.registrar),
        )

    def _start(self) -> None:
        config = pj.EpConfig()
        config.logConfig.level = config.logConfig.consoleLevel = 0  # SIP logs hold callers' numbers
        config.uaConfig.threadCnt = 0
        config.uaConfig.maxCalls = CALL_SLOTS
        config.uaConfig.userAgent = "Wardphone"
        config.uaConfig.natTypeInSdp = 0
        config.uaConfig.mwiUnsolicitedEnabled = False
        media = config.medConfig
        media.clockRate, media.audioFramePtime = RATE, FRAME_MS
        media.maxMediaPorts = 2 * CALL_SLOTS + 1
        media.noVad = True  # send in silence too: some peers send nothing until they hear something
        media.ecTailLen = 0
        media.sndAutoCloseTime = -1
        _library.pj_log_set_level(0)  # libCreate chatters before it has a config
        self.libCreate()
        self.libInit(config)


def _text(message: str) -> str:
    """SWIG keeps bytes that are not UTF-8 as surrogates, which nothing after us could store."""
    return message.encode(errors="replace").decode()
