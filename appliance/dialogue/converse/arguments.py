"""Turns the LLM's arguments into values that a tool can trust. It writes words, which our grammar reads."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, TypeVar

from appliance.dialogue.converse.memory import Conversation, Item
from appliance.dialogue.converse.offers import MOST_ITEMS
from appliance.dialogue.draft import Draft
from appliance.dialogue.facts import ASKABLE, PHONE_ENDING_LENGTH, Patient
from appliance.dialogue.meaning import Expectation
from appliance.dialogue.moves import Wish
from appliance.dialogue.script import Digits

Thing = TypeVar("Thing")


class Unusable(Exception):
    """The message tells the LLM what to do about it."""


def facts_for(draft: Draft, talk: Conversation, wish: Wish) -> dict[str, Any]:
    needs = draft.site.tools[wish.tool].needs
    return {name: _value(draft, talk, name, wish.arguments.get(name)) for name in needs}


def proposal_for(draft: Draft, talk: Conversation, wish: Wish) -> tuple[Item, ...]:
    if wish.tool != "book":
        patient, visit = _numbered(talk.appointments, wish.arguments.get("appointment"), "find_appointments")
        slot = _value(draft, talk, "slot", wish.arguments.get("slot")) if wish.tool == "reschedule" else None
        if slot and (slot.department, slot.type) != (visit.department, visit.type or slot.type):
            raise Unusable("A visit can move only to a slot of the same department and type.")
        return (Item(wish.tool, patient, slot, visit),)
    wanted = wish.arguments.get("bookings")
    if not (isinstance(wanted, list) and 0 < len(wanted) <= MOST_ITEMS):
        raise Unusable(f"bookings must list 1 to {MOST_ITEMS} patients, each with a slot.")
    pairs = [each if isinstance(each, Mapping) else {} for each in wanted]
    booked = [
        (_patient(draft, talk, each.get("patient")), _value(draft, talk, "slot", each.get("slot")))
        for each in pairs
    ]
    for (one, first), (other, second) in combinations(booked, 2):
        if first == second or (one == other and first.start < second.end and second.start < first.end):
            raise Unusable("Two of those bookings clash. Give each its own slot.")
    return tuple(Item("book", patient, slot) for patient, slot in booked)


def _value(draft: Draft, talk: Conversation, name: str, given: object) -> Any:
    match name:
        case "patient":
            return _patient(draft, talk, given)
        case "slot":
            return _numbered(talk.slots, given, "find_openings")
        case "appointment":
            return _numbered(talk.appointments, given, "find_appointments")[1]
    kind, text = ASKABLE[name], str(given or "").strip()
    meaning = draft.understander.read(text, Expectation(kind), draft.now)
    digits = meaning.digits or ""
    if name == "phone_ending":
        digits = digits[-PHONE_ENDING_LENGTH:] if len(digits) >= PHONE_ENDING_LENGTH else ""
    digits = digits if digits in talk.digits else ""  # a guess would use up one of the caller's tries
    value = {
        "name": meaning.name,
        "birth_date": meaning.birth_dates[0] if len(meaning.birth_dates) == 1 else None,
        "digits": Digits(digits),
        "department": draft.site.directory[meaning.entries[0]] if len(meaning.entries) == 1 else None,
        "when": meaning.when,
    }[kind]
    if not value:
        raise Unusable(f"{name} is missing or unclear. Ask the caller for it.")
    return value


def _patient(draft: Draft, talk: Conversation, given: object) -> Patient:
    name, language = str(given or "").strip(), draft.understander.language
    fitting = [each for each in talk.patients if name.casefold() in each.name.casefold()]
    fitting = fitting or [each for each in talk.patients if language.names_match(name, each.name)]
    if len(fitting) != 1:
        raise Unusable(
            "That is no single verified patient. Ask for their name, birth date and the last four digits "
            "of their phone, and use verify_identity."
        )
    return fitting[0]


def _numbered(things: Sequence[Thing], number: object, source: str) -> Thing:
    if type(number) is not int or not 0 < number <= len(things):
        raise Unusable(f"That number was not listed. Use {source} first.")
    return things[number - 1]
