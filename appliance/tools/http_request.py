"""Fills in an HTTP tool's request. Each value is escaped for its place, so a caller's words stay data."""

import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from appliance.site.tool_files import BLANK, HttpTool
from appliance.tools.attempt import Refused
from appliance.tools.http_values import Value, as_text


@dataclass(frozen=True, repr=False)
class Request:
    url: str
    headers: dict[str, str]
    json: Any
    form: dict[str, str] | None


def fill_request(tool: HttpTool, arguments: Mapping[str, Value], secrets: Mapping[str, str]) -> Request:
    def value(blank: re.Match[str]) -> str:
        return as_text(arguments[blank["argument"]]) if blank["argument"] else secrets[blank["secret"]]

    def plain(text: str) -> str:
        return BLANK.sub(value, text)

    def in_path(blank: re.Match[str]) -> str:
        if not value(blank).strip("."):  # escaped or not, a server would take it for another path
            raise Refused(f"{blank[0]} is empty or only dots, which cannot go in a path")
        return in_query(blank)

    def in_query(blank: re.Match[str]) -> str:
        return quote(value(blank), safe="")

    def in_header(blank: re.Match[str]) -> str:
        return quote(value(blank), safe=" :+@/") if blank["argument"] else value(blank)

    def in_json(part: Any) -> Any:
        match part:
            case dict():
                return {key: in_json(item) for key, item in part.items()}
            case list():
                return [in_json(item) for item in part]
            case str() if (blank := BLANK.fullmatch(part)) and blank["argument"]:
                return arguments[blank["argument"]]
        return plain(part) if isinstance(part, str) else part

    path, _, query = tool.url.partition("?")
    more = urlencode({name: plain(text) for name, text in tool.query.items()}, quote_via=quote)
    query = "&".join(filter(None, (BLANK.sub(in_query, query), more)))
    headers = {"accept": "application/json"}
    headers |= {name.lower(): BLANK.sub(in_header, text).strip() for name, text in tool.headers.items()}
    if tool.basic_auth:
        headers["authorization"] = f"Basic {b64encode(plain(tool.basic_auth).encode()).decode()}"
    form = tool.form and {name: plain(text) for name, text in tool.form.items()}
    return Request(BLANK.sub(in_path, path) + (query and f"?{query}"), headers, in_json(tool.body), form)
