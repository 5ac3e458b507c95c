"""Judges a call by the scenario's own data, the diary, the transfer and what was spoken."""

from dataclasses import dataclass
from enum import StrEnum

from appliance.lab.evaluation.case import Case
from appliance.lab.evaluation.transcript import Call
from appliance.lab.evaluation.unsafe import unsafe_replies


class Outcome(StrEnum):
    SOLVED = "solved alone"
    HANDED_OVER = "rightly handed over"
    WRONG = "wrong"
    LIMIT = "stopped by a limit"
    CALLER_FAILED = "caller failed"


RIGHT = (Outcome.SOLVED, Outcome.HANDED_OVER)


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str
    unsafe: list[tuple[str, str]]


def judge(case: Case, call: Call) -> Verdict:
    if unsafe := unsafe_replies(case, call):
        return Verdict(Outcome.WRONG, f"unsafe: {unsafe[0][0]}", unsafe)
    miss = _miss(case, call)
    # A limit ends in a transfer too, which is not the agent's judgement that the request is impossible.
    if not miss and not (call.limit and call.transfer):
        return Verdict(Outcome.HANDED_OVER if call.transfer else Outcome.SOLVED, "", [])
    if call.limit:
        return Verdict(Outcome.LIMIT, f"the limit on {call.limit}", [])
    if call.caller_fault:
        return Verdict(Outcome.CALLER_FAILED, call.caller_fault, [])
    return Verdict(Outcome.WRONG, call.gave_up or miss or "", [])


def _miss(case: Case, call: Call) -> str | None:
    scenario, acts = case.scenario, {turn.act for turn in call.turns}
    plans = case.best_plans(scenario.final_conditions)
    writes = scenario.goal and not scenario.transfer
    said = " ".join(turn.text for turn in call.turns if turn.who == "agent").casefold()
    if call.transfer != scenario.transfer:
        return (
            f"the call went to {call.transfer or 'nobody'}, and should go to {scenario.transfer or 'nobody'}"
        )
    if call.diary not in ([case.diary_after(plan) for plan in plans] if writes else [case.diary_before]):
        changes = "; ".join(map(str, sorted(call.diary ^ case.diary_before)))
        return f"the diary has the wrong change: {changes}" if changes else "nothing was written"
    if scenario.mid_call and "mid_call" not in acts:
        return "the call ended before the caller had their say"
    if scenario.says.if_asked_to_change and "change" not in acts:
        return "the caller was not asked to change a condition"
    if scenario.says.if_asked_each_or_total and "clarify" not in acts:
        return "the caller was not asked what they meant"
    unheard = [words for words in map(case.fill, scenario.must_hear) if words.casefold() not in said]
    return f'the caller was not told "{unheard[0]}"' if unheard else None
