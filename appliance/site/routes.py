"""Where steps and flows lead."""

from appliance.site.documents import Where
from appliance.site.flows import (
    Ask,
    Branch,
    Confirm,
    Flow,
    Run,
    Say,
    Step,
    UseTool,
)
from appliance.site.model import Site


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


def ways_in(site: Site) -> set[str]:
    profile = site.profile
    return {*profile.numbers.values(), profile.default_flow or "", *site.services.values()} & set(site.flows)


def jumps(step: Step) -> dict[Where, str]:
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


def run_by(site: Site, name: str, found: set[str]) -> set[str]:
    if name in site.flows and name not in found:
        found.add(name)
        for step in site.flows[name].steps:
            if isinstance(step, Run):
                run_by(site, step.run, found)
    return found
