"""The SIP stack. One thread creates it, polls it and closes it; pjsua aborts on any other."""

import ctypes
import errno
from collections.abc import Callable, Sequence

import pjsua2 as pj

from sip import SipError, network
from sip.account import Account, Registrar
from sip.audio_port import FRAME_MS, RATE
from sip.call import Call

LOOPBACK = "127.0.0.1"
PJ_OS_ERRORS = 120000  # pjlib's status for a system error is this plus errno
CALL_SLOTS = 128


class Endpoint:
    """With no registrar it takes direct calls from this machine alone."""

    def __init__(
        self, port: int, codecs: Sequence[str], registrar: Registrar | None, on_call: Callable[[Call], None]
    ) -> None:
        peers = network.addresses_of(registrar.host) if registrar else [LOOPBACK]
        self.address = network.address_towards(peers[0], registrar.port) if registrar else LOOPBACK
        self._pj = pj.Endpoint()
        self._start()
        try:
            transport = self._listen(port)
            network.admit_only((self.address, port), peers)
        except SipError:
            self._pj.libDestroy()
            raise
        self._pj.libStart()
        self._pj.audDevManager().setNullDev()  # its clock drives the bridge
        for codec in self._pj.codecEnum2():
            name = codec.codecId.split("/")[0]
            self._pj.codecSetPriority(codec.codecId, 200 - codecs.index(name) if name in codecs else 0)
        self.account = Account(self.address, transport, registrar, on_call)

    def poll(self, milliseconds: int) -> None:
        self._pj.libHandleEvents(milliseconds)
        self.account.tend()

    def close(self) -> None:
        """The order matters: hang up, drop the calls, then the account, then the library."""
        for index in range(len(self.account.calls)):
            self.account.calls[index].end(pj.PJSIP_SC_SERVICE_UNAVAILABLE)
        for _ in range(10):  # BYEs are answered, and ports leave the bridge, in their own time
            self.poll(FRAME_MS)
        self.account.shutdown()
        self._pj.libDestroy()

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
        ctypes.CDLL(pj._pjsua2.__file__).pj_log_set_level(0)  # libCreate chatters before it has a config
        self._pj.libCreate()
        self._pj.libInit(config)

    def _listen(self, port: int) -> int:
        transport = pj.TransportConfig()
        transport.port = port
        transport.boundAddress = transport.publicAddress = self.address
        try:
            return int(self._pj.transportCreate(pj.PJSIP_TRANSPORT_UDP, transport))
        except pj.Error as error:
            cause = (
                "is in use" if error.status == PJ_OS_ERRORS + errno.EADDRINUSE else f"fails ({error.reason})"
            )
            raise SipError(
                f"UDP port {port} on {self.address} {cause}; free it, or choose another with --sip-port."
            ) from None
