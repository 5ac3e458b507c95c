"""Turns the role's variables into settings and firewall rules."""

import ipaddress
import json
import re
from collections.abc import Mapping

from ansible.errors import AnsibleFilterError

HOST_AND_PORT = r"(?:\[([0-9A-Fa-f:.]+)\]|([A-Za-z0-9_][A-Za-z0-9_.-]*(?:/\d+)?))(?::(\d{1,5}))?"


def given(values):
    return {name: value for name, value in values.items() if value not in ("", None)}


def toml(settings):
    """One line a setting, each with its tables' names before it."""
    return "".join(f"{name} = {value}\n" for name, value in sorted(_flattened(settings, ())))


def _flattened(table, place):
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, (*place, name))
        elif value is not None and (value != "" or name == "password"):
            keys = (k if re.fullmatch(r"[A-Za-z0-9_-]+", k) else _json(k) for k in map(str, (*place, name)))
            yield ".".join(keys), _json(value)


def _json(value):
    """JSON's strings, numbers and lists are also TOML's, but for one character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def pbx_hosts(settings):
    pbx = settings.get("pbx", {})
    peers = [
        pbx.get("proxy") or pbx.get("host"),
        pbx.get("backup"),
        *settings.get("trunk", {}).get("peers", []),
    ]
    return [_split(peer)[0] for peer in peers if peer]


def names(named):
    """The entries that must be looked up."""
    hosts = {host for entries in named.values() for host, _ in _entries(entries)}
    return sorted(host for host in hosts if not _network(host))


def resolved(named, lookups):
    """For each purpose, the networks with their ports. `lookups` are the results of `getent ahosts`."""
    found = {result["item"]: {line.split()[0] for line in result["stdout_lines"]} for result in lookups}

    def places(entries):
        pairs = {(_network(a), port) for host, port in _entries(entries) for a in found.get(host, [host])}
        return [
            {"network": str(network), "family": "ip" if network.version == 4 else "ip6", "port": port}
            for network, port in sorted(pairs, key=str)
        ]

    return {purpose: places(entries) for purpose, entries in named.items()}


def admits(places, address):
    client = ipaddress.ip_address(address.partition("%")[0])
    client = getattr(client, "ipv4_mapped", None) or client
    return client.is_loopback or any(client in ipaddress.ip_network(place["network"]) for place in places)


def _entries(entries):
    if isinstance(entries, str):
        raise AnsibleFilterError(f"{entries!r} is not a list; write it as [{entries}].")
    return [_split(entry) for entry in entries]


def _split(entry):
    entry = str(entry).strip()
    if _network(entry):
        return entry, None
    found = re.fullmatch(HOST_AND_PORT, entry)
    host, port = (found[1] or found[2], int(found[3] or 1)) if found else ("", 0)
    if not 0 < port < 65536 or not (_network(host) or re.fullmatch(r"[\w.-]*[A-Za-z][\w.-]*", host)):
        raise AnsibleFilterError(
            f"{entry!r} is not a host or network; write it as in pbx.example, 10.0.0.7:443 or 10.0.0.0/24."
        )
    return host, port if found[3] else None


def _network(text):
    try:
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        return None


class FilterModule:
    def filters(self):
        return {f"wardphone_{f.__name__}": f for f in (admits, given, names, pbx_hosts, resolved, toml)}
