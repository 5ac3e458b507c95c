"""Files the values in one turn under the right facts, whether they were asked for or not."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Any

from appliance.dialogue.draft import Draft
from appliance.dialogue.facts import ASKABLE, CHOSEN_FROM, CREDENTIALS, IDENTITY, PHONE_ENDING_LENGTH, Visit
from appliance.dialogue.meaning import Meaning, When
from appliance.dialogue.script import Digits
from appliance.site.flows import Ask, Confirm, Run
from appliance.site.model import Site

DAY = timedelta(days=1)
FULL_PHONE_LENGTH = 7


def covers(when: When, moment: datetime) -> bool:
    in_hours = when.hours is None or when.hours[0] <= moment.time() < when.hours[1]
    return when.start <= moment < when.end and in_hours


def soonest(now: datetime) -> When:
    return When(now, now + 365 * DAY)


def choose(draft: Draft, fact: str, visit: Visit) -> None:
    if fact == "appointment" and (department := draft.site.directory.get(visit.department)):
        draft.learn("department", department)  # a move stays within the department
    draft.learn(fact, visit)


def questions(site: Site, flow: str) -> dict[str, Ask]:
    """What a flow asks for, with the flows that it runs."""
    found: dict[str, Ask] = {}
    for step in site.flows[flow].steps:
        if isinstance(step, Ask):
            found.setdefault(step.ask, step)
        elif isinstance(step, Run):
            found = questions(site, step.run) | found
    return found


def find(draft: Draft, meaning: Meaning, offers: tuple[Visit, ...]) -> dict[str, Any]:
    """The facts that the turn gives. Those of its own that a flow defines are taken only when asked."""
    step = draft.step
    asked = step if isinstance(step, Ask) and not draft.between_tasks else None
    wanted = {} if draft.between_tasks else questions(draft.site, draft.state.stack[0].flow)
    entry = draft.site.directory.get(meaning.entries[0]) if meaning.entries else None
    found: dict[str, Any] = {
        "relation": meaning.relation,
        "caller_name": meaning.caller_name,
        "birth_date": meaning.birth_dates[0] if meaning.birth_dates else None,
        "name": meaning.name,
        "department": entry,
        "when": meaning.when and _on_known_day(draft, meaning.when, offers),
    }
    if meaning.caller_name and not (meaning.relation or draft.fact("relation")):
        found |= {"name": meaning.name or meaning.caller_name, "caller_name": None}

    if asked and (asked.ask not in ASKABLE or asked.ask == "caller_name"):
        usual = {"name": "name", "birth_date": "birth_date", "department": "department", "when": "when"}
        answer = found.pop(usual[asked.kind]) if asked.kind in usual else None
        answer = {"yes_no": meaning.yes, "open": meaning.text or None}.get(asked.kind, answer)
        found[asked.ask] = found.get(asked.ask) or answer
        if asked.kind == "open":
            return {asked.ask: answer} if answer else {}
    found |= _digits(meaning.digits, asked, wanted)
    if draft.fact("patient"):
        found.pop("phone_ending", None)  # four stray digits must not undo an identity
    if offers:
        found = _with_choice(draft, meaning, offers, found)
    if wanted:
        also = ("relation", "caller_name", *(["department"] if "appointment" in wanted else []))
        found = {name: value for name, value in found.items() if name in wanted or name in also}
    return {name: value for name, value in found.items() if value is not None}


def take(draft: Draft, found: dict[str, Any]) -> bool:
    """Learns the facts. True if that changed or undid anything known before."""
    before = draft.state.facts
    news = {name: value for name, value in found.items() if before.get(name) != value}
    if "patient" in before and news.keys() & {*CREDENTIALS, "relation"}:
        # Every detail of the last patient was right, so a new one means another person.
        caller = before.get("caller_name") or (None if "relation" in before else before["name"])
        draft.forget(*IDENTITY)
        news = {"caller_name": caller, **found} if caller and "relation" in found else found
    for name, value in news.items():
        if name in CHOSEN_FROM:
            choose(draft, name, value)
        else:
            draft.learn(name, value)
    return any(draft.fact(name) != value for name, value in before.items())


def disputed(draft: Draft, meaning: Meaning, found: dict[str, Any]) -> list[str]:
    """The known facts that the caller called wrong without giving a new value."""
    if draft.between_tasks:
        return []
    wanted = questions(draft.site, draft.state.stack[0].flow)
    wrong = [name for name, step in wanted.items() if step.kind in meaning.disputed and name not in found]
    if "when" in meaning.disputed and "when" not in wanted:
        wrong.append("appointment")
    wrong = [name for name in wrong if draft.fact(name) is not None]
    return [*wrong, *IDENTITY] if draft.fact("patient") and set(wrong) & set(CREDENTIALS) else wrong


def contradicts(draft: Draft, meaning: Meaning) -> bool:
    """Whether words beside a yes name something other than what was read back."""
    visit: Visit | None = draft.fact("slot") or draft.fact("appointment")
    if visit is None:
        return meaning.digits is not None and meaning.digits not in draft.state.facts.values()
    when = meaning.when and _on_known_day(draft, meaning.when, (visit,))
    other_entry = meaning.entries and not {visit.department, visit.clinician} & set(meaning.entries)
    return bool(other_entry or (when and not covers(when, visit.start)))


def gives_something(meaning: Meaning) -> bool:
    """Anything but a bare yes or no."""
    given = (
        meaning.birth_dates,
        meaning.name,
        meaning.digits,
        meaning.entries,
        meaning.when,
        meaning.disputed,
    )
    return any(given) or meaning.choice is not None


def _digits(digits: str | None, asked: Ask | None, wanted: dict[str, Ask]) -> dict[str, Digits]:
    if not digits:
        return {}
    if asked and asked.kind == "digits":
        candidates = [asked]
    elif wanted:
        candidates = [step for name, step in wanted.items() if ASKABLE.get(name) == "digits" and step.lengths]
    else:
        return {"phone_ending": Digits(digits)} if len(digits) == PHONE_ENDING_LENGTH else {}
    for step in candidates:
        if not step.lengths or len(digits) in step.lengths:
            return {step.ask: Digits(digits)}
        if step is asked and step.ask == "phone_ending" and len(digits) >= FULL_PHONE_LENGTH:
            return {step.ask: Digits(digits[-PHONE_ENDING_LENGTH:])}
    return {}


def _on_known_day(draft: Draft, when: When, offers: tuple[Visit, ...]) -> When:
    """A bare "at three" or "in the afternoon" stays on the day under discussion."""
    earlier: When | None = draft.fact("when")
    if when.names_day or not (earlier or offers):
        return when
    start, end = (offers[0].start, offers[0].end) if offers or not earlier else (earlier.start, earlier.end)
    if end - start > DAY:
        last = when.end.time() if when.end.date() == when.start.date() else time.max
        return When(start, end, hours=when.hours or (when.start.time(), last))
    shift = start.date() - when.start.date()
    return replace(when, start=when.start + shift, end=when.end + shift, names_day=True)


def _with_choice(
    draft: Draft, meaning: Meaning, offers: tuple[Visit, ...], found: dict[str, Any]
) -> dict[str, Any]:
    fact = "slot" if offers is draft.fact("openings") else "appointment"
    when, entry, current = found.get("when"), found.get("department"), draft.fact(fact)
    fitting = [offer for offer in offers if not entry or entry.id in (offer.department, offer.clinician)]
    rest = found | {"when": None, "department": None}
    if meaning.choice is not None and 0 <= meaning.choice < len(offers) and offers[meaning.choice] in fitting:
        return rest | {fact: offers[meaning.choice]}
    if when:
        fitting = [offer for offer in fitting if covers(when, offer.start)]
    if isinstance(draft.step, Confirm) and current in fitting and meaning.yes is not False:
        return rest  # "yes, Thursday with Dr. Patel" repeats what was read back
    if fact == "appointment" and (when or entry):
        return rest | {fact: fitting[0] if len(fitting) == 1 else None}
    return found
