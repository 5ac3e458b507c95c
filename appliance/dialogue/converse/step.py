"""Takes the caller's turns, the LLM's clauses and wishes, and the tools' results, each to the next move."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import Any

from appliance.dialogue import steps, transfers
from appliance.dialogue.converse import proposals, results
from appliance.dialogue.converse.arguments import Unusable, facts_for, proposal_for
from appliance.dialogue.converse.memory import Conversation
from appliance.dialogue.converse.offers import FINISH, HAND_OVER, briefing_for, usable_now
from appliance.dialogue.draft import Draft, Next
from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.dialogue.moves import Refusal, Remark, Thought, ToolResult, Wish
from appliance.dialogue.script import as_question
from appliance.dialogue.state import Reply
from appliance.dialogue.values import gives_something
from appliance.site.flows import Converse

_CODE = re.compile(r"\w\(|\w_\w")  # a call of a tool, written as if it were speech
_WHY = {
    "figure": "no tool gave that number, date, price or name",
    "claim": "only a tool can make a change",
    "advice": "you must not give medical advice",
}


def begin(draft: Draft, step: Converse) -> Next:
    patient = draft.fact("patient")
    draft.update(conversation=Conversation(draft.now, patients=(patient,) if patient else ()))
    _learn(draft, briefing_for(draft.site, step).instructions)
    known = f" {patient.name} is verified." if patient else ""
    _remark(draft, "user", f"(Today is {draft.script.describe(draft.now, 'day')}.{known})", evidence=True)
    if (request := draft.fact("request")) and not step.say:
        _remark(draft, "user", request, evidence=True)
        return _think(draft)
    return ask_again(draft, step)


def ask_again(draft: Draft, step: Converse) -> Next:
    talk = _talk(draft)
    if talk.proposal:
        return proposals.read_back(draft, talk.proposal)
    said = () if talk.turns else draft.script.lines(step.say, draft.state.facts)
    return draft.ask(said or draft.script.stock("how_can_i_help"), Expectation("open"), step.turn)


def hear(draft: Draft, meaning: Meaning, heard: bool) -> Next:
    """Safety and the repairs have had the turn first."""
    talk = _talk(draft)
    draft.update(failures=0, stalls=0)
    if talk.proposal and meaning.yes and not (gives_something(meaning) or meaning.hedged):
        plain = meaning.settled and meaning.intent not in (Intent.WAIT, Intent.DONT_KNOW, Intent.QUESTION)
        if plain and heard and meaning.confident:
            _change(draft, proposal=(), agreed=talk.proposal)
            return _write(draft)
        if plain:
            draft.preface("read_back_again")
            return proposals.read_back(draft, talk.proposal)
    if heard:
        _keep_clause(draft)
    digits = f"{talk.digits} {meaning.digits or ''} {''.join(filter(str.isdigit, meaning.text))}"
    _change(draft, saying="", wish=None, proposal=(), turns=talk.turns + 1, rounds=0, digits=digits)
    approved = draft.site.answer_for(meaning) if meaning.intent is Intent.QUESTION else None
    words = meaning.text or draft.script.describe(bool(meaning.yes))
    _remark(
        draft, "user", words + (f" (Approved answer: {approved.text})" if approved else ""), evidence=True
    )
    return _think(draft)


def consider(draft: Draft, thought: Thought, part: str | Wish | None) -> Next:
    spoke = any(line.tells is None for line in draft.state.reply.lines)
    _keep_clause(draft)
    if isinstance(part, str):
        return _clause(draft, thought, part)
    if part:
        return _wish(draft, part)
    return _listen(draft) if spoke else _think(draft)


def _listen(draft: Draft) -> Next:
    return draft.wait((), replace(draft.state.reply, must_hear=0))


def resume(draft: Draft, result: ToolResult) -> Next:
    talk = _talk(draft)
    name = talk.agreed[0].tool if talk.agreed else talk.wish.tool if talk.wish else ""
    tool = draft.site.tools[name]
    draft.update(untold=result.receipt)
    if result.outcome not in tool.outcomes:
        if talk.agreed and talk.agreed[0].appointment:
            draft.learn("appointment", talk.agreed[0].appointment)
        return steps.after_mishap(draft, tool, result.outcome)
    if talk.agreed:
        return _written(draft, result.outcome)
    assert talk.wish
    if result.outcome == "no_match" and name == "verify_identity":
        draft.update(failed_tries=draft.state.failed_tries + 1)
        if steps.out_of_tries(draft):
            return transfers.to_staff(draft, "staff_can_help")
    patient = facts_for(draft, talk, talk.wish).get("patient")
    informed, lines = results.report(draft, talk, name, result, patient)
    draft.update(conversation=replace(informed, wish=None))
    _learn(draft, ". ".join(text for _, text in lines))
    return _answer_wish(
        draft,
        talk.wish,
        "\n".join(label + text for label, text in lines).strip(),
        result.outcome == "no_match",
    )


def _clause(draft: Draft, thought: Thought, clause: str) -> Next:
    claims = draft.understander.language.claims(clause)
    refusal = (
        Refusal("advice", clause)
        if claims.advises
        else Refusal("claim", clause)
        if claims.reports_change
        else Refusal("figure", clause)
        if not claims.figures <= _talk(draft).evidence
        else None
    )
    if refusal:
        why = f"Your last sentence was not spoken: {_WHY[refusal.kind]}. Use a tool, or ask."
        _remark(draft, "user", f"({_correct(draft, why)})")
        return _refusing(_think(draft), refusal)
    not_for_caller = clause.strip("(). ") in _talk(draft).corrections or _CODE.search(clause)
    lines = () if not_for_caller else draft.script.unscripted(clause)
    if lines and {line.text for line in lines} <= {line.text for line in draft.state.reply.lines[-3:]}:
        return _listen(draft)  # it has begun to go round
    lines = as_question(lines) if lines and clause.endswith("?") else lines
    _change(draft, saying=clause if lines else _talk(draft).saying)
    # "Repeat" says all of this reply again.
    reply = replace(draft.state.reply, lines=draft.state.reply.lines + lines, must_hear=len(lines))
    return replace(draft.wait(lines, reply), thought=thought)


def _wish(draft: Draft, wish: Wish) -> Next:
    step, talk = _step(draft), _talk(draft)
    _change(draft, tool_calls=talk.tool_calls + 1)
    if wish.tool == HAND_OVER:
        return transfers.to_staff(draft, "staff_can_help")
    if wish.tool == FINISH:
        return _finish(draft)
    tool = draft.site.tools.get(wish.tool)
    try:
        if not tool or wish.tool not in step.tools:
            raise Unusable("There is no such tool.")
        if tool.kind == "write":
            items = proposal_for(draft, talk, wish)
            _change(draft, proposal=items)
            move = proposals.read_back(draft, items)
            return _with_read_back(draft, move, wish)
        if wish in (remark.wish for remark in talk.history[-2 * talk.rounds :]):
            raise Unusable("You have its result already. Answer the caller.")
        facts = facts_for(draft, talk, wish)
    except Unusable as fault:
        refusal = Refusal("write" if tool and tool.kind == "write" else "tool", f"{wish.tool}: {fault}")
        return _refusing(_answer_wish(draft, wish, _correct(draft, str(fault)), must_speak=True), refusal)
    if talk.tool_calls >= step.limits.tool_calls:
        return _past_limit(draft, "tool_calls")
    _change(draft, wish=wish)
    return steps.call_tool(draft, wish.tool, step, facts | {"openings_wanted": results.MOST_OPENINGS})


def _with_read_back(draft: Draft, move: Next, wish: Wish) -> Next:
    said = " ".join(line.text for line in move.lines)
    _remark(draft, "assistant", "", wish)
    _remark(draft, "tool", f"Not done yet. The caller was asked: {said}")
    _learn(draft, said)
    return replace(move, state=draft.state)


def _write(draft: Draft) -> Next:
    item = _talk(draft).agreed[0]
    facts = {"patient": item.patient, "slot": item.slot, "appointment": item.appointment}
    return steps.call_tool(draft, item.tool, _step(draft), {k: v for k, v in facts.items() if v})


def _written(draft: Draft, outcome: str) -> Next:
    item, *rest = _talk(draft).agreed
    if proposals.tell(draft, item, outcome):
        action = draft.site.tools[item.tool].action
        draft.update(action=action, last_action=action)
        _change(draft, agreed=tuple(rest))
        return _write(draft) if rest else _finish(draft)
    if rest:
        draft.say("proposal_rest_dropped")
    _change(draft, agreed=(), rounds=0)
    told = " ".join(line.text for line in draft.state.unsaid)
    _remark(draft, "user", f"(The caller said yes, and was told: {told})")
    return _think(draft)


def _finish(draft: Draft) -> Next:
    draft.update(conversation=None)
    steps.go(draft)
    draft.update(anchor=draft.state.stack, answered=())
    return steps.run(draft)


def _answer_wish(draft: Draft, wish: Wish, answer: str, must_speak: bool = False) -> Next:
    _remark(draft, "assistant", "", wish)
    _remark(draft, "tool", answer)
    return _think(draft, must_speak)


def _think(draft: Draft, must_speak: bool = False) -> Next:
    step, talk = _step(draft), _talk(draft)
    limits = step.limits
    for name, past in (
        ("rounds", talk.rounds >= limits.rounds),
        ("turns", talk.turns > limits.turns),
        ("tool_calls", talk.tool_calls > limits.tool_calls),
        ("minutes", draft.now - talk.began > timedelta(minutes=limits.minutes)),
    ):
        if past:
            return _past_limit(draft, name)
    _change(draft, rounds=talk.rounds + 1)
    said = draft.state.unsaid
    move = draft.wait(said, Reply(said, turn=step.turn))
    usable = () if must_speak or talk.rounds + 1 == limits.rounds > 1 else usable_now(draft.site, step, talk)
    return replace(move, thought=replace(briefing_for(draft.site, step), history=talk.history, usable=usable))


def _past_limit(draft: Draft, name: str) -> Next:
    return _refusing(transfers.give_up(draft, "handing_over"), Refusal("limit", name))


def _refusing(move: Next, refusal: Refusal) -> Next:
    return replace(move, refused=(refusal, *move.refused))


def _correct(draft: Draft, correction: str) -> str:
    _change(draft, corrections=f"{_talk(draft).corrections} {correction}")
    return correction


def _keep_clause(draft: Draft) -> None:
    if clause := _talk(draft).saying:
        _change(draft, saying="")
        _remark(draft, "assistant", clause)


def _remark(draft: Draft, role: Any, text: str, wish: Wish | None = None, evidence: bool = False) -> None:
    history = _talk(draft).history
    if evidence:
        _learn(draft, text)
    if history and history[-1].role == role != "tool":
        *earlier, last = history
        history, text = tuple(earlier), f"{last.text} {text}".strip()
    _change(draft, history=(*history, Remark(role, text, wish)))


def _learn(draft: Draft, text: str) -> None:
    _change(draft, evidence=_talk(draft).evidence | draft.understander.language.claims(text).vouches_for)


def _change(draft: Draft, **changes: Any) -> None:
    draft.update(conversation=replace(_talk(draft), **changes))


def _talk(draft: Draft) -> Conversation:
    assert draft.state.conversation
    return draft.state.conversation


def _step(draft: Draft) -> Converse:
    assert isinstance(draft.step, Converse)
    return draft.step
