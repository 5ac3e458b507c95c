"""Decides whether a turn asks for another task, and starts the flow that serves it."""

from dataclasses import replace

from appliance.dialogue import steps, transfers, values
from appliance.dialogue.draft import Draft, Next
from appliance.dialogue.facts import IDENTITY
from appliance.dialogue.meaning import Intent, Meaning
from appliance.dialogue.script import Phrase
from appliance.dialogue.state import Guess
from appliance.site.flows import Ask, Confirm

TASKS = (Intent.BOOK, Intent.RESCHEDULE, Intent.CANCEL, Intent.LOOK_UP, Intent.REACH, Intent.CALLBACK)


def route(draft: Draft, meaning: Meaning, checked: bool) -> Next | None:
    """None when the turn belongs to the task in hand."""
    intent = meaning.intent
    if intent is None or intent not in TASKS or (not checked and is_current(draft, meaning)):
        return None
    flow = draft.site.services.get(intent)
    if flow is None:
        if not meaning.confident:
            return draft.check(Guess("check_operator", Meaning(intent=Intent.OPERATOR)))
        return transfers.to_staff(draft, "staff_can_help")
    # "Cancel that" over a read-back may mean the booking being made, not one on record.
    risky = intent is Intent.CANCEL and isinstance(draft.step, Confirm) and not checked
    if risky or not meaning.confident:
        return draft.check(_as_guess(draft, meaning, intent))

    needs_patient = "birth_date" in values.questions(draft.site, flow)
    if needs_patient and draft.between_tasks and draft.fact("patient") and draft.fact("relation"):
        # The next request may be for the same child, another one, or the caller.
        if "name" in meaning.disputed:
            draft.forget(*(fact for fact in IDENTITY if fact != "caller_name" or not meaning.relation))
        elif not (checked or meaning.name or meaning.relation not in (None, draft.fact("relation"))):
            same = Guess("check_same_patient", meaning, {"patient": draft.fact("patient")})
            return draft.check(same, otherwise=replace(meaning, disputed=("name",)))

    if not draft.between_tasks:
        department = draft.fact("department")
        transfers.leave_task(draft)
        if department:
            draft.learn("department", department)
    values.take(draft, values.find(draft, meaning, ()))
    if meaning.text:
        draft.learn("request", meaning.text)
    draft.update(failures=0, stalls=0)
    return steps.begin(draft, flow)


def is_current(draft: Draft, meaning: Meaning) -> bool:
    """Whether the turn's intent is only a way of answering the task in hand."""
    if draft.between_tasks or meaning.intent not in TASKS:
        return False
    step, stack = draft.step, draft.state.stack
    if any(draft.site.flows[place.flow].intent == meaning.intent for place in stack):
        return True
    picks_time = meaning.when is not None or meaning.choice is not None
    match meaning.intent:
        case Intent.BOOK:  # "yes, book it", while moving an appointment
            return "slot" in values.questions(draft.site, stack[0].flow) and bool(picks_time or meaning.yes)
        case Intent.RESCHEDULE:  # "change that to Friday", while booking
            return draft.fact("when") is not None and bool(picks_time or meaning.disputed)
        case Intent.REACH:  # "I need dermatology", when asked for the department
            return isinstance(step, Ask) and step.kind == "department" and bool(meaning.entries)
    return False


def guess(draft: Draft, meaning: Meaning) -> list[Guess]:
    """What a bare department or day may be asking for."""
    intents: tuple[Intent, ...] = ()
    if meaning.when:
        just_booked = draft.state.last_action in ("booked", "rescheduled") and not meaning.entries
        intents = (Intent.RESCHEDULE, Intent.BOOK) if just_booked else (Intent.BOOK,)
    elif meaning.entries:
        intents = (Intent.REACH, Intent.BOOK)
    return [_as_guess(draft, meaning, intent) for intent in intents if intent in draft.site.services]


def _as_guess(draft: Draft, meaning: Meaning, intent: Intent) -> Guess:
    site, meant = draft.site, replace(meaning, intent=intent)
    if intent is Intent.REACH and meaning.entries:
        return Guess("check_reach", meant, {"target": site.directory[meaning.entries[0]]})
    return Guess("check_request", meant, {"title": Phrase(site.flows[site.services[intent]].title)})
