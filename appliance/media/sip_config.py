"""From the settings to the SIP stack's set-up."""

from appliance.site.settings import Settings
from sip.config import Config, Login, Peer

DIRECT_USER = "wardphone"


def sip_config(settings: Settings) -> Config:
    sip, pbx, trunk = settings.sip, settings.pbx, settings.trunk
    usual_port = 5061 if sip.transport == "tls" else 5060

    def peer(address: str, domain: str | None = None) -> Peer:
        host, _, port = address.partition(":")
        return Peer(host, int(port or usual_port), sip.transport, domain)

    peers, user, login = [], DIRECT_USER, None
    if pbx:
        first = pbx.proxy or f"{pbx.host}:{pbx.port or usual_port}"
        peers = [peer(address, pbx.proxy and pbx.host) for address in (first, pbx.backup) if address]
        user = pbx.extension
        login = Login(pbx.auth_name or user, pbx.password.get_secret_value(), pbx.expires, pbx.retry)
    elif trunk:
        peers, user = [peer(address) for address in trunk.peers], trunk.number
    return Config(
        port=sip.port,
        transport=sip.transport,
        peers=tuple(dict.fromkeys(peers)),
        user=user,
        login=login,
        codecs=sip.codecs,
        srtp=sip.srtp or ("required" if sip.transport == "tls" else "off"),
        rtp_ports=sip.rtp_ports,
        media_dscp=sip.media_dscp,
        signalling_dscp=sip.signalling_dscp,
        session_expires=sip.session_expires,
        ca_file=sip.ca_file,
        certificate=sip.certificate,
        private_key=sip.private_key,
    )
