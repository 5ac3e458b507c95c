"""Finds the mistakes in flows that would otherwise show only in the middle of a call."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from appliance.dialogue.facts import ASKABLE, CHOSEN_FROM, FAILED, UNASKED, with_dependants
from appliance.dialogue.script import CONSTANTS, PARTS, PLACEHOLDER
from appliance.site.documents import Document, Where
from appliance.site.faults import suggest
from appliance.site.flows import (
    CHOSEN_TARGET,
    Ask,
    Branch,
    Confirm,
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

Fault = tuple[Where, str]
Known = frozenset[str]
OFFICE_CASES = ("open", "closed", "holiday", "closure")


def check_flows(site: Site, documents: Mapping[str, Document]) -> None:
    faults = [(name, fault) for name in site.flows for fault in _names(site, name)]
    # Paths can be followed only once every name leads somewhere.
    for name, (where, message) in faults or [*_Paths(site).faults, *_diary_needed(site)]:
        documents[name].fault(where, message)


def flows_in_use(site: Site) -> dict[str, Flow]:
    """Without a diary, a flow's steps give way to those of the one that it names."""
    if site.profile.scheduler != "request_only":
        return dict(site.flows)
    return dict(site.flows) | {
        name: site.flows[flow.without_diary].model_copy(
            update=flow.model_dump(include={"intent", "title", "key"})
        )
        for name, flow in site.flows.items()
        if flow.without_diary
    }


def _ways_in(site: Site) -> set[str]:
    profile = site.profile
    return {*profile.numbers.values(), profile.default_flow or "", *site.services.values()} & set(site.flows)


def _diary_needed(site: Site) -> Iterator[tuple[str, Fault]]:
    if site.profile.scheduler != "request_only":
        return
    in_use = replace(site, flows=flows_in_use(site))
    for name in sorted({run for way in _ways_in(site) for run in _run_by(in_use, way, set())}):
        for index, step in enumerate(in_use.flows[name].steps):
            if isinstance(step, UseTool) and site.tools[step.tool].scheduling:
                cure = "set scheduler in site.yaml, or give the flow that leads here a without_diary"
                source = site.flows[name].without_diary or name
                yield source, (("steps", index, "tool"), f"{step.tool} needs a diary; {cure}")


def _jumps(step: Step) -> dict[Where, str]:
    """The steps that this one names, by the field that names them."""
    match step:
        case Say(then=str(label)):
            return {("then",): label}
        case Ask(if_no=str(label)) | Confirm(if_no=str(label)):
            return {("if_no",): label}
        case Branch():
            return {("cases", case): label for case, label in step.cases.items()}
        case UseTool():
            return {("outcomes", outcome): label for outcome, label in step.outcomes.items()}
    return {}


def _names(site: Site, name: str) -> Iterator[Fault]:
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
    asked = {step.ask for each in site.flows.values() for step in each.steps if isinstance(step, Ask)}
    facts = sorted({*ASKABLE, *UNASKED, *asked, *_given(site)})
    for index, step in enumerate(flow.steps):
        faults = [*_labels(flow, index), *_facts(step, facts), *_references(site, name, index)]
        yield from ((("steps", index, *where), message) for where, message in faults)


def _given(site: Site) -> set[str]:
    return {fact for tool in site.tools.values() for fact in tool.gives}


def _labels(flow: Flow, index: int) -> Iterator[Fault]:
    step = flow.steps[index]
    if step.name and flow.labels[step.name] != index:
        yield ("name",), f"two steps are named {step.name}; rename one"
    for where, label in _jumps(step).items():
        if label not in flow.labels:
            cure = suggest(label, flow.labels, f"give one name: {label}")
            yield where, f"no step in this flow is named {label}; {cure}"


def _facts(step: Step, facts: list[str]) -> Iterator[Fault]:
    used: list[tuple[Where, str]] = [(("forget",), fact) for fact in getattr(step, "forget", ())]
    used += [((field,), fact) for field in ("only_if", "branch") if (fact := getattr(step, field, None))]
    for field, texts in texts_of(step).items():
        for line, text in enumerate(texts):
            if {"{", "}"} & set(PLACEHOLDER.sub("", text)):
                yield (field, line), "a brace is not part of a {placeholder}; correct or remove it"
            for fact, part in PLACEHOLDER.findall(text):
                used += [] if fact in CONSTANTS else [((field, line), fact)]
                if part and part not in PARTS.get(fact, ()):
                    cure = suggest(part, PARTS.get(fact, ()), f"write {{{fact}}}")
                    yield (field, line), f"{fact} has no part {part}; {cure}"
    for where, fact in used:
        if fact not in facts:
            yield where, f"no step collects {fact}; {suggest(fact, (*facts, *CONSTANTS), 'ask for it first')}"
    if isinstance(step, Branch) and step.branch == "office":
        for case in set(step.cases) - set(OFFICE_CASES):
            yield ("cases", case), f"office is never {case}; {suggest(case, OFFICE_CASES)}"


def _references(site: Site, name: str, index: int) -> Iterator[Fault]:
    step = site.flows[name].steps[index]
    entries: dict[Where, str] = {}
    match step:
        case Ask():
            yield from _question(site, step)
            entries = {("keys", key): entry for key, entry in step.keys.items()}
        case Transfer() if step.transfer != CHOSEN_TARGET:
            entries = {("transfer",): step.transfer}
        case Run() if step.run not in site.flows:
            yield ("run",), f"there is no flows/{step.run}.yaml; {suggest(step.run, site.flows, 'write it')}"
        case Run() if name in _run_by(site, step.run, set()):
            yield ("run",), f"{step.run} leads back to this flow without end; go to a named step instead"
        case UseTool() if step.tool not in site.tools:
            yield ("tool",), f"there is no tool {step.tool}; {suggest(step.tool, site.tools)}"
        case UseTool():
            yield from _tool(site, site.flows[name], index, step)
    for where, entry in entries.items():
        if entry not in site.directory:
            yield where, f"the directory has no id {entry}; {suggest(entry, site.directory, 'add it there')}"


