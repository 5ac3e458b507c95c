"""Finds the mistakes in each step of a flow, which would otherwise show only in the middle of a call."""

from collections.abc import Iterator, Mapping

from appliance.dialogue.converse.offers import may_be_offered
from appliance.dialogue.facts import ASKABLE, FAILED
from appliance.dialogue.script import CONSTANTS, PLACEHOLDER
from appliance.site.documents import Document, Fault, Where
from appliance.site.fact_checks import NOT_ASKABLE, Facts
from appliance.site.faults import suggest
from appliance.site.flows import (
    CHOSEN_TARGET,
    Ask,
    Branch,
    Confirm,
    Converse,
    End,
    Flow,
    Run,
    Say,
    Step,
    Transfer,
    UseTool,
    texts_of,
)
from appliance.site.model import Site
from appliance.site.path_checks import path_faults
from appliance.site.routes import jumps, run_by

OFFICE_CASES: tuple[str, ...] = ("open", "closed", "holiday", "closure")
YES_NO_CASES: tuple[str, ...] = ("yes", "no")


def check_flows(site: Site, documents: Mapping[str, Document]) -> None:
    facts = Facts(site)
    faults = [(name, fault) for name in site.flows for fault in _names(site, facts, name)]
    # Paths can be followed only once every name leads somewhere.
    for name, (where, message) in faults or path_faults(site):
        documents[name].fault(where, message)


def _names(site: Site, facts: Facts, name: str) -> Iterator[Fault]:
    flow = site.flows[name]
    for field in ("intent", "key"):
        value = getattr(flow, field)
        first = next(other for other, each in site.flows.items() if getattr(each, field) == value)
        if value and first != name:
            yield (field,), f"flows/{first}.yaml has the {field} {value} too; change one"
    if flow.intent and not flow.title:
        yield ("intent",), "a flow with an intent needs a title; add one, such as title: book an appointment"
    if (other := flow.without_diary) and other not in site.flows:
        yield ("without_diary",), f"there is no flows/{other}.yaml; {suggest(other, site.flows, 'write it')}"
    if flow.key and not flow.intent:
        yield ("key",), "a key works only for a flow with an intent; add one or remove the key"
    for index, step in enumerate(flow.steps):
        faults = [*_labels(flow, index), *_facts(step, facts), *_references(site, name, index)]
        yield from ((("steps", index, *where), message) for where, message in faults)


def _labels(flow: Flow, index: int) -> Iterator[Fault]:
    step = flow.steps[index]
    if step.name and flow.labels[step.name] != index:
        yield ("name",), f"two steps are named {step.name}; rename one"
    for where, label in jumps(step).items():
        if label not in flow.labels:
            cure = suggest(label, flow.labels, f"give one name: {label}")
            yield where, f"no step in this flow is named {label}; {cure}"


def _facts(step: Step, facts: Facts) -> Iterator[Fault]:
    for field, texts in texts_of(step).items():
        yield from facts.in_texts(field, texts)
    used = [("forget", fact) for fact in getattr(step, "forget", ())]
    used += [(field, fact) for field in ("only_if", "branch") if (fact := getattr(step, field, None))]
    for field, fact in used:
        if fact in CONSTANTS:
            yield (field,), f"{fact} never changes; name a fact that a step collects"
        elif fact not in facts.sorts:
            yield (field,), facts.unknown(fact)
    if isinstance(step, Branch):
        cases = YES_NO_CASES if facts.sorts.get(step.branch) == {"yes_no"} else ()
        cases = OFFICE_CASES if step.branch == "office" else cases
        for case in sorted(set(step.cases) - set(cases or step.cases)):
            yield ("cases", case), f"{step.branch} is never {case}; {suggest(case, cases)}"
    if isinstance(step, Ask) and step.ask in facts.results:
        yield ("ask",), f"{step.ask} is a tool's result, which a caller cannot be asked for; use another name"


