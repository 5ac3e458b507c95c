"""Runs a flow's steps until one needs the caller or a tool."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

from appliance.dialogue import transfers
from appliance.dialogue.converse import step as converse
from appliance.dialogue.draft import Draft, Next
from appliance.dialogue.facts import CHOSEN_FROM, FAILED, TIMED_OUT, TOO_LATE, UNKNOWN, Tool, Visit
from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.dialogue.moves import ToolCall, ToolResult
from appliance.dialogue.script import PLACEHOLDER, MissingFact
from appliance.dialogue.state import Guess, Place
from appliance.dialogue.values import choose, covers
from appliance.site.flows import (
    CHOSEN_TARGET,
    Ask,
    Branch,
    Confirm,
    Converse,
    End,
    Run,
    Say,
    Step,
    Transfer,
    UseTool,
    Waiting,
)
from appliance.site.model import Entry

MOST_STEPS = 200  # in one turn; only a flow that goes round without asking gets near it


def begin(draft: Draft, flow: str) -> Next:
    start = (Place(flow, 0),)
    draft.update(stack=start, anchor=start, passed=frozenset(), answered=(), outcomes={}, aside=None)
    return run(draft)


def replay(draft: Draft) -> Next:
    """After a correction: from the anchor again, in silence, as far as the first thing that is missing."""
    draft.update(stack=draft.state.anchor, answered=())
    return run(draft, replaying=True)


def go(draft: Draft, label: str | None = None) -> None:
    """To the named step of this flow, or else to the next."""
    *outer, (flow, position) = draft.state.stack
    position = draft.site.flows[flow].labels[label] if label else position + 1
    draft.update(stack=(*outer, Place(flow, position)))


def run(draft: Draft, replaying: bool = False, agreed: bool = False) -> Next:
    """`agreed` is the caller's yes to the read-back just before. It holds for one step."""
    while draft.state.stack:
        draft.update(steps_run=draft.state.steps_run + 1)
        if draft.state.steps_run > MOST_STEPS:
            return transfers.give_up(draft, "trouble")
        step = draft.step
        if step is None:
            _return(draft)
        elif step.only_if and draft.fact(step.only_if) in (None, False):
            go(draft)
        elif move := _perform(draft, step, replaying, agreed):
            return move
        agreed = False
    transfers.leave_task(draft)
    return ask_again(draft)


def resume(draft: Draft, result: ToolResult) -> Next:
    step = draft.step
    if isinstance(step, Converse):
        return converse.resume(draft, result)
    assert isinstance(step, UseTool)
    tool, outcome = draft.site.tools[step.tool], result.outcome
    draft.update(untold=result.receipt)
    if outcome in (FAILED, TIMED_OUT) and FAILED in step.outcomes:
        outcome = FAILED
    elif outcome not in tool.outcomes:
        return after_mishap(draft, tool, outcome)
    if outcome == "no_match":
        draft.update(failed_tries=draft.state.failed_tries + 1)
        outcome = "out_of_tries" if out_of_tries(draft) else outcome
    draft.forget(*tool.gives)
    for name, value in result.facts.items():
        draft.learn(name, value)
    draft.update(outcomes={**draft.state.outcomes, step.tool: outcome})
    go(draft, step.outcomes.get(outcome))
    if tool.kind == "write" and outcome == tool.outcomes[0]:
        # What is done is done: no correction may replay it.
        draft.update(anchor=draft.state.stack, answered=())
        draft.update(action=tool.action, last_action=tool.action or draft.state.last_action)
    return run(draft)


def after_mishap(draft: Draft, tool: Tool, outcome: str) -> Next:
    if outcome == TOO_LATE:
        return _too_late(draft)
    if outcome != UNKNOWN:
        key = "write_failed" if tool.kind == "write" else "timed_out" if outcome == TIMED_OUT else "trouble"
        return transfers.to_staff(draft, key)
    lines = draft.script.stock("write_unknown")
    draft.add(lines, telling=len(lines))
    transfers.leave_task(draft)
    return draft.check(Guess("check_operator", Meaning(intent=Intent.OPERATOR)))


def _too_late(draft: Draft) -> Next:
    return transfers.to_staff(draft, "too_late", draft.fact("appointment").department)


def ask_again(draft: Draft) -> Next:
    """The flow's open question, after a repair or a side question."""
    step = draft.step
    draft.update(aside=None)
    if isinstance(step, Confirm):
        return _confirm(draft, step)
    if isinstance(step, Ask):
        return _ask(draft, step, again=True)
    if isinstance(step, Converse):
        return converse.ask_again(draft, step)
    if isinstance(step, UseTool):  # the caller spoke while it ran
        return run(draft)
    return draft.ask(draft.script.stock("anything_else"), Expectation("open"))


def offers(draft: Draft) -> tuple[Visit, ...]:
    """What "the first one" refers to."""
    step = draft.step
    if isinstance(step, Ask):
        return draft.fact(CHOSEN_FROM.get(step.ask, "")) or ()
    return draft.fact("openings") or draft.fact("appointments") or ()


