"""What the LLM is told of its job and its tools. None of it is about a caller."""

from collections.abc import Mapping
from typing import Any

from appliance.dialogue.converse.memory import Conversation
from appliance.dialogue.facts import ASKABLE
from appliance.dialogue.moves import Thought
from appliance.languages import load_language
from appliance.site.flows import Converse
from appliance.site.model import Site

HAND_OVER, FINISH = "hand_over", "finish"
MOST_ITEMS = 4
MOST_NAMED = 30  # departments

_ROLE = """\
You are the telephone receptionist of {hospital}. Your words are spoken aloud, so answer in one or two \
short, plain sentences, in {language}. Ask for one missing thing at a time.
State only what a tool or these instructions told you. Never give medical advice. Never say that something \
is booked, moved or cancelled: the tools read it back and tell the caller themselves.
If a condition could mean two things, ask which. If no opening meets every condition, ask which could \
change; if none can, use hand_over.
Departments: {departments}."""

_TEXT, _NUMBER = {"type": "string", "maxLength": 80}, {"type": "integer"}


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


_BOOKINGS = {
    "type": "array",
    "items": _object(patient=_TEXT, slot=_NUMBER),
    "minItems": 1,
    "maxItems": MOST_ITEMS,
}
BUILT_IN: dict[str, tuple[str, dict[str, Any]]] = {
    "verify_identity": (
        "Needed once for each patient, with what the caller said. phone_ending is the last four digits.",
        _object(name=_TEXT, birth_date=_TEXT, phone_ending=_TEXT),
    ),
    "find_openings": (
        "Lists numbered slots of a department or doctor. when is in words, such as Friday morning.",
        _object(department=_TEXT, when=_TEXT),
    ),
    "find_appointments": ("Lists a verified patient's numbered appointments.", _object(patient=_TEXT)),
    "book": (
        'Asks the caller to confirm, and books. bookings is like [{"patient": "name", "slot": 1}].',
        _object(bookings=_BOOKINGS),
    ),
    "reschedule": (
        "Asks the caller to confirm, and moves an appointment to a slot. Both are numbers.",
        _object(appointment=_NUMBER, slot=_NUMBER),
    ),
    "cancel": ("Asks the caller to confirm, and cancels that number.", _object(appointment=_NUMBER)),
    HAND_OVER: ("Puts the caller through to staff.", _object()),
    FINISH: ("For when the caller needs nothing more.", _object()),
}


def briefing_for(site: Site, step: Converse) -> Thought:
    departments = [site.name_of(entry.name) for entry in site.directory.values() if not entry.person][
        :MOST_NAMED
    ]
    language = load_language(site.language).name
    role = _ROLE.format(
        hospital=site.name_of(site.profile.name), language=language, departments=", ".join(departments)
    )
    tools = tuple(_schema(site, name) for name in (*step.tools, HAND_OVER, FINISH))
    return Thought("\n".join((role, *step.converse)), tools, sound=step.tool_call_sound)


def usable_now(site: Site, step: Converse, talk: Conversation) -> tuple[str, ...]:
    """Those with something to work on. A small model would otherwise make it up."""
    listed = {"patient": talk.patients, "slot": talk.slots, "appointment": talk.appointments}
    known: dict[str, object] = {"phone_ending": talk.digits.strip(), **listed}
    ready = (name for name in step.tools if all(known.get(need, True) for need in site.tools[name].needs))
    return (*ready, HAND_OVER, FINISH)


def may_be_offered(site: Site, name: str) -> bool:
    """A site's own write has no stock read-back, and its own facts have no question here."""
    tool = site.tools[name]
    own_read = name in site.http_tools and tool.kind == "read"
    return name in BUILT_IN or (own_read and set(tool.needs) <= {*ASKABLE, "patient"} - {"request"})


def _schema(site: Site, name: str) -> Mapping[str, Any]:
    if name in BUILT_IN:
        description, parameters = BUILT_IN[name]
    else:
        tool = site.tools[name]
        description = f"Looks up {', '.join(tool.gives or tool.outcomes)}."
        parameters = _object(**{n: _NUMBER if n in ("slot", "appointment") else _TEXT for n in tool.needs})
    return {"name": name, "description": description, "parameters": parameters}
