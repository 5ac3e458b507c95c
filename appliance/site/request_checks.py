"""Finds the mistakes in an HTTP tool's request. No message repeats a value, as it may be a credential."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl

from appliance.site.documents import Fault, Where
from appliance.site.faults import suggest
from appliance.site.tool_files import BLANK, HttpTool

_URL = re.compile(r"(?i)https?://(?P<host>[^/?#\\]+)(?P<rest>[/?][^#\\]*)?")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_SET_FOR_YOU = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding", "upgrade")
_CREDENTIAL_NAME = re.compile(
    r"(?i)(authorization|token|secret|passw(or)?d|passphrase|cookie|credentials?|signature"
    r"|(api|access|auth|app|private|subscription).?key|(^|[_-])(auth|pass|pwd)|^key)$"
)
_CREDENTIAL = re.compile(r"^(?i:bearer|basic) +[\w.~+/=-]{16,}$|\beyJ[\w-]{8,}\.[\w-]{8,}\.|-----BEGIN")
_USE_A_SECRET = "put it in a file in the secrets folder, and write {secret.NAME} here"


def request_faults(tool: HttpTool) -> Iterator[Fault]:
    yield from _url(tool.url)
    yield from _method(tool)
    yield from _headers(tool)
    yield from _blanks(tool)
    yield from _credentials(tool)


def _url(url: str) -> Iterator[Fault]:
    match = _URL.fullmatch(url)
    if "{" in (match["host"] if match else url.partition("/")[0]):
        yield ("url",), "the host cannot hold a {blank}, or a caller could choose it; write it out"
    elif not match or re.search(r"\s", url):
        yield ("url",), "url is not a URL; write it as https://host/path, with no space, # or backslash"
    elif "@" in match["host"]:
        yield ("url",), 'url holds a user or a password; write basic_auth: "USER:{secret.NAME}" instead'


def _method(tool: HttpTool) -> Iterator[Fault]:
    if tool.body is not None and tool.form is not None:
        yield ("form",), "a request has one body; remove json or form"
    if not isinstance(tool.body, dict | list | None):
        yield ("json",), "json should be name: value lines, or a list; write the body as YAML, without quotes"
    if tool.verb == "GET" and tool.has_body:
        yield ("method",), "a GET has no body; use POST, or move the values under query"
    if not tool.writes and tool.verb not in ("GET", "POST"):
        yield ("method",), f"{tool.verb} changes something; set kind: write"
    if not tool.writes and tool.idempotency_header:
        yield ("idempotency_header",), "idempotency_header is for writes; remove it, or set kind: write"
    if tool.writes and tool.early:
        yield ("early",), "only a read can start early; remove this line"


def _headers(tool: HttpTool) -> Iterator[Fault]:
    taken = {*_SET_FOR_YOU, *(["authorization"] if tool.basic_auth else [])}
    names: dict[Where, str] = (
        {("idempotency_header",): tool.idempotency_header} if tool.idempotency_header else {}
    )
    for where, name in (names | {("headers", name): name for name in tool.headers}).items():
        if not _HEADER_NAME.fullmatch(name):
            yield where, "this is not a header's name; use letters, digits and dashes"
        elif name.lower() in taken:
            yield where, f"the header {name} is set already; remove it"
        taken.add(name.lower())
    for name, value in tool.headers.items():
        if not re.fullmatch(r"[ -~]*", BLANK.sub("", value)):
            yield ("headers", name), "a header holds one line of ASCII; remove the other characters"


def _blanks(tool: HttpTool) -> Iterator[Fault]:
    for where, text in tool.templates():
        if {"{", "}"} & set(BLANK.sub("", text)):
            yield where, "braces hold an {argument} or a {secret.NAME}; list a fact under arguments to use it"
        if any("{" in str(key) for key in where):
            yield where, "only a value can hold a {blank}; write the name out"
        for name in (match["argument"] for match in BLANK.finditer(text)):
            if name and name not in tool.arguments:
                cure = suggest(name, tool.arguments, "add it under arguments")
                yield where, f"there is no argument {name}; {cure}"
    for name in sorted(tool.arguments.keys() - tool.blanks("argument")):
        yield ("arguments", name), f"{name} is never sent; write {{{name}}} in the request, or remove it"


def _credentials(tool: HttpTool) -> Iterator[Fault]:
    named = [(where, str(where[-1]), text) for where, text in tool.templates()]
    named += [(("url",), name, text) for name, text in parse_qsl(tool.url.partition("?")[2])]
    for where, name, text in named:
        if where == ("basic_auth",):
            literal = "{secret." not in text
        else:
            literal = bool(_CREDENTIAL_NAME.search(name) and text and not BLANK.search(text))
        if literal or _CREDENTIAL.search(text):
            yield where, f"{name} seems to hold a credential; {_USE_A_SECRET}"
