"""What staff are told about a caller, before they take a warm transfer."""

from appliance.dialogue.draft import Draft
from appliance.dialogue.meaning import Intent, Meaning
from appliance.dialogue.moves import Line
from appliance.dialogue.script import Phrase
from appliance.site.model import Entry

FEWEST_WORDS, MOST_WORDS = 3, 25

# What the caller was told, and the same reason as staff hear it.
REASONS = {
    "transferring": "briefing_wants_person",
    "interpreter": "briefing_interpreter",
    "handing_over": "briefing_not_understood",
    "silent_handing_over": "briefing_silent",
    "timed_out": "briefing_fault",
    "write_failed": "briefing_fault",
    "too_late": "briefing_too_late",
}


def note_words(draft: Draft, meaning: Meaning) -> None:
    """Keeps the latest turn that says why they rang. Answers to our questions do not."""
    state, intent = draft.state, meaning.intent
    opening = draft.between_tasks and not state.aside
    if opening and state.last_action and not state.stack:
        draft.update(own_words="")  # that request has been seen to
    words = meaning.text.split()
    if intent is Intent.OPERATOR:
        telling = not draft.state.own_words
    elif intent is Intent.QUESTION:
        telling = not meaning.topic
    else:
        telling = opening or intent in (Intent.CLINICAL, Intent.MAYBE_URGENT, *draft.site.services)
    if telling and len(words) >= FEWEST_WORDS and _speaks_as_staff_do(draft):
        draft.update(own_words=" ".join(words[:MOST_WORDS]))


def compose(draft: Draft, reason: str | Entry) -> tuple[Line, ...]:
    """`reason` is a line of the wording, or the entry that a flow chose."""
    stock, state = draft.for_staff.script.stock, draft.state
    lines = _who(draft)
    if not _speaks_as_staff_do(draft):
        theirs = draft.understander.language
        lines += stock(
            "briefing_language", language=draft.for_staff.language.name_of(theirs.code) or theirs.name
        )
    flow = draft.site.flows[state.stack[0].flow] if state.stack else None
    if flow and flow.title and flow.intent != "reach":
        lines += stock("briefing_task", title=Phrase(flow.title))
    if isinstance(reason, str):
        lines += stock(reason)
    elif reason == draft.fact("department"):
        lines += stock("briefing_asked_for", target=reason)
    if state.write_in_doubt:
        lines += stock("briefing_unknown_write")
    return lines + (stock("briefing_words", words=state.own_words) if state.own_words else ())


def _speaks_as_staff_do(draft: Draft) -> bool:
    return draft.site.language == draft.for_staff.site.language


def _who(draft: Draft) -> tuple[Line, ...]:
    stock, patient = draft.for_staff.script.stock, draft.fact("patient")
    name, own_name = patient or draft.fact("name"), draft.fact("caller_name")
    lines: tuple[Line, ...] = ()
    if name:
        whose = "briefing_for" if draft.fact("relation") else "briefing"
        lines = stock(f"{whose}_{'verified' if patient else 'unverified'}", name=name)
    if own_name:
        lines += stock("briefing_own_name", name=own_name)
    lines = lines or stock("briefing_unnamed")
    return lines + (stock("briefing_failed_check") if draft.state.failed_tries and not patient else ())
