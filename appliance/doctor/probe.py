"""Asks a SIP peer one question, from a port of its own, so that a running appliance is not disturbed."""

import hashlib
import socket
import ssl
import time
import uuid
from contextlib import closing, suppress
from dataclasses import dataclass
from email.message import Message
from urllib.request import parse_http_list, parse_keqv_list

from cryptography import x509

from appliance.errors import Problem
from appliance.lab.signalling import compose, parse
from sip.config import Config, Login, Peer

WITHIN, RESEND = 4.0, 0.5  # seconds
LARGEST = 65535
CHALLENGES = {401: ("WWW-Authenticate", "Authorization"), 407: ("Proxy-Authenticate", "Proxy-Authorization")}
DIGESTS = {"MD5": "md5", "SHA-256": "sha256", "SHA-512-256": "sha512_256"}


@dataclass(frozen=True)
class Response:
    code: int
    message: Message
    certificate: x509.Certificate | None


def ask(config: Config, peer: Peer, method: str) -> Response:
    """A REGISTER has no Contact, so it only lists the registrations (RFC 3261, 10.2.3)."""
    try:
        with closing(_connect(config, peer)) as link:
            return _ask(link, config, peer, method)
    except ssl.SSLCertVerificationError as error:
        raise Problem(
            f"The certificate of {peer} is refused ({error.verify_message}); renew it, "
            "dial the name that it holds, or put its authority's certificate in sip.ca_file."
        ) from None
    except ssl.SSLError as error:
        raise Problem(
            f"TLS with {peer} failed ({error.reason}); check that this is its TLS port, and the certificates."
        ) from None
    except (socket.gaierror, UnicodeError):
        raise Problem(f"The name {peer.host} does not resolve; correct it, or give its address.") from None
    except OSError as error:
        raise Problem(
            f"{peer} gives no answer over {peer.transport.upper()} ({error.strerror or 'timed out'}); "
            "check the host, the port, sip.transport and any firewall between."
        ) from None


def _connect(config: Config, peer: Peer) -> socket.socket:
    address = socket.gethostbyname(peer.host), peer.port
    if peer.transport == "udp":
        link = socket.socket(type=socket.SOCK_DGRAM)
        link.connect(address)
        return link
    if peer.transport == "tcp":
        return socket.create_connection(address, WITHIN)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        context.load_verify_locations(config.ca_file) if config.ca_file else context.load_default_certs()
        if config.certificate:
            context.load_cert_chain(config.certificate, config.private_key, password="")
    except OSError:
        raise Problem(f"{peer} cannot be asked until the certificate files are put right.") from None
    return context.wrap_socket(socket.create_connection(address, WITHIN), server_hostname=peer.host)


def _ask(link: socket.socket, config: Config, peer: Peer, method: str) -> Response:
    uri, us = peer.uri().strip("<>"), peer.identity(config.user)
    headers = {
        "From": f"{us};tag={uuid.uuid4().hex}",
        "To": us if method == "REGISTER" else peer.uri(),
        "Call-ID": uuid.uuid4().hex,
        "Max-Forwards": "70",
        "Accept": "application/sdp",
        "User-Agent": "Wardphone",
    } | ({"Route": peer.route} if peer.domain else {})
    der = link.getpeercert(binary_form=True) if isinstance(link, ssl.SSLSocket) else None
    here = "SIP/2.0/{} {}:{}".format(peer.transport.upper(), *link.getsockname())
    for sequence in range(1, len(CHALLENGES) + 2):
        headers |= {"Via": f"{here};rport;branch=z9hG4bK{uuid.uuid4().hex}", "CSeq": f"{sequence} {method}"}
        code, message = _exchange(link, compose(f"{method} {uri} SIP/2.0", headers), headers["CSeq"])
        challenge, reply = CHALLENGES.get(code, ("", ""))
        # The password is tried once only: a PBX bans an address that keeps giving a wrong one.
        if not (challenge and config.login and method == "REGISTER") or reply in headers:
            break
        headers[reply] = _credentials(message.get_all(challenge, []), config.login, method, uri)
    return Response(code, message, x509.load_der_x509_certificate(der) if der else None)


def _exchange(link: socket.socket, request: bytes, sequence: str) -> tuple[int, Message]:
    deadline, pending, datagrams = time.monotonic() + WITHIN, b"", link.type == socket.SOCK_DGRAM
    link.settimeout(RESEND)
    link.sendall(request)
    while time.monotonic() < deadline and len(pending) <= LARGEST:
        try:
            part = link.recv(LARGEST)
        except TimeoutError:
            if datagrams:
                link.sendall(request)
            continue
        if not (part or datagrams):
            raise ConnectionResetError(0, "it closed the connection")
        pending = part if datagrams else pending + part
        with suppress(ValueError):  # not whole yet, or not SIP
            while pending:
                first, message, pending = _first_message(pending)
                if first[0] == "SIP/2.0" and int(first[1]) >= 200 and message["CSeq"] == sequence:
                    return int(first[1]), message
    raise TimeoutError


def _first_message(pending: bytes) -> tuple[list[str], Message, bytes]:
    head, rest = pending.lstrip().split(b"\r\n\r\n", 1)
    headers = parse(head)[1]
    length = int(headers["Content-Length"] or headers["l"] or len(rest))
    first, message = parse(head + b"\r\n\r\n" + rest[:length])
    if len(rest) < length or len(first) < 2:
        raise ValueError
    return first, message, rest[length:]


def _credentials(challenges: list[str], login: Login, method: str, uri: str) -> str:
    offers = (parse_http_list(each.partition(" ")[2]) for each in challenges)
    fields = (parse_keqv_list([part for part in offer if part.partition("=")[2]]) for offer in offers)
    usable = (each for each in fields if each.setdefault("algorithm", "MD5").upper() in DIGESTS)
    offer = next(usable, {"algorithm": "MD5"})

    def digest(*parts: str) -> str:
        return hashlib.new(DIGESTS[offer["algorithm"].upper()], ":".join(parts).encode()).hexdigest()

    realm, nonce = offer.get("realm", ""), offer.get("nonce", "")
    quoted = {"username": login.name, "realm": realm, "nonce": nonce, "uri": uri}
    quoted |= {"opaque": offer["opaque"]} if "opaque" in offer else {}
    plain, salt = {"algorithm": offer["algorithm"]}, [nonce]
    if "qop" in offer:
        quoted["cnonce"], plain["nc"], plain["qop"] = uuid.uuid4().hex, "00000001", "auth"
        salt += [plain["nc"], quoted["cnonce"], plain["qop"]]
    quoted["response"] = digest(digest(login.name, realm, login.password), *salt, digest(method, uri))
    return "Digest " + ", ".join([*(f'{k}="{v}"' for k, v in quoted.items()), *map("=".join, plain.items())])