def _perform(draft: Draft, step: Step, replaying: bool, agreed: bool) -> Next | None:
    facts, place = draft.state.facts, draft.state.stack[-1]
    match step:
        case Say():
            if not (replaying and place in draft.state.passed):
                lines = draft.script.lines(step.say, facts)
                draft.add(tuple(replace(line, role="notice") for line in lines) if step.notice else lines)
                draft.forget(*step.forget)
                draft.update(passed=draft.state.passed | {place})
            go(draft, step.then)
        case Ask():
            if step.ask == "request" or not _is_known(draft, step):
                return _ask(draft, step, again=False)
            if step.ask == "appointment" and _past_cutoff(draft):
                return _too_late(draft)
            go(draft)
        case Confirm():
            return _confirm(draft, step)
        case Branch():
            go(draft, step.cases.get(_case(facts.get(step.branch))))
        case UseTool():
            return _use_tool(draft, step, replaying, agreed)
        case Converse():
            return converse.begin(draft, step)
        case Run():
            draft.update(stack=(*draft.state.stack, Place(step.run, 0)))
        case Transfer():
            chosen = step.transfer == CHOSEN_TARGET
            entry = _need(draft, "department") if chosen else draft.site.directory[step.transfer]
            return transfers.to_entry(draft, entry, draft.script.lines(step.say, facts))
        case End():
            draft.add(draft.script.lines(step.say, facts))
            if step.end == "call":
                return draft.hang_up()
            _return(draft)
    return None


def _return(draft: Draft) -> None:
    draft.update(stack=draft.state.stack[:-1])
    if draft.state.stack:
        go(draft)


def _is_known(draft: Draft, step: Ask) -> bool:
    """Whether the question can be skipped, taking an only option or a suggestion where there is one."""
    if draft.fact(step.ask) is None and step.ask in CHOSEN_FROM:
        options = _need(draft, CHOSEN_FROM[step.ask])
        if step.ask == "appointment":
            options = _described(draft, options)
        if len(options) == 1:
            choose(draft, step.ask, options[0])
            return True
    if draft.fact(step.ask) is None and step.suggest and (hint := draft.fact(step.suggest)):
        draft.forget(step.suggest)  # once turned down, it is not suggested again
        if not step.lengths or len(hint) in step.lengths:
            draft.learn(step.ask, hint)
    if draft.fact(step.ask) is None:
        return False
    # "Go back" returns to the last question that the caller had a say in.
    if step.ask not in CHOSEN_FROM or len(draft.fact(CHOSEN_FROM[step.ask])) > 1:
        draft.update(answered=(*draft.state.answered, step.ask))
    return True


def _past_cutoff(draft: Draft) -> bool:
    """Told now, so that nobody picks a new time in vain."""
    changing = draft.site.flows[draft.state.stack[0].flow].intent in ("reschedule", "cancel")
    return changing and not draft.site.may_change(draft.fact("appointment"), draft.now)


def _described(draft: Draft, appointments: tuple[Visit, ...]) -> tuple[Visit, ...]:
    """Narrows by "my skin appointment" or "the one on Thursday"."""
    if entry := draft.fact("department"):
        appointments = (
            tuple(a for a in appointments if entry.id in (a.department, a.clinician)) or appointments
        )
    when = draft.fact("when")
    if when and (when.end - when.start).days <= 1:
        meant = tuple(appointment for appointment in appointments if covers(when, appointment.start))
        if meant:
            draft.forget("when")  # it named the old time, so the new one is still to be asked
            return meant
    return appointments


def _ask(draft: Draft, step: Ask, again: bool) -> Next:
    texts = (draft.fact("relation") and step.for_someone_else) or (again and step.again) or step.say
    expect = Expectation(step.kind, step.lengths, tuple(offer.start for offer in offers(draft)))
    return draft.ask(draft.script.lines(texts, draft.state.facts), expect, step.turn)


def _confirm(draft: Draft, step: Confirm) -> Next:
    lines = draft.script.lines(step.confirm, draft.state.facts)
    after_values = takewhile(lambda text: not PLACEHOLDER.search(text), reversed(step.confirm))
    spare = len(draft.script.lines(after_values, {}))
    expect = Expectation("yes_no", offers=tuple(offer.start for offer in offers(draft)))
    return draft.ask(lines, expect, step.turn, spare=1 if spare == len(lines) else spare)


def _use_tool(draft: Draft, step: UseTool, replaying: bool, agreed: bool) -> Next | None:
    tool, state = draft.site.tools[step.tool], draft.state
    if step.tool == "verify_identity" and (draft.fact("patient") or out_of_tries(draft)):
        go(draft, step.outcomes.get("verified" if draft.fact("patient") else "out_of_tries"))
        return None
    if replaying and tool.scheduling and state.facts.keys() & tool.gives and step.tool in state.outcomes:
        go(draft, step.outcomes.get(state.outcomes[step.tool]))
        return None
    if tool.kind == "write" and not agreed:
        raise MissingFact("the caller's yes")
    for name in tool.needs:
        _need(draft, name)
    extra = {"visit_type": step.visit_type} if step.visit_type else {}
    if step.tool == "request_appointment":
        extra["wish"] = draft.for_staff.site.phrases.say(draft.site.flows[state.stack[0].flow].title or "")
    return call_tool(draft, step.tool, step, extra)


def call_tool(draft: Draft, name: str, step: Waiting, extra: Mapping[str, Any]) -> Next:
    state, own = draft.state, draft.site.tool_files.get(name, Waiting())
    facts = {**state.facts, **extra}
    lines = draft.script.lines(step.while_running or own.while_running, facts)
    arguments = facts | {"caller_id": state.caller_id, "closure": state.closure}
    kind, timeout = draft.site.tools[name].kind, step.timeout or own.timeout or ToolCall.timeout
    return draft.call(
        ToolCall(name, kind, arguments, timeout, lines, step.tool_call_sound, own.tool_call_sound)
    )


def out_of_tries(draft: Draft) -> bool:
    return draft.state.failed_tries >= draft.site.profile.identity.tries_per_call


def _need(draft: Draft, name: str) -> Any:
    if (value := draft.fact(name)) is None:
        raise MissingFact(name)
    return value


def _case(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value.id if isinstance(value, Entry) else str(value or "")
