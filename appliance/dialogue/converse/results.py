"""A read's result, as the LLM is told it and as the conversation keeps it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from appliance.dialogue.converse.memory import Conversation
from appliance.dialogue.draft import Draft
from appliance.dialogue.facts import Patient, Visit
from appliance.dialogue.moves import ToolResult

MOST_OPENINGS = 12

_OPENINGS = {
    "found": "",
    "others": "Nothing is open then. The nearest:",
    "none": "There are no openings.",
}


def report(
    draft: Draft, talk: Conversation, tool: str, result: ToolResult, patient: Patient | None
) -> tuple[Conversation, list[tuple[str, str]]]:
    """Each line is a label, such as a slot's number, and what may be spoken of."""
    lines: list[tuple[str, str]]
    match tool:
        case "verify_identity" if verified := result.facts.get("patient"):
            talk = replace(talk, patients=tuple(dict.fromkeys((*talk.patients, verified))))
            lines = [("Verified: ", verified.name)]
        case "verify_identity":
            lines = [("Those details match no patient. Ask for all three again.", "")]
        case "find_openings":
            found = result.facts.get("openings", ())
            talk = replace(talk, slots=tuple(dict.fromkeys((*talk.slots, *found))))
            lines = [(_OPENINGS[result.outcome], "")]
            lines += _listed(draft, ((f"slot {talk.slots.index(slot) + 1}: ", slot) for slot in found))
            lines += [("There may be later ones.", "")] * (len(found) == MOST_OPENINGS)
        case "find_appointments":
            assert patient
            booked = [(patient, visit) for visit in result.facts.get("appointments", ())]
            talk = replace(talk, appointments=tuple(dict.fromkeys((*talk.appointments, *booked))))
            numbered = ((f"appointment {talk.appointments.index(each) + 1}: ", each[1]) for each in booked)
            lines = list(_listed(draft, numbered)) or [("There are no appointments.", "")]
        case _:
            lines = [(result.outcome, "")]
            lines += [(f"{name}: ", draft.script.describe(value)) for name, value in result.facts.items()]
    return talk, lines


def _listed(draft: Draft, visits: Iterable[tuple[str, Visit]]) -> Iterator[tuple[str, str]]:
    """What they share is written once: on a CPU, every token keeps the caller waiting."""
    script = draft.script

    def heading(visit: Visit) -> str:
        price, minutes = draft.site.rules_for(visit).price, (visit.end - visit.start).seconds // 60
        who, day = script.describe(visit, "who"), script.describe(visit, "day")
        return ", ".join(
            filter(None, (day, who, visit.type, f"{minutes} minutes", script.price(price) if price else ""))
        )

    groups: dict[str, list[tuple[str, str]]] = {}
    for label, visit in visits:
        groups.setdefault(heading(visit), []).append((label, script.describe(visit, "time")))
    for shared, times in groups.items():
        yield from (("", f"{shared}:"), *times)
