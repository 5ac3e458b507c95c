"""The shape of tools.yaml: how callers wait for each tool, and the site's own HTTP tools."""

import json
import re
from collections.abc import Container, Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, StringConstraints, Tag, field_validator

from appliance.dialogue.facts import ASKABLE, CREDENTIALS, Tool
from appliance.site.flows import Ask, Flow, OneOrMore, Shape, Text, Texts, Waiting

# {argument} or {secret.name}
BLANK = re.compile(r"\{(?:secret\.(?P<secret>[^{}]*)|(?P<argument>\w+))\}")
_JSON_CONSTANT = re.compile(r"true|false|null|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")
DONE = "done"

Name = Annotated[str, StringConstraints(pattern=r"^\w+$")]
ValueType = Literal["text", "digits", "phone", "integer", "number", "money", "yes_no", "date", "datetime"]
Place = tuple[str | int, ...]


class Quoted(str):
    """Text in a JSON body that stays text, even if it reads true or 5."""


class Argument(Shape):
    source: Annotated[str, StringConstraints(pattern=r"^\w+(\.\w+)?$")] = Field(alias="from")
    type: ValueType = "text"

    @property
    def fact(self) -> str:
        return self.source.partition(".")[0]

    @property
    def part(self) -> str:
        return self.source.partition(".")[2]


class Result(Shape):
    source: Text = Field(alias="from")  # a path in the answer, such as items.0.status
    type: ValueType = "text"
    optional: bool = False


class Outcome(Shape):
    """It matches an answer that meets every condition given."""

    status: Annotated[tuple[Annotated[int, Field(ge=200, le=499)], ...], OneOrMore] = ()  # else any 2xx
    field: Text | None = None
    equals: Texts = ()
    empty: Text | None = None


class HttpTool(Waiting):
    kind: Literal["read", "write", "text_message"]
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] | None = None
    url: Text
    query: dict[Text, str] = Field(default_factory=dict)
    headers: dict[Text, Text] = Field(default_factory=dict)
    basic_auth: Text | None = None
    body: Any = Field(None, alias="json")
    form: dict[Text, str] | None = None
    arguments: dict[Name, Argument] = Field(default_factory=dict)
    results: dict[Name, Result] = Field(default_factory=dict)
    outcomes: dict[Name, Outcome] = Field(default_factory=lambda: {DONE: Outcome()}, min_length=1)
    idempotency_header: Text | None = None
    early: bool = False
    patient_data: bool | None = None

    @field_validator("method", mode="before")
    @classmethod
    def _any_case(cls, method: Any) -> Any:
        return method.upper() if isinstance(method, str) else method

    @field_validator("arguments", "results", mode="before")
    @classmethod
    def _named_after_source(cls, fields: Any) -> Any:
        """`balance: money` is short for `balance: {from: balance, type: money}`."""
        if not isinstance(fields, dict):
            return fields
        return {
            name: {"from": name} | (given if isinstance(given, dict) else {"type": given})
            for name, given in fields.items()
        }

    @field_validator("outcomes", mode="before")
    @classmethod
    def _status_alone(cls, outcomes: Any) -> Any:
        if not isinstance(outcomes, dict):
            return outcomes
        return {
            name: given if isinstance(given, dict) else {} if given in ("", "2xx") else {"status": given}
            for name, given in outcomes.items()
        }

    @field_validator("body")
    @classmethod
    def _typed_constants(cls, body: Any) -> Any:
        if isinstance(body, dict):
            return {key: cls._typed_constants(value) for key, value in body.items()}
        if isinstance(body, list):
            return [cls._typed_constants(value) for value in body]
        return json.loads(body) if type(body) is str and _JSON_CONSTANT.fullmatch(body) else body

    @property
    def writes(self) -> bool:
        return self.kind != "read"

    @property
    def has_body(self) -> bool:
        return self.body is not None or self.form is not None

    @property
    def verb(self) -> str:
        return self.method or ("POST" if self.writes or self.has_body else "GET")

    @property
    def reveals(self) -> bool:
        """Whether the caller can learn something from it. Even "not found" tells them something."""
        return bool(self.results) or (len(self.outcomes) > 1 and self.kind != "text_message")

    def templates(self) -> Iterator[tuple[Place, str]]:
        """Every text of the request that may have blanks in it."""
        parts = {"url": self.url, "query": self.query, "headers": self.headers, "basic_auth": self.basic_auth}
        return _texts(parts | {"json": self.body, "form": self.form}, ())

    def blanks(self, kind: Literal["secret", "argument"]) -> set[str]:
        found = (match[kind] for _, text in self.templates() for match in BLANK.finditer(text))
        return {name for name in found if name is not None}

    def as_tool(self, asked: Mapping[str, set[str]], constants: Container[str]) -> Tool:
        facts = tuple({each.fact: None for each in self.arguments.values() if each.fact not in constants})
        private = self.reveals and any(names_patient(fact, asked) for fact in facts)
        private = private if self.patient_data is None else self.patient_data
        return Tool(
            "write" if self.writes else "read",
            tuple(dict.fromkeys(("patient", *facts))) if private else facts,
            tuple(self.outcomes),
            tuple(self.results),
            read_back=tuple(fact for fact in facts if self.writes and (fact in asked or fact == "relation")),
            scheduling=False,
            early=self.early,
            optional=tuple(name for name, result in self.results.items() if result.optional),
        )


def _which(entry: Any) -> str:
    own = {field.alias or name for name, field in HttpTool.model_fields.items()} - set(Waiting.model_fields)
    return "<http>" if isinstance(entry, dict) and own & entry.keys() else "<waiting>"


ToolFile = dict[
    Name,
    Annotated[
        Annotated[HttpTool, Tag("<http>")] | Annotated[Waiting, Tag("<waiting>")],
        Discriminator(_which),
        BeforeValidator(lambda entry: entry or {}),
    ],
]


def asked_in(flows: Mapping[str, Flow]) -> dict[str, set[str]]:
    """The facts that callers give, each with the kinds of answer that its questions expect."""
    asked: dict[str, set[str]] = {fact: {kind} for fact, kind in ASKABLE.items()}
    for step in (step for flow in flows.values() for step in flow.steps if isinstance(step, Ask)):
        asked.setdefault(step.ask, set()).add(step.kind)
    return asked


def names_patient(fact: str, asked: Mapping[str, set[str]]) -> bool:
    personal = ("patient", "appointment", *CREDENTIALS, "caller_id", "callback_number")
    return fact in personal or bool(asked.get(fact, set()) & {"name", "birth_date"})


def _texts(value: Any, place: Place) -> Iterator[tuple[Place, str]]:
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(item, (*place, key))
