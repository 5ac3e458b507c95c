"""The socket that SIP listens on, over UDP, TCP or TLS."""

import errno
import ssl
from collections.abc import Sequence

import pjsua2 as pj

from sip import SipError, network
from sip.config import Config

PJ_OS_ERRORS = 120000  # pjlib's status for a system error is this plus errno
KINDS = {"udp": pj.PJSIP_TRANSPORT_UDP, "tcp": pj.PJSIP_TRANSPORT_TCP, "tls": pj.PJSIP_TRANSPORT_TLS}
SYSTEM_AUTHORITIES = "/etc/ssl/certs/ca-certificates.crt"
HANDSHAKE_MS = 5000


def listen(endpoint: pj.Endpoint, config: Config, address: str, admitted: Sequence[str]) -> int:
    transport = pj.TransportConfig()
    transport.port = config.port
    transport.boundAddress = transport.publicAddress = address
    mark(transport.qosParams, config.signalling_dscp)
    if config.transport == "tls":
        _secure(transport.tlsConfig, config)
    try:
        transport_id = int(endpoint.transportCreate(KINDS[config.transport], transport))
    except pj.Error as error:
        cause = "is in use" if error.status == PJ_OS_ERRORS + errno.EADDRINUSE else f"fails ({error.reason})"
        raise SipError(
            f"{config.transport.upper()} port {config.port} on {address} {cause}; "
            "free it, or choose another with --sip-port."
        ) from None
    network.admit_only((address, config.port), config.transport != "udp", admitted)
    return transport_id


def mark(quality: pj.pj_qos_params, dscp: int) -> None:
    quality.flags, quality.dscp_val = pj.PJ_QOS_PARAM_HAS_DSCP, dscp


def _secure(tls: pj.TlsConfig, config: Config) -> None:
    """Whichever side connects, the other's certificate is verified."""
    tls.CaListFile = str(config.ca_file or SYSTEM_AUTHORITIES)
    tls.certFile, tls.privKeyFile = str(config.certificate or ""), str(config.private_key or "")
    _check_files(tls)
    tls.proto = pj.PJ_SSL_SOCK_PROTO_TLS1_2 | pj.PJ_SSL_SOCK_PROTO_TLS1_3
    tls.verifyServer = tls.verifyClient = tls.requireClientCert = True
    tls.enableRenegotiation = False
    tls.msecTimeout = HANDSHAKE_MS
    mark(tls.qosParams, config.signalling_dscp)


def _check_files(tls: pj.TlsConfig) -> None:
    """pjsua would read them only at the first connection, and then say little."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        context.load_verify_locations(tls.CaListFile)
    except OSError:
        raise SipError(
            f"{tls.CaListFile} is not a readable PEM certificate; "
            "set sip.ca_file to that of the authority that signed the PBX's."
        ) from None
    try:
        if tls.certFile:
            context.load_cert_chain(tls.certFile, tls.privKeyFile, password="")
    except OSError:
        raise SipError(
            f"{tls.certFile} and {tls.privKeyFile} are not a readable PEM certificate and its key, "
            "without a passphrase; correct sip.certificate and sip.private_key."
        ) from None