def _references(site: Site, name: str, index: int) -> Iterator[Fault]:
    step = site.flows[name].steps[index]
    entries: dict[Where, str] = {}
    match step:
        case Ask():
            yield from _question(step)
            entries = {("keys", key): entry for key, entry in step.keys.items()}
        case Transfer() if step.transfer != CHOSEN_TARGET:
            entries = {("transfer",): step.transfer}
        case Run() if step.run not in site.flows:
            yield ("run",), f"there is no flows/{step.run}.yaml; {suggest(step.run, site.flows, 'write it')}"
        case Run() if name in run_by(site, step.run, set()):
            yield ("run",), f"{step.run} leads back to this flow without end; go to a named step instead"
        case UseTool() if step.tool not in site.tools:
            yield ("tool",), f"there is no tool {step.tool}; {suggest(step.tool, site.tools)}"
        case UseTool():
            yield from _tool(site, site.flows[name], index, step)
        case Converse():
            usable = [tool for tool in site.tools if may_be_offered(site, tool)]
            for place, tool in enumerate(step.tools):
                if tool not in usable:
                    yield ("tools", place), f"the LLM cannot use {tool}; {suggest(tool, usable)}"
    for where, entry in entries.items():
        if entry not in site.directory:
            yield where, f"the directory has no id {entry}; {suggest(entry, site.directory, 'add it there')}"


def _question(step: Ask) -> Iterator[Fault]:
    if step.ask in NOT_ASKABLE:
        yield ("ask",), f"{step.ask} is not something that a caller can be asked for; use another name"
    elif step.ask in ASKABLE and step.expect not in (None, ASKABLE[step.ask]):
        yield ("expect",), f"{step.ask} always expects {ASKABLE[step.ask]}; remove this line"
    elif step.ask not in ASKABLE and step.expect is None:
        cure = suggest(step.ask, ASKABLE, "add expect: yes_no, digits, name, when or open")
        yield ("ask",), f"{step.ask} is not a built-in fact, and the step has no expect; {cure}"
    elif step.ask not in ASKABLE and step.expect == "choice":
        yield ("expect",), "only slot and appointment are choices; expect yes_no or digits instead"
    if (step.length or step.suggest) and step.kind != "digits":
        yield ("ask",), "length and suggest are for digits; remove them from this step"
    if step.keys and step.kind != "department":
        yield ("keys",), "keys are for choosing a department; remove them from this step"
    if step.if_no and (step.kind == "yes_no" or step.ask == "request"):
        yield ("if_no",), "if_no does nothing here; remove it, and branch on the answer"


def _tool(site: Site, flow: Flow, index: int, step: UseTool) -> Iterator[Fault]:
    tool = site.tools[step.tool]
    known = (*tool.outcomes, FAILED)
    for outcome in set(step.outcomes) - set(known):
        yield ("outcomes", outcome), f"{step.tool} has no outcome {outcome}; {suggest(outcome, known)}"
    for outcome in tool.outcomes[1:]:
        if outcome not in step.outcomes:
            yield ("tool",), f"{step.tool} can end in {outcome}; name a step for that under outcomes"
    if step.visit_type and step.tool != "find_openings":
        yield ("visit_type",), "visit_type is for find_openings; move it to that step"
    if tool.kind == "read":
        return
    for outcome in {*tool.outcomes, *step.outcomes}:
        place = flow.labels.get(step.outcomes.get(outcome, ""), index + 1)
        told = flow.steps[place] if place < len(flow.steps) else None
        if not (isinstance(told, Say | End | Transfer) and told.say and not told.only_if):
            yield ("tool",), f"the caller is not told when this ends in {outcome}; follow that with a say"
    before = flow.steps[index - 1] if index else None
    jumped_to = step.name in {label for other in flow.steps for label in jumps(other).values()}
    if not isinstance(before, Confirm) or before.only_if or jumped_to:
        yield ("tool",), f"{step.tool} needs the caller's yes; reach it only from a confirm step just above"
        return
    said = set(PLACEHOLDER.findall(" ".join(before.confirm)))
    for fact in tool.read_back:
        if (fact, "") not in said and not {(fact, "day"), (fact, "time")} <= said:
            yield ("tool",), f"the confirm step above does not read back the {fact}; add {{{fact}}} to it"
