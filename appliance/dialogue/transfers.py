"""Every way of handing a caller to a person, and what happens when nobody can be reached."""

from datetime import datetime
from typing import Literal

from appliance.dialogue.draft import Draft, Next
from appliance.dialogue.facts import IDENTITY
from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.dialogue.moves import Line
from appliance.dialogue.state import Guess
from appliance.site.hours import ALWAYS
from appliance.site.model import Entry

URGENT_ATTEMPTS = 3


def to_urgent(draft: Draft, kind: Literal["emergency", "crisis"]) -> Next:
    """Neither hours nor a closure apply: `check` has made sure that these targets never close."""
    draft.update(unsaid=(), aside=None, transfer=kind, failed_transfers=0)
    draft.say(kind)
    return draft.put_through(_urgent_target(draft))


def to_staff(draft: Draft, key: str, target: str | None = None, silent: bool = False) -> Next:
    """To `target` if it is open, and else to whoever is the operator at this hour."""
    entry = draft.site.directory.get(target or "")
    if entry is None or not _is_open(draft, entry):
        entry = _operator(draft)
    draft.say(key, target=entry)
    draft.update(aside=None, transfer="silent" if silent else "ordinary")
    return draft.put_through(entry)


def give_up(draft: Draft, key: str, silent: bool = False) -> Next:
    """We cannot go on. If staff could not be reached before, trying again would only go round."""
    if draft.state.failed_transfers:
        draft.say("call_later")
        return draft.hang_up()
    return to_staff(draft, key, silent=silent)


def to_entry(draft: Draft, entry: Entry, lines: tuple[Line, ...] = ()) -> Next:
    targets = draft.site.profile.targets
    if entry.id == targets.operator:
        entry = _operator(draft)
    if _is_open(draft, entry):
        draft.add(lines or draft.script.stock("transferring", target=entry))
        draft.update(transfer="emergency" if entry.id == targets.emergency else "ordinary")
        return draft.put_through(entry)
    draft.say("closed", target=entry)
    if opens := _next_open(draft, entry):
        draft.say("opens", moment=opens)
    return _offer_callback(draft, (entry.id,))


def after_failure(draft: Draft) -> Next:
    kind, failed = draft.state.transfer, draft.state.failed_transfers + 1
    draft.update(failed_transfers=failed)
    if kind in ("emergency", "crisis"):
        draft.say(f"{kind}_unreachable")
        if failed >= URGENT_ATTEMPTS:
            return draft.hang_up()
        draft.say("trying_again")
        last_try = failed == URGENT_ATTEMPTS - 1
        return draft.put_through(_operator(draft) if last_try else _urgent_target(draft))
    draft.say("unreachable")
    if kind == "silent":
        draft.say("call_later")
        return draft.hang_up()
    entry = draft.fact("department")
    return _offer_callback(draft, (entry.id,) if entry else ())


def leave_task(draft: Draft) -> None:
    """Back to the open question. Who the caller is stays known."""
    kept = (*IDENTITY, "caller_id", "office")
    facts = {name: value for name, value in draft.state.facts.items() if name in kept}
    draft.update(facts=facts, stack=(), anchor=(), answered=(), aside=None)


def _offer_callback(draft: Draft, entries: tuple[str, ...]) -> Next:
    leave_task(draft)
    draft.update(failures=0, silences=0, stalls=0)
    if Intent.CALLBACK not in draft.site.services:
        return draft.ask(draft.script.stock("anything_else"), Expectation("open"))
    wish = Meaning(intent=Intent.CALLBACK, entries=entries)
    return draft.check(Guess(draft.script.stock("offer_callback"), wish))


def _urgent_target(draft: Draft) -> Entry:
    targets = draft.site.profile.targets
    crisis = targets.crisis if draft.state.transfer == "crisis" else None
    return draft.site.directory[crisis or targets.emergency]


def _operator(draft: Draft) -> Entry:
    targets, directory = draft.site.profile.targets, draft.site.directory
    operator = directory[targets.operator]
    return operator if _is_open(draft, operator) else directory[targets.after_hours or targets.operator]


def _is_open(draft: Draft, entry: Entry) -> bool:
    return _next_open(draft, entry) == draft.now


def _next_open(draft: Draft, entry: Entry) -> datetime | None:
    hours = draft.site.hours_of(entry)
    if draft.state.closure and hours != ALWAYS:
        return None
    return draft.site.calendar.next_open(hours, draft.now)
