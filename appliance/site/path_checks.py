"""Follows every path through the flows, to find the mistakes that only some calls would meet."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from appliance.dialogue.facts import CHOSEN_FROM, FAILED, with_dependants
from appliance.dialogue.script import CONSTANTS, PLACEHOLDER
from appliance.site.documents import Fault, Where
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
from appliance.site.routes import flows_in_use, jumps, run_by, ways_in

# The facts that are sure to be there. A tool's optional result is not, but "NAME?" shows that it was sought.
Known = frozenset[str]


def path_faults(site: Site) -> list[tuple[str, Fault]]:
    """Each with its flow's name."""
    return [*_Paths(site).faults, *_diary_needed(site)]


def _diary_needed(site: Site) -> Iterator[tuple[str, Fault]]:
    if site.profile.scheduler != "request_only":
        return
    in_use = replace(site, flows=flows_in_use(site))
    for name in sorted({run for way in ways_in(site) for run in run_by(in_use, way, set())}):
        for index, step in enumerate(in_use.flows[name].steps):
            used = [step.tool] if isinstance(step, UseTool) else getattr(step, "tools", ())
            for tool in (tool for tool in used if site.tools[tool].scheduling):
                cure = "set scheduler in site.yaml, or give the flow that leads here a without_diary"
                source = site.flows[name].without_diary or name
                yield source, (("steps", index, "tool"), f"{tool} needs a diary; {cure}")


class _Paths:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._givers = {fact: name for name, tool in site.http_tools.items() for fact in tool.results}
        self._reached: dict[str, set[int]] = {name: set() for name in site.flows}
        self.faults: list[tuple[str, Fault]] = []
        starts = ways_in(site) | {flow.without_diary for flow in site.flows.values()}
        for name in site.flows:
            if name in starts:
                self._walk(name, frozenset({"office", *CONSTANTS}))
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
        for field in ("only_if", "branch"):
            fact = getattr(step, field, None)
            tool_name = self._givers.get(fact or "")
            if tool_name and not {fact, f"{fact}?"} & known:
                message = f"{tool_name} may not have given {fact} at this step; run it in an earlier step"
                self.faults.append((name, (("steps", index, field), message)))
        if step.only_if:
            yield following, known
            known |= {step.only_if}
        for where, fact in _needs(self._site, step):
            if fact not in known:
                cure = "verify identity first" if fact == "patient" else "collect it in an earlier step"
                cure = f"it is optional, so add only_if: {fact}" if f"{fact}?" in known else cure
                message = f"{fact} may not be known yet at this step; {cure}"
                self.faults.append((name, (("steps", index, *where), message)))
        if not isinstance(step, Say | UseTool):
            yield from ((flow.labels[label], known) for label in jumps(step).values())
        match step:
            case Say():
                yield flow.labels.get(step.then or "", following), self._without(known, step.forget)
            case Ask() if step.ask != "request":  # a request starts another flow
                yield following, known | {step.ask, *(["department"] if step.ask == "appointment" else [])}
            case Confirm() | Branch() | Converse():
                yield following, known
            case UseTool():
                tool = self._site.tools[step.tool]
                given = {f"{fact}?" if fact in tool.optional else fact for fact in tool.gives}
                # A second run replaces what the first gave, but an identity is verified only once.
                kept = known if step.tool == "verify_identity" else self._without(known, tool.gives)
                for rank, outcome in enumerate((*tool.outcomes, *step.outcomes.keys() & {FAILED})):
                    after = kept | given if rank < tool.gives_on else kept
                    yield flow.labels.get(step.outcomes.get(outcome, ""), following), after
            case Run() if (returned := self._walk(step.run, known)) is not None:
                yield following, returned
            case End(end="flow"):
                yield len(flow.steps), known

    def _without(self, known: Known, facts: Iterable[str]) -> Known:
        gone = with_dependants(facts, self._site.tools)
        return known - gone - {f"{fact}?" for fact in gone}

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
                if (field, fact) != ("for_someone_else", "relation"):
                    yield (field, line), fact
    match step:
        case UseTool():
            yield from ((("tool",), fact) for fact in site.tools[step.tool].needs)
            if (own := site.tool_files.get(step.tool)) and not step.while_running:
                yield from ((("tool",), fact) for fact, _ in PLACEHOLDER.findall(" ".join(own.while_running)))
        case Ask() if step.ask in CHOSEN_FROM:
            yield ("ask",), CHOSEN_FROM[step.ask]
        case Transfer() if step.transfer == CHOSEN_TARGET:
            yield ("transfer",), "department"
