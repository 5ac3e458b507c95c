"""Loads a site folder, and refuses one with any mistake in it."""

from collections.abc import Container, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path

import holidays

from appliance import languages
from appliance.demo import STOCK_FLOWS
from appliance.dialogue.facts import TOOLS
from appliance.dialogue.script import CONSTANTS
from appliance.errors import Problem
from appliance.site import listings
from appliance.site.checks import check_flows
from appliance.site.documents import Document, Where
from appliance.site.faults import Faults, suggest
from appliance.site.flows import Flow
from appliance.site.hours import ALWAYS, Calendar
from appliance.site.model import Profile, Site
from appliance.site.phone_lengths import with_phone_lengths
from appliance.site.routes import flows_in_use
from appliance.site.tables import read_table
from appliance.site.tool_checks import check_tools
from appliance.site.tool_files import HttpTool, ToolFile, asked_in
from appliance.site.translations import check_languages, read_phrases
from appliance.site.wording import read_versions
from appliance.sounds.library import Sounds, sound_name


def load_site(folder: Path, language: str | None = None, tables: Mapping[str, Path] | None = None) -> Site:
    """`tables` names files to read in place of the folder's own directory or answers."""
    if not (folder / "site.yaml").is_file():
        raise Problem(f"{folder} has no site.yaml; start a site with `wardphone init`, or try --demo.")
    faults = Faults()
    main = Document(folder / "site.yaml", faults)
    profile = main.read(Profile)
    codes = _language_codes(profile, language, main) if profile else []
    sources = [STOCK_FLOWS] * bool(profile and profile.stock_flows) + [folder / "flows"]
    documents = {
        path.stem: Document(path, faults) for each in sources for path in sorted(each.glob("*.yaml"))
    }
    flows = {name: flow for name, document in documents.items() if (flow := document.read(Flow))}
    tools = Document(folder / "tools.yaml", faults)
    tool_files = (tools.read(ToolFile) if tools.path.exists() else None) or {}
    faults.raise_any()
    assert profile

    paths = {name: folder / f"{name}.csv" for name in ("directory", "answers")} | dict(tables or {})
    table = read_table(paths["directory"], listings.DIRECTORY, faults, profile.language)
    directory = listings.read_directory(table, profile.hours)
    faults.raise_any()  # or a faulty row would be reported again wherever it is referred to
    answers = {}
    if paths["answers"].exists() or "answers" in (tables or {}):
        table = read_table(paths["answers"], listings.ANSWERS, faults, profile.language)
        answers = listings.read_answers(table, directory)
    flows = {name: with_phone_lengths(flow, profile.country) for name, flow in flows.items()}
    calendar = Calendar(profile.hours, _holidays(profile, main))
    versions = read_versions(folder, read_phrases(folder, profile, codes, faults), faults)
    asked = asked_in(flows)
    own = {
        name: t.as_tool(asked, CONSTANTS)
        for name, t in tool_files.items()
        if isinstance(t, HttpTool) and name not in TOOLS
    }
    site = Site(
        profile, language or codes[0], directory, answers, flows, versions, calendar, TOOLS | own, tool_files
    )
    _check_profile(site, main)
    sounds = Sounds(folder)
    for path, fault in sounds.faults().items():
        faults.add(path, None, fault)
    _check_sound_names(site, sounds.names(), main, tools, documents)
    check_tools(site, tools)
    check_flows(site, documents)
    check_languages(site, main, tools, documents)
    faults.raise_any()
    return replace(site, flows=flows_in_use(site))


def own_language(folder: Path) -> str:
    """A fault in site.yaml is left for `load_site` to report."""
    profile = Document(folder / "site.yaml", Faults()).read(Profile)
    return profile.language if profile else languages.STOCK_LANGUAGE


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


def _language_codes(profile: Profile, asked: str | None, document: Document) -> list[str]:
    """The site's own first. One that is asked for is checked as if the site had it."""
    known = languages.language_codes()
    named = {("language",): profile.language} | {("languages", code): code for code in profile.languages}
    for where, code in named.items():
        if code not in known:
            document.fault(where, f"there is no language {code}; use one of {', '.join(known)}")
    return list(dict.fromkeys([*named.values(), *([languages.folder_of(asked).name] if asked else [])]))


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
