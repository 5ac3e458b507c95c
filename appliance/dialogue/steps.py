"""Runs a flow's steps until one needs the caller or a tool."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

from appliance.dialogue import transfers
from appliance.dialogue.draft import Draft, Next
from appliance.dialogue.facts import CHOSEN_FROM, TOOLS, Visit
from appliance.dialogue.meaning import Expectation
from appliance.dialogue.moves import ToolCall, ToolResult
from appliance.dialogue.script import PLACEHOLDER, MissingFact
from appliance.dialogue.state import Place
from appliance.dialogue.values import choose, covers
from appliance.site.flows import CHOSEN_TARGET, Ask, Branch, Confirm, End, Run, Say, Step, Transfer, UseTool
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
    assert isinstance(step, UseTool)
    tool, outcome = TOOLS[step.tool], result.outcome
    if outcome not in tool.outcomes:
        return transfers.to_staff(draft, "trouble_unchanged" if tool.action else "trouble")
    if outcome == "no_match":
        draft.update(failed_tries=draft.state.failed_tries + 1)
        outcome = "out_of_tries" if _out_of_tries(draft) else outcome
    if tool.gives and result.value is not None:
        draft.learn(tool.gives, result.value)
    elif tool.gives:
        draft.forget(tool.gives)
    draft.update(outcomes={**draft.state.outcomes, step.tool: outcome})
    go(draft, step.outcomes.get(outcome))
    if tool.action and outcome == tool.outcomes[0]:
        # What is done is done: no correction may replay it.
        draft.update(action=tool.action, last_action=tool.action, anchor=draft.state.stack, answered=())
    return run(draft)


def ask_again(draft: Draft) -> Next:
    """The flow's open question, after a repair or a side question."""
    step = draft.step
    draft.update(aside=None)
    if isinstance(step, Confirm):
        return _confirm(draft, step)
    if isinstance(step, Ask):
        return _ask(draft, step, again=True)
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
            go(draft)
        case Confirm():
            return _confirm(draft, step)
        case Branch():
            go(draft, step.cases.get(_case(facts.get(step.branch))))
        case UseTool():
            return _use_tool(draft, step, replaying, agreed)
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
    tool, state = TOOLS[step.tool], draft.state
    if step.tool == "verify_identity" and (draft.fact("patient") or _out_of_tries(draft)):
        go(draft, step.outcomes.get("verified" if draft.fact("patient") else "out_of_tries"))
        return None
    if replaying and tool.gives in state.facts and step.tool in state.outcomes:
        go(draft, step.outcomes.get(state.outcomes[step.tool]))
        return None
    if tool.read_back and not agreed:
        raise MissingFact("the caller's yes")
    for name in tool.needs:
        _need(draft, name)
    arguments = {**state.facts, "caller_id": state.caller_id, "closure": state.closure}
    return draft.call(ToolCall(step.tool, tool.kind, arguments))


def _out_of_tries(draft: Draft) -> bool:
    return draft.state.failed_tries >= draft.site.profile.identity.tries_per_call


def _need(draft: Draft, name: str) -> Any:
    if (value := draft.fact(name)) is None:
        raise MissingFact(name)
    return value


def _case(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value.id if isinstance(value, Entry) else str(value or "")
