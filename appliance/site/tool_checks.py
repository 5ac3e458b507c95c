"""Finds the mistakes in tools.yaml."""

import re
from collections.abc import Iterator, Mapping

from appliance.dialogue.facts import ASKABLE, FAILED, FILED, TIMED_OUT, TOO_LATE, TOOLS, UNKNOWN
from appliance.dialogue.script import CONSTANTS
from appliance.site.documents import Document, Fault
from appliance.site.fact_checks import NOT_ASKABLE, Facts
from appliance.site.faults import suggest
from appliance.site.model import Site
from appliance.site.request_checks import request_faults
from appliance.site.tool_files import BLANK, Argument, HttpTool, Outcome, names_patient

_VISIT = {"start": "datetime", "end": "datetime"} | dict.fromkeys(
    ("id", "day", "time", "department", "clinician", "type"), "text"
)
# The parts of a fact that an argument can take, and what each is.
_PARTS = {
    "patient": {"id": "text", "name": "text", "birth_date": "date", "phone": "phone"},
    "choice": _VISIT,
    "department": {"id": "text", "name": "text", "number": "text"},
    "when": {"start": "datetime", "end": "datetime"},
}
# The types that each sort of value can be sent as, beside text.
_SENT_AS = {
    "digits": ("digits", "phone", "integer", "number", "money"),
    "phone": ("phone", "digits"),
    "integer": ("integer", "number", "money"),
    "number": ("number", "money"),
    "money": ("money", "number"),
    "yes_no": ("yes_no",),
    "birth_date": ("date",),
    "date": ("date",),
    "datetime": ("datetime", "date"),
    "text": ("digits", "integer"),  # as an id often is
}
_FIT_FOR_TEXTS = (
    *CONSTANTS,
    *("callback_number", "caller_id", "patient.phone"),
    *(f"{visit}.{part}" for visit in ("slot", "appointment") for part in ("day", "time", "start", "end")),
)
# The dialogue and the ledger give these a meaning of their own.
_OWN_OUTCOMES = (FAILED, TIMED_OUT, TOO_LATE, UNKNOWN, *FILED, "no_match", "dropped")


def check_tools(site: Site, document: Document) -> None:
    facts = Facts(site)
    for name in site.tool_files:
        for where, message in _entry(site, facts, name):
            document.fault((name, *where), message)


def _entry(site: Site, facts: Facts, name: str) -> Iterator[Fault]:
    tool = site.tool_files[name]
    yield from facts.in_texts("while_running", tool.while_running)
    if not isinstance(tool, HttpTool):
        if name not in TOOLS:
            yield (), f"there is no tool {name}; {suggest(name, TOOLS, 'give it a kind and a url')}"
        return
    if name in (*TOOLS, "transfer"):
        yield (), f"{name} is a built-in tool; give yours another name"
        return
    yield from request_faults(tool)
    for key, argument in tool.arguments.items():
        if message := _argument_fault(argument, facts):
            yield ("arguments", key), message
    yield from _results(site, name, tool)
    yield from _outcomes(tool.outcomes)
    yield from _privacy(tool, facts.asked)
    if tool.kind == "text_message":
        yield from _clinical_details(site, tool)


def _argument_fault(argument: Argument, facts: Facts) -> str:
    fact, part = argument.fact, argument.part
    if fact not in facts.sorts:
        return facts.unknown(fact)
    if fact in ("request", "openings", "appointments"):
        return f"{fact} is not a single value; ask for a fact, and send that"
    for sort in sorted(facts.sorts[fact]):
        parts = _PARTS.get(sort, {})
        if parts and not part:
            return f"{fact} has parts; write from: and one of {', '.join(f'{fact}.{p}' for p in parts)}"
        if part and part not in parts:
            return f"{fact} has no part {part}; {suggest(part, parts, '' if parts else f'write {fact}')}"
        types = ("text", *_SENT_AS.get(parts.get(part, sort), ()))
        if argument.type not in types:
            return f"{argument.source} cannot be sent as {argument.type}; use {' or '.join(types)}"
    return ""


def _results(site: Site, name: str, tool: HttpTool) -> Iterator[Fault]:
    for result in tool.results:
        first = next(other for other, each in site.tools.items() if result in each.gives)
        if result in ASKABLE or result in NOT_ASKABLE:
            yield ("results", result), f"{result} is a built-in fact; name it otherwise, with from: {result}"
        elif first != name:
            yield ("results", result), f"{first} gives {result} too; name it otherwise, with from: {result}"


def _outcomes(outcomes: Mapping[str, Outcome]) -> Iterator[Fault]:
    for rank, (name, outcome) in enumerate(outcomes.items()):
        where = ("outcomes", name)
        if name in _OWN_OUTCOMES:
            yield where, f"{name} has a built-in meaning; give this outcome another name"
        if bool(outcome.field) != bool(outcome.equals):
            yield where, "field and equals go together; give both"
        if rank == 0 and any(status >= 400 for status in outcome.status):
            yield where, "the first outcome is success; put one above this, such as done: 2xx"
        if rank and (outcome == Outcome() or outcome in list(outcomes.values())[:rank]):
            yield where, f"nothing tells {name} from another outcome; give it its own status, field or empty"


def _privacy(tool: HttpTool, asked: Mapping[str, set[str]]) -> Iterator[Fault]:
    if not tool.reveals:
        return
    facts = [argument.fact for argument in tool.arguments.values()]
    naming = [fact for fact in facts if names_patient(fact, asked)]
    unclear = [fact for fact in facts if asked.get(fact, set()) & {"digits", "open"}]
    if naming and tool.patient_data is False and not tool.writes:  # a write may give a mere ticket number
        yield (
            ("patient_data",),
            f"{naming[0]} names a person, so the answer is patient data; remove this line",
        )
    elif unclear and not naming and tool.patient_data is None:
        cure = "add patient_data: true if the answer is about a patient, else patient_data: false"
        yield ("arguments",), f"{unclear[0]} might name a patient, as a record number does; {cure}"


def _clinical_details(site: Site, tool: HttpTool) -> Iterator[Fault]:
    """A text message can be read by whoever holds the phone."""
    rule = "a text message carries no clinical detail"
    for key, argument in tool.arguments.items():
        if argument.source not in _FIT_FOR_TEXTS:
            cure = f"use only {', '.join(_FIT_FOR_TEXTS)}"
            yield ("arguments", key), f"{rule}, so it cannot take {argument.source}; {cure}"
    profile = site.profile
    general = profile.targets.model_dump().values()  # such as the operator, whom anyone may be told to call
    entries = [entry for entry in site.directory.values() if entry.id not in general]
    names = [entry.name.removeprefix("the ") for entry in entries]
    names += [alias for entry in entries if entry.person for alias in entry.aliases]
    names += [
        name
        for rules in (profile.booking, *profile.booking.departments.values())
        for name in rules.visit_types
    ]
    for where, template in tool.templates():
        text = template.partition("?")[2] if where == ("url",) else template
        text = re.sub(r"\+|%20|\s+", " ", BLANK.sub(" ", text)).replace(profile.name, " ")
        for name in names:
            if re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", text):
                yield where, f"{rule}, so it cannot mention {name}; remove that"
                break
