"""One incoming call."""

import re
from contextlib import suppress
from email.parser import HeaderParser
from typing import Protocol
from urllib.parse import quote, unquote

import pjsua2 as pj

from sip.audio_port import AudioPort, Frames

DECLINE = 603


class CallListener(Frames, Protocol):
    def key_pressed(self, key: str) -> None: ...

    def transfer_ended(self, accepted: bool) -> None: ...

    def ended(self) -> None: ...


class Call(pj.Call):  # type: ignore[misc]
    """Use it, and let go of it, only on the thread that polls the endpoint."""

    def __init__(self, account: pj.Account, call_id: int, invite: str, transfer_host: str | None) -> None:
        super().__init__(account, call_id)
        request_line, _, rest = invite.partition("\n")
        self.headers = HeaderParser().parsestr(rest)
        info = self.getInfo()
        self.dialled, self.caller = _user(request_line), _user(info.remoteUri)
        self.listener: CallListener | None = None
        self.over = False
        self._transfer_host = transfer_host
        self._port: AudioPort | None = None

    def accept(self) -> None:
        answer = pj.CallOpParam(True)
        answer.statusCode = pj.PJSIP_SC_OK
        answer.opt.videoCount = answer.opt.textCount = 0
        try:
            self.answer(answer)
        except pj.Error:
            self.end(pj.PJSIP_SC_NOT_ACCEPTABLE_HERE)

    def end(self, code: int = DECLINE) -> None:
        """Hangs up or, before the answer, refuses with `code`."""
        if not self.over:
            parameters = pj.CallOpParam()
            parameters.statusCode = code
            with suppress(pj.Error):  # the other side got there first
                self.hangup(parameters)
            self._finish()

    def transfer(self, number: str) -> None:
        """Blind transfer. The result comes with the last NOTIFY: a 202 is only a promise."""
        try:
            self.xfer(f"sip:{quote(number, safe='+*')}@{self._transfer_host}", pj.CallOpParam())
        except pj.Error:
            if self.listener:
                self.listener.transfer_ended(accepted=False)

    def onCallState(self, _: pj.OnCallStateParam) -> None:
        info = self.getInfo()
        if info.state == pj.PJSIP_INV_STATE_DISCONNECTED:
            self._finish()

    def onCallMediaState(self, _: pj.OnCallMediaStateParam) -> None:
        info = self.getInfo()
        for media in info.media:
            if (
                self.listener
                and media.type == pj.PJMEDIA_TYPE_AUDIO
                and media.status != pj.PJSUA_CALL_MEDIA_NONE
            ):
                self._port = self._port or AudioPort(self.listener)
                with suppress(pj.Error):  # an inactive stream has nothing to join
                    stream = self.getAudioMedia(media.index)
                    stream.startTransmit(self._port)
                    self._port.startTransmit(stream)

    def onDtmfDigit(self, digit: pj.OnDtmfDigitParam) -> None:
        if self.listener:
            self.listener.key_pressed(digit.digit)

    def onCallTransferStatus(self, status: pj.OnCallTransferStatusParam) -> None:
        if self.listener and status.finalNotify:
            self.listener.transfer_ended(accepted=200 <= status.statusCode < 300)

    def onCallTransferRequest(self, request: pj.OnCallTransferRequestParam) -> None:
        request.statusCode = DECLINE  # obeying would have us dial wherever the request said

    def onCallReplaceRequest(self, request: pj.OnCallReplaceRequestParam) -> None:
        request.statusCode = DECLINE  # a new party must not inherit a verified patient's call

    def _finish(self) -> None:
        listener, self.listener, self.over = self.listener, None, True
        if listener:
            listener.ended()


def _user(text: str) -> str:
    found = re.search(r"sips?:([^@;>\s]*)[^@>\s]*@", text)
    return unquote(found[1]) if found else ""
