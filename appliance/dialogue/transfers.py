"""Every way of handing a caller to a person, and what happens when nobody can be reached."""

from datetime import datetime
from typing import Literal

from appliance.dialogue import briefing
from appliance.dialogue.draft import Draft, Next
from appliance.dialogue.facts import IDENTITY
from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.dialogue.moves import Line, Target, Transfer
from appliance.dialogue.state import Guess
from appliance.site.hours import ALWAYS
from appliance.site.model import Entry

MOST_TARGETS = 4  # for one transfer; an urgent one adds the operator


def to_urgent(draft: Draft, kind: Literal["emergency", "crisis"]) -> Next:
    """Neither hours nor a closure apply: `check` has made sure that these targets never close."""
    draft.update(unsaid=(), aside=None, transfer=kind, failed_transfers=0)
    draft.say(kind)
    return _urgently(draft)


def to_staff(
    draft: Draft, key: str, target: str | None = None, silent: bool = False, reason: str = ""
) -> Next:
    """To `target` if it is open, and else to whoever is the operator at this hour."""
    entry = draft.site.directory.get(target or "")
    if entry is None or not _is_open(draft, entry):
        entry = _operator(draft)
    draft.say(key, target=entry)
    draft.update(aside=None, transfer="silent" if silent else "ordinary")
    return _put_through(draft, entry, reason or briefing.REASONS.get(key, "briefing_cannot_help"))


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
        # A site may have one number for both, and a request for its operator is no emergency.
        urgent = entry.id == targets.emergency and entry != _operator(draft)
        draft.update(transfer="emergency" if urgent else "ordinary")
        return _urgently(draft) if urgent else _put_through(draft, entry, entry)
    draft.say("closed", target=entry)
    if opens := _next_open(draft, entry):
        draft.say("opens", moment=opens)
    return _offer_callback(draft, (entry.id,))


def after_failure(draft: Draft) -> Next:
    """Also opens a call that the PBX has given back, which has put nobody through as yet."""
    state = draft.state
    draft.update(
        failed_transfers=state.failed_transfers + 1, returned=state.returned or not state.put_through_to
    )
    if state.transfer in ("emergency", "crisis"):
        draft.say(f"{state.transfer}_unreachable")
        draft.say("trying_again")
        return _urgently(draft)
    draft.say("unreachable")
    if state.transfer == "silent":
        draft.say("call_later")
        return draft.hang_up()
    entry = draft.site.directory.get(state.put_through_to)
    if entry in (None, _operator(draft)):
        entry = draft.fact("department")
    return _offer_callback(draft, (entry.id,) if entry else ())


def leave_task(draft: Draft) -> None:
    """Back to the open question. Who the caller is stays known."""
    kept = (*IDENTITY, "caller_id", "office")
    facts = {name: value for name, value in draft.state.facts.items() if name in kept}
    draft.update(facts=facts, stack=(), anchor=(), answered=(), aside=None, conversation=None)


def _offer_callback(draft: Draft, entries: tuple[str, ...]) -> Next:
    leave_task(draft)
    draft.update(failures=0, silences=0, stalls=0)
    if Intent.CALLBACK not in draft.site.services:
        return draft.ask(draft.script.stock("anything_else"), Expectation("open"))
    wish = Meaning(intent=Intent.CALLBACK, entries=entries)
    return draft.check(Guess("offer_callback", wish))


def _put_through(draft: Draft, entry: Entry, reason: str | Entry) -> Next:
    targets = tuple(Target(each.id, each.number, each.blind) for each in _in_turn(draft, entry))
    draft.update(put_through_to=entry.id)
    return draft.put_through(Transfer(targets, briefing.compose(draft, reason)))


def _urgently(draft: Draft) -> Next:
    named = draft.site.profile.targets
    crisis = named.crisis if draft.state.transfer == "crisis" else None
    entry = draft.site.directory[crisis or named.emergency]
    entries = _distinct([*_in_turn(draft, entry), _operator(draft)])
    # A blind transfer that came back once would come back for ever, so now we ring and keep the caller.
    targets = tuple(Target(each.id, each.number, each.blind and not draft.state.returned) for each in entries)
    draft.update(put_through_to=entry.id)
    return draft.put_through(Transfer(targets, urgent=True))


def _in_turn(draft: Draft, first: Entry) -> list[Entry]:
    """The entry, its overflow and theirs, less those that are closed."""
    directory, operator = draft.site.directory, draft.site.profile.targets.operator
    entries, seen = [first], {first.id}
    for entry in entries:
        for other in entry.overflow:
            if other not in seen:
                seen.add(other)
                entries.append(_operator(draft) if other == operator else directory[other])
    return _distinct([entry for entry in entries if entry is first or _is_open(draft, entry)])[:MOST_TARGETS]


def _distinct(entries: list[Entry]) -> list[Entry]:
    by_number: dict[str, Entry] = {}
    for entry in entries:
        by_number.setdefault(entry.number, entry)
    return list(by_number.values())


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
