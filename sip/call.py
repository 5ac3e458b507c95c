"""One call, in or out. pjsua's callbacks only note what happened; the owner looks after each poll."""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import pjsua2 as pj

from sip.audio_port import AudioPort, Frames
from sip.config import Peer
from sip.keys import KeyPresses

DECLINE, UNAVAILABLE = 603, 503
KEYS = frozenset("0123456789*#")
KEY_ENDED = 2  # PJMEDIA_STREAM_DTMF_IS_END, which the binding lacks


@dataclass
class Referral:
    """How a REFER is going. A 202 is only a promise: the result comes with the last NOTIFY."""

    promised: bool = False
    code: int | None = None


class Call(pj.Call):  # type: ignore[misc]
    """Use it, and let go of it, only on the thread that polls the endpoint."""

    def __init__(self, account: pj.Account, peer: Peer, call_id: int = pj.PJSUA_INVALID_ID) -> None:
        super().__init__(account, call_id)
        self.account, self.peer = account, peer
        self.answered = self.held = self.over = False
        self.code = 0  # the status that it ended with
        self.keys: deque[str] = deque(maxlen=64)
        self.referral = Referral()
        self._presses = KeyPresses()
        self._port: AudioPort | None = None
        self._listening: int | None = None  # the index of the stream on which the far end should be sending
        self._packets, self._heard_at = (0, 0), time.monotonic()
        self._end_at = float("inf")

    def dial(self, number: str, identity: str, headers: Mapping[str, str]) -> None:
        parameters = _audio_only(0, headers)
        parameters.txOption.localUri = identity
        try:
            self.makeCall(self.peer.uri(number), parameters)
        except pj.Error:
            self._finish(UNAVAILABLE)

    def ring(self) -> None:
        with suppress(pj.Error):  # it was cancelled
            self.answer(_audio_only(pj.PJSIP_SC_RINGING))

    def accept(self) -> None:
        try:
            self.answer(_audio_only(pj.PJSIP_SC_OK))
        except pj.Error:
            self.end(pj.PJSIP_SC_NOT_ACCEPTABLE_HERE)

    def end(self, code: int = DECLINE, redirect_to: str | None = None) -> None:
        """Hangs up, cancels or, before our answer, refuses with `code`."""
        if not self.over:
            headers = {"Contact": self.peer.uri(redirect_to)} if redirect_to and not self.answered else {}
            with suppress(pj.Error):  # the other side got there first
                self.hangup(_audio_only(code, headers))
            self._finish(code)

    def end_within(self, seconds: float) -> None:
        """Leaves the far end that long to hang up first."""
        self._end_at = time.monotonic() + seconds

    def connect(self, frames: Frames) -> None:
        """Gives the call's audio to `frames`, in place of whatever had it."""
        if self._port:
            self._port.frames = frames
        else:
            self._port = AudioPort(frames)
            self._join_streams()

    def refer(self, target: "str | Call") -> None:
        """Asks the far end to call a number, or to take our place in another call."""
        self.referral = Referral()
        try:
            if isinstance(target, str):
                self.xfer(self.peer.uri(target), pj.CallOpParam())
            else:
                self.xferReplaces(target, pj.CallOpParam())
        except pj.Error:
            self.referral.code = UNAVAILABLE

    def press(self, key: str) -> None:
        with suppress(pj.Error):  # the far end takes no keys
            self.dialDtmf(key)

    def tend(self, now: float, dead_after: float) -> None:
        """Ends a call whose far end has sent neither RTP nor RTCP for `dead_after` seconds."""
        if self.over:
            return
        packets = self._packets
        if self._listening is not None:
            with suppress(pj.Error):
                statistics = self.getStreamStat(self._listening)
                packets = statistics.rtcp.rxStat.pkt, statistics.rtcp.txStat.updateCount
        if packets != self._packets or self._listening is None or not self.answered:
            self._packets, self._heard_at = packets, now
        if now > self._end_at or now - self._heard_at > dead_after:
            self.end()

    def onCallState(self, _: pj.OnCallStateParam) -> None:
        info = self.getInfo()
        if info.state == pj.PJSIP_INV_STATE_DISCONNECTED:
            self._finish(info.lastStatusCode)
        elif info.state in (pj.PJSIP_INV_STATE_CONNECTING, pj.PJSIP_INV_STATE_CONFIRMED):
            self.answered = True

    def onCallMediaState(self, _: pj.OnCallMediaStateParam) -> None:
        info = self.getInfo()
        audio = [media for media in info.media if media.type == pj.PJMEDIA_TYPE_AUDIO]
        active = [media for media in audio if media.status == pj.PJSUA_CALL_MEDIA_ACTIVE]
        self.held = not active
        self._listening = next((media.index for media in active if media.dir & pj.PJMEDIA_DIR_DECODING), None)
        self._join_streams()

    def onDtmfEvent(self, event: pj.OnDtmfEventParam) -> None:
        """It may come on a media thread."""
        ended = bool(event.flags & KEY_ENDED)
        if event.digit in KEYS and (
            event.method == pj.PJSUA_DTMF_METHOD_SIP_INFO
            or self._presses.is_new(event.digit, event.timestamp, event.duration, ended)
        ):
            self.keys.append(event.digit)

    def onCallTransferStatus(self, status: pj.OnCallTransferStatusParam) -> None:
        if status.statusCode >= 200:
            self.referral.code = status.statusCode
        elif status.finalNotify:  # it will say no more, and has not said how it went
            self.referral.code = pj.PJSIP_SC_REQUEST_TIMEOUT
        else:
            self.referral.promised = True

    def onCallTransferRequest(self, request: pj.OnCallTransferRequestParam) -> None:
        request.statusCode = DECLINE  # obeying would have us dial wherever the request said

    def onCallReplaceRequest(self, request: pj.OnCallReplaceRequestParam) -> None:
        request.statusCode = DECLINE  # a new party must not inherit a verified patient's call

    def _join_streams(self) -> None:
        if self._port and not self.over:
            with suppress(pj.Error):  # there is no stream yet, or it is inactive
                stream = self.getAudioMedia(-1)
                stream.startTransmit(self._port)
                self._port.startTransmit(stream)

    def _finish(self, code: int) -> None:
        if not self.over:
            self.over, self.code = True, code


def _audio_only(code: int, headers: Mapping[str, str] = {}) -> pj.CallOpParam:
    parameters = pj.CallOpParam(True)
    parameters.statusCode = code
    parameters.opt.videoCount = parameters.opt.textCount = 0
    for name, value in headers.items():
        header = pj.SipHeader()
        header.hName, header.hValue = name, value
        parameters.txOption.headers.append(header)
    return parameters
