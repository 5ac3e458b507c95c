"""Runs the HTTP tools that a site defines in tools.yaml."""

from collections.abc import Callable, Mapping
from functools import partial
from hashlib import sha256
from typing import Any

import httpx

from appliance.dialogue.moves import ToolCall, ToolResult
from appliance.errors import Problem
from appliance.languages.protocol import Language
from appliance.records.writes import Write
from appliance.site.faults import Faults
from appliance.site.flows import Waiting
from appliance.site.model import Site
from appliance.site.secrets import read_secret
from appliance.site.settings import Settings
from appliance.site.tool_files import BLANK, HttpTool
from appliance.tools.attempt import Attempt, Refused, Unavailable, Undecided
from appliance.tools.http_request import Request, fill_request
from appliance.tools.http_values import Answer, Value, Values
from appliance.tools.outbound import NotConnected, Outbound

LATE_ANSWER = 30  # seconds after the time-out in which an answer can still settle a write
_STEP = "request"


def check_connections(site: Site, settings: Settings, outbound: Outbound) -> None:
    """Names each tool whose host is not allowed, or whose secret is missing. It sends nothing."""
    faults, path = Faults(), settings.site_folder / "tools.yaml"
    for name, tool in site.http_tools.items():
        checks: list[Callable[[], object]] = [partial(outbound.check, BLANK.sub("x", tool.url))]
        checks += [partial(read_secret, settings, secret) for secret in sorted(tool.blanks("secret"))]
        for check in checks:
            try:
                check()
            except Problem as problem:
                faults.add(path, None, f"the tool {name} cannot run. {problem}")
    faults.raise_any()


class HttpTools:
    def __init__(self, site: Site, language: Language, settings: Settings, outbound: Outbound) -> None:
        check_connections(site, settings, outbound)
        self._tools, self._values = site.http_tools, Values(site, language)
        self._settings, self._outbound = settings, outbound

    async def read(self, call: ToolCall) -> ToolResult:
        tool = self._tools[call.name]
        request = self._request(tool, self._values.arguments(tool, call.arguments))
        response = await self._exchange(tool, request, call.timeout + 1)  # the toolbox keeps the time
        answer = Answer(response)
        if outcome := answer.outcome(tool):
            return self._values.result(tool, outcome, answer)
        raise Unavailable(_unexpected(response))

    def payload(self, call: ToolCall) -> dict[str, Any]:
        """What the ledger keeps. Secrets are read at each sending, and never stored."""
        tool = self._tools[call.name]
        arguments = self._values.arguments(tool, call.arguments)
        return {"version": _version(tool), "arguments": arguments, "timeout": call.timeout}

    async def send(self, write: Write, attempt: Attempt) -> ToolResult:
        tool, in_doubt = self._tools.get(write.tool), _STEP in attempt.sent
        give_up = Undecided if in_doubt else Refused
        if not tool or _version(tool) != write.payload["version"]:
            raise give_up("the tool has been changed or removed since the caller's yes")
        if in_doubt and not tool.idempotency_header:
            raise Undecided("no answer was recorded, and sending it again could do it twice")
        if not attempt.may_send():
            raise give_up("there is no answer, and it is too late to send it")
        request, timeout = self._request(tool, write.payload["arguments"]), write.payload["timeout"]
        if tool.idempotency_header:
            request.headers[tool.idempotency_header] = attempt.key
        await attempt.sending(_STEP, repeatable=bool(tool.idempotency_header))
        # A write that can be repeated gives up early, to try again while the caller is still waiting.
        patience = timeout / 2 if tool.idempotency_header and not in_doubt else timeout + LATE_ANSWER
        try:
            return self._settle(tool, await self._exchange(tool, request, patience), in_doubt)
        except NotConnected:
            if not in_doubt:
                await attempt.never_left(_STEP)
            raise
        except Unavailable as fault:
            raise fault if tool.idempotency_header else Undecided(str(fault)) from None

    def _settle(self, tool: HttpTool, response: httpx.Response, in_doubt: bool) -> ToolResult:
        # The refusal of a repeat says nothing of the first sending: a 409 may mean that it is under way.
        if response.is_server_error or (in_doubt and not response.is_success):
            raise Unavailable(_unexpected(response))
        answer = Answer(response)
        try:
            outcome = answer.outcome(tool)
        except Undecided:
            if not response.is_client_error:
                raise
            outcome = None
        if outcome:
            return self._values.result(tool, outcome, answer)
        raise (Refused if response.is_client_error else Undecided)(_unexpected(response))

    def _request(self, tool: HttpTool, arguments: Mapping[str, Value]) -> Request:
        try:
            secrets = {name: read_secret(self._settings, name) for name in tool.blanks("secret")}
        except Problem as problem:
            raise Refused(str(problem).rstrip(".")) from None
        return fill_request(tool, arguments, secrets)

    async def _exchange(self, tool: HttpTool, request: Request, timeout: float) -> httpx.Response:
        return await self._outbound.request(
            tool.verb,
            request.url,
            headers=request.headers,
            json=request.json,
            data=request.form,
            timeout=timeout,
            follow_redirects=not tool.writes,
        )


def _version(tool: HttpTool) -> str:
    return sha256(tool.model_dump_json(exclude=set(Waiting.model_fields)).encode()).hexdigest()


def _unexpected(response: httpx.Response) -> str:
    return f"its answer, with status {response.status_code}, is none of its outcomes"
