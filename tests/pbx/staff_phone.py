"""A staff member's phone: the lab's caller, on the answering side of a call."""

import socket
import time
import uuid

from appliance.lab.caller import SO_TIMESTAMPNS, Caller
from appliance.lab.rtp import Stream
from appliance.lab.signalling import compose, describe_media, media_address, parse, respond
from appliance.lab.speaker import Channel, Speaker


class IncomingDialog:
    def __init__(self, port, media):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", port))
        self.socket.settimeout(60)
        self.over = False
        self._answer = describe_media(media, "PCMU")
        self._here = f"127.0.0.1:{port}"
        self._invite = self._pbx = self._to = None

    def wait_for_call(self):
        while True:
            packet, self._pbx = self.socket.recvfrom(65535)
            first, invite = parse(packet)
            if first[0] == "INVITE" and (not self._invite or invite["Call-ID"] != self._invite["Call-ID"]):
                self._invite, self._to, self.over = (
                    invite,
                    f"{invite['To']};tag={uuid.uuid4().hex[:8]}",
                    False,
                )
                self.reply("180 Ringing")
                return media_address(invite)

    def reply(self, status):
        self._respond(self._invite, status, self._answer if status == "200 OK" else "")
        self.over = status >= "300"

    def receive(self):
        first, message = parse(self.socket.recv(65535))
        if first[0] == "CANCEL":
            self._respond(message, "200 OK")
            self.reply("487 Request Terminated")
        elif first[0] in ("BYE", "UPDATE") or (first[0] == "INVITE" and "tag=" in message["To"]):
            self._respond(message, "200 OK", self._answer if first[0] == "INVITE" else "")
            self.over = first[0] == "BYE"

    def hang_up(self):
        if self._invite and not self.over:
            self.over = True
            headers = {
                "Via": f"SIP/2.0/UDP {self._here};branch=z9hG4bK{uuid.uuid4().hex}",
                "From": self._to,
                "To": self._invite["From"],
                "Call-ID": self._invite["Call-ID"],
                "CSeq": "1 BYE",
            }
            self.socket.sendto(
                compose(f"BYE {self._invite['Contact'].strip('<>')} SIP/2.0", headers), self._pbx
            )

    def _respond(self, request, status, body=""):
        extra = {"To": self._to, "Contact": f"<sip:staff@{self._here}>"} | (
            {"Content-Type": "application/sdp"} if body else {}
        )
        self.socket.sendto(respond(request, status, extra, body), self._pbx)


class StaffPhone(Caller):
    def __init__(self, port):
        self.muted, self._stream, self._outbox = True, Stream("PCMU"), []
        self.rtp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.rtp.bind(("127.0.0.1", 0))
        self.rtp.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        self.dialog = IncomingDialog(port, self.rtp.getsockname())

    def rings(self):
        self.peer = self.dialog.wait_for_call()
        Speaker.__init__(self, Channel(), time.time())
        return self

    def picks_up(self):
        self.rings().dialog.reply("200 OK")
        self.muted = False
        return self
