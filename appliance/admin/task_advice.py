"""What a task asks of staff, in plain words."""

from dataclasses import dataclass

from appliance.admin.translation import _
from appliance.dialogue.facts import FAILED, FILED, TOOLS, UNKNOWN
from appliance.records.tasks import Task

_TOLD_IN_ADVICE = ("change", "result", "caller_was_told")


@dataclass(frozen=True, repr=False)
class Advice:
    title: str
    action: str
    facts: list[tuple[str, str]]
    urgent: bool = False


def advise(task: Task) -> Advice:
    details = task.details
    if task.kind == "callback":
        return Advice(_("Call back"), _("Call this person back. They asked to speak to staff."), _facts(task))
    if task.kind == "request":
        action = _("Call this person and arrange it. Nothing has been booked, moved or cancelled yet.")
        if "verified_patient" not in details:
            action += " " + _("Their identity was not checked, so check it first.")
        return Advice(_("Appointment request"), action, _facts(task))
    if task.kind not in ("unknown_write", "untold_write"):
        return Advice(_spelt(task.kind), _("Follow this up from the details below."), _facts(task))

    change, result = details.get("change", ""), details.get("result", "")
    subject = {
        "book": _("A booking"),
        "reschedule": _("A move of an appointment"),
        "cancel": _("A cancellation"),
        "request_callback": _("A request for a callback"),
        "request_appointment": _("A request about an appointment"),
    }.get(change) or _("The change “{tool}”").format(tool=change.replace("_", " "))
    told = details.get("caller_was_told", "nothing")
    heard = {
        "nothing": _("The caller heard no result."),
        UNKNOWN: _("The caller was told that we could not be sure."),
    }.get(told, _("The caller heard a different result."))
    if task.kind == "unknown_write":
        title = _("{subject} may not have gone through")
        action = _(
            "Look it up where it should have been made, put it right if need be, and tell the patient."
        )
        if result != UNKNOWN:
            action += " " + _("Wardphone is still checking too, so look before you make it again.")
    elif result in FILED or (change in TOOLS and result == TOOLS[change].outcomes[0]):
        title, action = (
            _("{subject} went through, and the caller does not know"),
            _("Call the patient and tell them that it is done."),
        )
    elif change not in TOOLS and result != FAILED:  # only the site knows what its own outcomes mean
        title = _("{subject} ended, and the caller does not know how")
        action = _("Call the patient and tell them the result: {result}.").format(
            result=result.replace("_", " ")
        )
    else:
        title = _("{subject} did not go through")
        action = _("Call the patient, tell them that nothing was changed, and offer to do it now.")
    return Advice(title.format(subject=subject), f"{heard} {action}", _facts(task, _TOLD_IN_ADVICE), True)


def _facts(task: Task, left_out: tuple[str, ...] = ()) -> list[tuple[str, str]]:
    labels = {
        "wish": _("Wants to"),
        "name": _("Name"),
        "callback_number": _("Number to call"),
        "patient_phone": _("Phone on record"),
        "caller_id": _("Called from"),
        "birth_date": _("Date of birth"),
        "verified_patient": _("Verified as patient"),
        "caller_name": _("Caller's own name"),
        "relation": _("Calling for their"),
        "department": _("Department"),
        "appointment": _("Appointment"),
        "slot": _("New time"),
        "when": _("Time asked for"),
        "request": _("Their words"),
        "note": _("Cause"),
        "key": _("Reference"),
    }
    names = [name for name in {**labels, **task.details} if task.details.get(name) and name not in left_out]
    return [(labels.get(name) or _spelt(name), task.details[name]) for name in names]


def _spelt(name: str) -> str:
    return name.replace("_", " ").capitalize()