def _question(site: Site, step: Ask) -> Iterator[Fault]:
    reserved = {*UNASKED, *CONSTANTS, "declined", "closure", "visit_type", *_given(site)}
    if step.ask in reserved:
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
    jumped_to = step.name in {label for other in flow.steps for label in _jumps(other).values()}
    if not isinstance(before, Confirm) or before.only_if or jumped_to:
        yield ("tool",), f"{step.tool} needs the caller's yes; reach it only from a confirm step just above"
        return
    said = set(PLACEHOLDER.findall(" ".join(before.confirm)))
    for fact in tool.read_back:
        if (fact, "") not in said and not {(fact, "day"), (fact, "time")} <= said:
            yield ("tool",), f"the confirm step above does not read back the {fact}; add {{{fact}}} to it"


def _run_by(site: Site, name: str, found: set[str]) -> set[str]:
    if name in site.flows and name not in found:
        found.add(name)
        for step in site.flows[name].steps:
            if isinstance(step, Run):
                _run_by(site, step.run, found)
    return found


class _Paths:
    """Follows every path from every way in, with the facts that are sure to be known at each step."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._reached: dict[str, set[int]] = {name: set() for name in site.flows}
        self.faults: list[tuple[str, Fault]] = []
        ways_in = _ways_in(site) | {flow.without_diary for flow in site.flows.values()}
        for name in site.flows:
            if name in ways_in:
                self._walk(name, frozenset({"office"}))
        for name, flow in site.flows.items():
            self.faults += [(name, fault) for fault in self._dead_ends(flow, self._reached[name])]

    def _walk(self, name: str, known: Known) -> Known | None:
        """What is known when the flow returns, or None if it never does."""
        flow = self._site.flows[name]
        at, waiting = {0: known}, [0]
        while waiting:
            index = waiting.pop()
            if index < len(flow.steps):
                self._reached[name].add(index)
                for target, after in self._exits(name, index, at[index]):
                    merged = at.get(target, after) & after
                    if at.get(target) != merged:
                        at[target] = merged
                        waiting.append(target)
        return at.get(len(flow.steps))

    def _exits(self, name: str, index: int, known: Known) -> Iterator[tuple[int, Known]]:
        flow = self._site.flows[name]
        step, following = flow.steps[index], index + 1
        if step.only_if:
            yield following, known
            known |= {step.only_if}
        for where, fact in _needs(self._site, step):
            if fact not in known:
                cure = "verify identity first" if fact == "patient" else "collect it in an earlier step"
                message = f"{fact} may not be known yet at this step; {cure}"
                self.faults.append((name, (("steps", index, *where), message)))
        if not isinstance(step, Say | UseTool):
            yield from ((flow.labels[label], known) for label in _jumps(step).values())
        match step:
            case Say():
                yield flow.labels.get(step.then or "", following), known - with_dependants(step.forget)
            case Ask() if step.ask != "request":  # a request starts another flow
                yield following, known | {step.ask, *(["department"] if step.ask == "appointment" else [])}
            case Confirm() | Branch():
                yield following, known
            case UseTool():
                tool = self._site.tools[step.tool]
                for rank, outcome in enumerate((*tool.outcomes, *step.outcomes.keys() & {FAILED})):
                    given = set(tool.gives) if rank < tool.gives_on else set()
                    yield flow.labels.get(step.outcomes.get(outcome, ""), following), known | given
            case Run() if (after := self._walk(step.run, known)) is not None:
                yield following, after
            case End(end="flow"):
                yield len(flow.steps), known

    def _dead_ends(self, flow: Flow, reached: set[int]) -> Iterator[Fault]:
        if not reached:
            yield (), "no call can reach this flow; give it an intent, a number in site.yaml, or a run step"
            return
        for index, step in enumerate(flow.steps):
            if index not in reached and index - 1 in reached:
                yield ("steps", index), "no call can reach this step; remove it, or name it and go to it"
            elif isinstance(step, Say) and step.then and _circles(flow, index):
                yield ("steps", index, "then"), "this goes round without asking anything new; go elsewhere"


def _circles(flow: Flow, start: int) -> bool:
    """Whether talk, and questions already answered, lead straight back to this step."""
    index = start
    for _ in flow.steps:
        step = flow.steps[index]
        if isinstance(step, Say) and not (step.forget or step.only_if):
            index = flow.labels.get(step.then or "", index + 1)
        elif isinstance(step, Ask) and step.ask != "request" and not step.if_no:
            index += 1
        else:
            return False
        if index in (start, len(flow.steps)):
            return index == start
    return False


def _needs(site: Site, step: Step) -> Iterable[tuple[Where, str]]:
    for field, texts in texts_of(step).items():
        for line, text in enumerate(texts):
            for fact, _ in PLACEHOLDER.findall(text):
                if fact not in CONSTANTS and (field, fact) != ("for_someone_else", "relation"):
                    yield (field, line), fact
    match step:
        case UseTool():
            yield from ((("tool",), fact) for fact in site.tools[step.tool].needs)
        case Ask() if step.ask in CHOSEN_FROM:
            yield ("ask",), CHOSEN_FROM[step.ask]
        case Transfer() if step.transfer == CHOSEN_TARGET:
            yield ("transfer",), "department"
