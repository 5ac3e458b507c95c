"""Just enough SIP to place one call over UDP."""

import re
import socket
import time
import uuid
from collections.abc import Mapping
from email.message import Message
from email.parser import Parser

from appliance.lab.rtp import CODECS, KEY_TYPE

Address = tuple[str, int]
ANSWER_WITHIN = 10.0  # seconds


class CallRefused(Exception):
    def __init__(self, code: int) -> None:
        super().__init__(f"The call was refused with {code}" if code else "Nothing answered the call")
        self.code = code


def parse(packet: bytes) -> tuple[list[str], Message]:
    """The first line in three parts, and the headers and body."""
    first, _, rest = packet.decode(errors="replace").partition("\r\n")
    return first.split(" ", 2), Parser().parsestr(rest)


def compose(first: str, headers: Mapping[str, str], body: str = "") -> bytes:
    lines = [first, *(f"{name}: {value}" for name, value in headers.items()), f"Content-Length: {len(body)}"]
    return ("\r\n".join(lines) + "\r\n\r\n" + body).encode()


def respond(request: Message, status: str, extra: Mapping[str, str] = {}, body: str = "") -> bytes:
    copied = {name: ", ".join(request.get_all(name, [])) for name in ("Via", "From", "To", "Call-ID", "CSeq")}
    return compose(f"SIP/2.0 {status}", {**copied, **extra}, body)


def describe_media(address: Address, codec: str, direction: str = "sendrecv", version: int = 1) -> str:
    (host, port), kind = address, CODECS[codec][0]
    return (
        f"v=0\r\no=- 1 {version} IN IP4 {host}\r\ns=-\r\nc=IN IP4 {host}\r\nt=0 0\r\n"
        f"m=audio {port} RTP/AVP {kind} {KEY_TYPE}\r\na=rtpmap:{kind} {codec}/8000\r\n"
        f"a=rtpmap:{KEY_TYPE} telephone-event/8000\r\na=ptime:20\r\na={direction}\r\n"
    )


def media_address(message: Message) -> Address:
    body = str(message.get_payload())
    return re.findall(r"c=IN IP4 (\S+)", body)[-1], int(re.findall(r"m=audio (\d+)", body)[0])


class Dialog:
    def __init__(self, source: str, server: Address, dialled: str, caller: str) -> None:
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.bind((source, 0))
        self.over = False
        self.asked: list[str] = []  # the method of each request from the far end
        self.transferred_to: list[str] = []
        self.transfer_outcome = "200 OK"  # what we report when asked to transfer
        self._server, self._here = server, "{}:{}".format(*self.socket.getsockname())
        self.contact, self._sequence = "sip:{}@{}:{}".format(dialled, *server), 0
        self._headers = {
            "From": f"<sip:{caller}@{source}>;tag={uuid.uuid4().hex[:8]}",
            "To": f"<{self.contact}>",
            "Call-ID": uuid.uuid4().hex,
            "Contact": f"<sip:{caller}@{self._here}>",
            "Max-Forwards": "70",
        }

    def invite(self, offer: str, headers: Mapping[str, str], within: float = ANSWER_WITHIN) -> Address:
        """Returns where to send RTP."""
        code, answer = self.ask("INVITE", {"Content-Type": "application/sdp", **headers}, offer, within)
        if code != 200:
            raise CallRefused(code)
        return media_address(answer)

    def ask(
        self, method: str, headers: Mapping[str, str] = {}, body: str = "", within: float = ANSWER_WITHIN
    ) -> tuple[int, Message]:
        """The final response, or 0 if there is none. Nothing else may be reading the socket."""
        request = self._request(method, headers, body)
        sent = parse(request)[1]
        self.socket.settimeout(0.5)
        deadline = time.monotonic() + within
        while time.monotonic() < deadline:
            try:
                first, message = parse(self.socket.recv(65535))
            except TimeoutError:
                self.socket.sendto(request, self._server)
                continue
            if first[0] == "SIP/2.0" and int(first[1]) >= 200 and message["CSeq"] == sent["CSeq"]:
                if method == "INVITE":
                    self._acknowledge(sent, first[1], message)
                return int(first[1]), message
        return 0, Message()

    def receive(self) -> None:
        packet, sender = self.socket.recvfrom(65535)
        first, message = parse(packet)
        if first[0] in ("SIP/2.0", "ACK"):
            return
        self.asked.append(first[0])
        if message["Call-ID"] != self._headers["Call-ID"]:  # a call to staff, and none are here
            self.socket.sendto(respond(message, "480 Temporarily Unavailable"), sender)
            return
        self.socket.sendto(respond(message, "202 Accepted" if first[0] == "REFER" else "200 OK"), sender)
        self.over = self.over or first[0] == "BYE"
        if first[0] == "REFER":
            self.transferred_to += re.findall(r"sip:([^@]+)", message["Refer-To"])
            headers = {
                "Event": f"refer;id={message['CSeq'].split()[0]}",
                "Subscription-State": "terminated;reason=noresource",
                "Content-Type": "message/sipfrag",
            }
            self._request("NOTIFY", headers, f"SIP/2.0 {self.transfer_outcome}\r\n")

    def hang_up(self) -> None:
        if not self.over:
            self.over = True
            self._request("BYE")

    def _acknowledge(self, invite: Message, code: str, response: Message) -> None:
        self._headers["To"] = response["To"]
        if code != "200":
            self._request("ACK", {"Via": invite["Via"]})
            return
        self.contact = re.findall(r"sip:[^>]+", response["Contact"])[0]
        if routes := response.get_all("Record-Route"):
            self._headers["Route"] = ", ".join(reversed(routes))
        self._request("ACK")

    def _request(self, method: str, extra: Mapping[str, str] = {}, body: str = "") -> bytes:
        self._sequence += method != "ACK"
        via = f"SIP/2.0/UDP {self._here};rport;branch=z9hG4bK{uuid.uuid4().hex}"
        headers = {"Via": via, **self._headers, "CSeq": f"{self._sequence} {method}", **extra}
        packet = compose(f"{method} {self.contact} SIP/2.0", headers, body)
        self.socket.sendto(packet, self._server)
        return packet


def options(server: Address, within: float = ANSWER_WITHIN, source: str = "127.0.0.1") -> int:
    """Asks whether calls are being taken, as a PBX does."""
    dialog = Dialog(source, server, "main", "probe")
    with dialog.socket:
        return dialog.ask("OPTIONS", within=within)[0]
