"""Whether the PBX will have us, and whether we share a codec with it."""

import re
from contextlib import suppress

from appliance.doctor import probe
from appliance.doctor.certificates import in_date
from appliance.doctor.findings import Finding, Findings
from appliance.doctor.subject import Subject
from appliance.errors import Problem
from appliance.media.sip_config import sip_config
from sip.build import make_importable
from sip.config import Config, Peer

PAYLOAD_TYPES = {"0": "PCMU", "8": "PCMA", "9": "G722"}


def registration(subject: Subject) -> Findings:
    config, health = sip_config(subject.settings), subject.health()
    if health is None:
        yield Finding("warning", "The appliance is not running; start it with `wardphone serve`.")
    elif problem := health[0]:
        yield Finding("fault", f"The appliance is running, but takes no calls: {problem}")
    else:
        yield Finding(
            "ok", f"The appliance is running, {'registered ' * bool(config.login)}and taking calls."
        )
    if health and health[0] and health[0] == health[1].sip_fault:
        return  # asking again would say the same, and a wrong password could get us banned
    if not (config.peers or subject.settings.demo):
        yield Finding("fault", "No PBX is set, so no call can arrive; add [pbx] or [trunk] to the settings.")
    for peer in config.peers:
        try:
            response = probe.ask(config, peer, "REGISTER" if config.login else "OPTIONS")
        except Problem as problem:
            yield Finding("fault", str(problem))
            continue
        yield (
            _as_extension(config, peer, response, bool(health)) if config.login else _as_trunk(peer, response)
        )
        if response.certificate:
            yield in_date(f"The certificate of {peer}", response.certificate)


def _as_extension(config: Config, peer: Peer, response: probe.Response, running: bool) -> Finding:
    code, extension = response.code, config.user
    if code in (401, 403, 407):
        cure = "correct pbx.password, pbx.auth_name or pbx.extension"
        return Finding("fault", f"{peer} refused the password for {extension}; {cure}.")
    if code == 404:
        return Finding("fault", f"{peer} has no extension {extension}; create it, or correct pbx.extension.")
    if code == 400:
        return Finding(
            "warning", f"{peer} answers, but will not list registrations; run `serve` to find out."
        )
    if code >= 300:
        return Finding("fault", f"{peer} answered {code} about extension {extension}; look in its log.")
    if not running and (response.message["Contact"] or response.message["m"]):
        return Finding(
            "warning",
            f"{peer} accepts the password, but something is already registered as {extension}; "
            "unless that is left from this appliance, give each its own extension.",
        )
    return Finding("ok", f"{peer} accepts the password for {extension}.")


def _as_trunk(peer: Peer, response: probe.Response) -> Finding:
    if response.code in (401, 403, 407):
        cure = "if calls fail, have it trust this machine's address without a password"
        return Finding("warning", f"{peer} answers OPTIONS with {response.code}; {cure}.")
    if response.code >= 500:
        return Finding(
            "warning", f"{peer} answers OPTIONS with {response.code}; check that it is in service."
        )
    return Finding("ok", f"{peer} answers.")


def codecs(subject: Subject) -> Findings:
    make_importable(subject.settings.cache_dir)
    from sip.codecs import built_codecs

    config = sip_config(subject.settings)
    ours, listed = ", ".join(config.codecs), False
    if missing := sorted(set(config.codecs) - built_codecs()):
        raise Problem(f"pjsua2 was built without {', '.join(missing)}; remove it from sip.codecs.")
    for peer in config.peers:
        if theirs := _listed_by(config, peer):
            listed, shared = True, [name for name in config.codecs if name in theirs]
            if shared:
                yield Finding("ok", f"{peer} shares {', '.join(shared)}.")
            else:
                yield Finding("fault", f"{peer} lists none of {ours}; allow one there, or change sip.codecs.")
    if listed:
        return
    if not {"PCMU", "PCMA"} & set(config.codecs):
        yield Finding("warning", f"Only {ours} is offered, which many trunks lack; add PCMU to sip.codecs.")
    else:
        unknown = " The PBX does not list its own; it must allow one of these." if config.peers else ""
        yield Finding("ok", f"We offer {ours}.{unknown}")


def _listed_by(config: Config, peer: Peer) -> list[str]:
    """A PBX may describe its media in the answer to OPTIONS. Many do not."""
    with suppress(Problem):  # it has been reported under registration
        body = str(probe.ask(config, peer, "OPTIONS").message.get_payload())
        if audio := re.search(r"^m=audio \S+ \S+ (.+)", body, re.MULTILINE):
            return [PAYLOAD_TYPES.get(number, number) for number in audio[1].split()]
    return []
