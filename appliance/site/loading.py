"""Loads a site folder, and refuses one with any mistake in it."""

from collections.abc import Container, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path

import holidays

from appliance import languages
from appliance.dialogue.facts import TOOLS
from appliance.dialogue.script import CONSTANTS, PLACEHOLDER
from appliance.errors import Problem
from appliance.site import listings
from appliance.site.checks import check_flows
from appliance.site.documents import Document, Where
from appliance.site.faults import Faults, suggest
from appliance.site.flows import Flow, Texts
from appliance.site.hours import ALWAYS, Calendar
from appliance.site.model import Profile, Site
from appliance.site.routes import flows_in_use
from appliance.site.tables import read_table
from appliance.site.tool_checks import check_tools
from appliance.site.tool_files import HttpTool, ToolFile, asked_in
from appliance.sounds.library import Sounds, sound_name

Wording = dict[str, Texts]
# A site may reword these lines, but a caller in danger must still hear the number.
_MUST_GIVE = {
    "emergency": "emergency_number",
    "emergency_unreachable": "emergency_number",
    "crisis": "crisis_line",
    "crisis_unreachable": "crisis_line",
}


def load_site(folder: Path, language: str | None = None, tables: Mapping[str, Path] | None = None) -> Site:
    """`tables` names files to read in place of the folder's own directory or answers."""
    if not (folder / "site.yaml").is_file():
        raise Problem(f"{folder} has no site.yaml; start a site with `wardphone init`, or try --demo.")
    faults = Faults()
    main = Document(folder / "site.yaml", faults)
    profile = main.read(Profile)
    documents = {path.stem: Document(path, faults) for path in sorted((folder / "flows").glob("*.yaml"))}
    flows = {name: flow for name, document in documents.items() if (flow := document.read(Flow))}
    tools = Document(folder / "tools.yaml", faults)
    tool_files = (tools.read(ToolFile) if tools.path.exists() else None) or {}
    faults.raise_any()
    assert profile

    paths = {name: folder / f"{name}.csv" for name in ("directory", "answers")} | dict(tables or {})
    table = read_table(paths["directory"], listings.DIRECTORY, faults)
    directory = listings.read_directory(table, profile.hours)
    faults.raise_any()  # or a faulty row would be reported again wherever it is referred to
    answers = {}
    if paths["answers"].exists() or "answers" in (tables or {}):
        answers = listings.read_answers(read_table(paths["answers"], listings.ANSWERS, faults), directory)
    code = language or profile.language
    calendar = Calendar(profile.hours, _holidays(profile, main))
    wording = _wording(folder, code, faults)
    asked = asked_in(flows)
    own = {
        name: t.as_tool(asked, CONSTANTS)
        for name, t in tool_files.items()
        if isinstance(t, HttpTool) and name not in TOOLS
    }
    site = Site(profile, code, directory, answers, flows, wording, calendar, TOOLS | own, tool_files)
    _check_profile(site, main)
    sounds = Sounds(folder)
    for path, fault in sounds.faults().items():
        faults.add(path, None, fault)
    _check_sound_names(site, sounds.names(), main, tools, documents)
    check_tools(site, tools)
    check_flows(site, documents)
    faults.raise_any()
    return replace(site, flows=flows_in_use(site))


def _check_sound_names(
    site: Site, sounds: list[str], main: Document, tools: Document, flows: Mapping[str, Document]
) -> None:
    def check(document: Document, where: Where, sound: str | None) -> None:
        if sound and sound not in sounds:
            document.fault(where, f"there is no sound {sound}; {suggest(sound_name(sound), sounds)}")

    check(main, ("transfers", "hold_sound"), site.profile.transfers.hold_sound)
    for name, waiting in site.tool_files.items():
        check(tools, (name, "tool_call_sound"), waiting.tool_call_sound)
    for name, flow in site.flows.items():
        for index, step in enumerate(flow.steps):
            check(flows[name], ("steps", index, "tool_call_sound"), getattr(step, "tool_call_sound", None))


