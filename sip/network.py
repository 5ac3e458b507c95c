"""Which address we listen on, and whose packets reach the SIP parser."""

import ctypes
import os
import socket
import stat
import struct
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sip import SipError

SO_ATTACH_FILTER = 26
# Classic BPF: load the IPv4 source address, compare, return how much of the packet to keep.
LOAD, JUMP_IF_EQUAL, RETURN, SOURCE_ADDRESS = 0x20, 0x15, 0x06, 0xFFF00000 + 12


def addresses_of(host: str) -> list[str]:
    try:
        return socket.gethostbyname_ex(host)[2]
    except (OSError, UnicodeError):
        raise SipError(
            f"The PBX's name {host} does not resolve; correct it in the settings, or give its address."
        ) from None


def address_towards(peer: str, port: int) -> str:
    """Our address on the network that leads to `peer`. Nothing is sent."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            probe.connect((peer, port))
        except OSError:
            raise SipError(
                f"There is no route to the PBX at {peer}; check its address and the network."
            ) from None
        return str(probe.getsockname()[0])


def admit_only(bound: tuple[str, int], stream: bool, peers: Sequence[str]) -> None:
    """Has the kernel drop strangers' packets, so that a fault in the parser cannot be reached by them."""
    program = [(LOAD, 0, 0, SOURCE_ADDRESS)]
    for index, peer in enumerate(peers):
        program.append((JUMP_IF_EQUAL, len(peers) - index, 0, int.from_bytes(socket.inet_aton(peer))))
    program += [(RETURN, 0, 0, 0), (RETURN, 0, 0, 0xFFFFFFFF)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    with _own_socket(bound, socket.SOCK_STREAM if stream else socket.SOCK_DGRAM) as sip_socket:
        sip_socket.setsockopt(
            socket.SOL_SOCKET, SO_ATTACH_FILTER, struct.pack("HP", len(program), ctypes.addressof(code))
        )
        # Whatever came before the filter goes too.
        if stream:
            sip_socket.shutdown(socket.SHUT_RD)
            sip_socket.listen()
        else:
            with suppress(BlockingIOError):
                while True:
                    sip_socket.recv(1, socket.MSG_DONTWAIT)


def _own_socket(bound: tuple[str, int], kind: socket.SocketKind) -> socket.socket:
    """pjsua2 does not hand out its socket, so find it among our descriptors."""
    for entry in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if stat.S_ISSOCK(entry.stat().st_mode):
                candidate = socket.socket(fileno=os.dup(int(entry.name)))
                if candidate.type == kind and candidate.getsockname() == bound:
                    return candidate
                candidate.close()
    raise SipError("The SIP socket cannot be found to restrict it; check that /proc is mounted.")