def _wording(folder: Path, code: str, faults: Faults) -> Wording:
    languages.load_language(code)
    stock = Document(Path(languages.__file__).parent / code / "wording.yaml", faults).read(Wording) or {}
    document = Document(folder / "wording.yaml", faults)
    own = (document.read(Wording) if document.path.exists() else None) or {}
    for key, texts in own.items():
        if key not in stock:
            cure = suggest(key, stock, "remove it")
            document.fault((key,), f"{key} is not a line of the shared wording; {cure}")
            continue
        allowed = [*CONSTANTS, *(match[0][1:-1] for match in PLACEHOLDER.finditer(" ".join(stock[key])))]
        used = [match[0][1:-1] for match in PLACEHOLDER.finditer(" ".join(texts))]
        for name in set(used) - set(allowed):
            document.fault((key,), f"{{{name}}} has no value in this line; {suggest(name, allowed)}")
        if key in _MUST_GIVE and _MUST_GIVE[key] not in used:
            document.fault((key,), f"{key} must give the number; add {{{_MUST_GIVE[key]}}}")
        if not texts:
            document.fault((key,), f"{key} is empty; fill it in or remove it")
    return stock | own


class _Holidays(Container[date]):
    def __init__(self, public: holidays.HolidayBase | None, profile: Profile) -> None:
        self._public = public
        self._chosen = profile.holidays

    def __contains__(self, day: object) -> bool:
        names = self._public.get_list(day) if self._public is not None and isinstance(day, date) else []
        # By its start, so that a holiday's name covers the day on which it is observed.
        return day in self._chosen.extra or any(not name.startswith(self._chosen.open_on) for name in names)


def _holidays(profile: Profile, document: Document) -> Container[date]:
    chosen, public = profile.holidays, None
    try:
        if chosen.public:
            year = date.today().year
            public = holidays.country_holidays(profile.country, chosen.region, range(year, year + 2))
    except NotImplementedError as error:
        where = ("holidays", "region") if chosen.region else ("country",)
        document.fault(where, f"{error}; correct the code, or set public: false under holidays")
    if public is not None:
        names = {name for day in public for name in public.get_list(day)}
        for index, name in enumerate(chosen.open_on):
            if name not in names:
                cure = suggest(name, sorted(names))
                document.fault(("holidays", "open_on", index), f"{name} is not a public holiday; {cure}")
    return _Holidays(public, profile)


def _check_profile(site: Site, document: Document) -> None:
    profile = site.profile
    if profile.office_hours not in (ALWAYS, *profile.hours):
        cure = suggest(profile.office_hours, (ALWAYS, *profile.hours))
        document.fault(("office_hours",), f"no hours are named {profile.office_hours}; {cure}")
    if not (profile.numbers or profile.default_flow):
        document.fault(("numbers",), "no call would be answered; add numbers or default_flow")
    answering = {("numbers", number): flow for number, flow in profile.numbers.items()}
    for where, flow in [*answering.items(), (("default_flow",), profile.default_flow)]:
        if flow and flow not in site.flows:
            document.fault(where, f"there is no flows/{flow}.yaml; {suggest(flow, site.flows, 'write it')}")

    for entry_id in profile.booking.departments.keys() - site.directory.keys():
        cure = suggest(entry_id, site.directory, "add it there")
        document.fault(("booking", "departments", entry_id), f"the directory has no id {entry_id}; {cure}")

    never_closed = ("emergency", "crisis", "after_hours" if profile.targets.after_hours else "operator")
    for role, target in profile.targets.model_dump(exclude_none=True).items():
        entry = site.directory.get(target)
        if entry is None:
            cure = suggest(target, site.directory, "add it there")
            document.fault(("targets", role), f"the directory has no id {target}; {cure}")
        elif role in never_closed and ALWAYS not in (
            entry.hours,
            site.directory.get(entry.department, entry).hours,
        ):
            other = ", or add an after_hours target" if role == "operator" else ""
            document.fault(
                ("targets", role),
                f"the {role} target must answer 24 hours a day; "
                f"set the hours of {target} to {ALWAYS} in the directory{other}",
            )
