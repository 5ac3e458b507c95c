"""What an evaluation is to run. It is kept beside the results, so that the evaluation can be resumed."""

import hashlib
import random
from datetime import date
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from appliance.errors import Problem
from appliance.inference.talking import talker_folder
from appliance.lab.evaluation import hospital
from appliance.lab.evaluation.case import Case
from appliance.lab.evaluation.phrases import languages
from appliance.lab.evaluation.results import Prices
from appliance.lab.evaluation.scenarios import Scenario, load_scenarios
from appliance.lab.evaluation.systems import System, read_system
from appliance.site.faults import suggest
from appliance.site.loading import load_site
from appliance.site.model import Site
from appliance.site.settings import Settings
from models.llama import fingerprint
from models.store import only_file


class Options(BaseModel):
    systems: list[str] = ["flows"]
    scenarios: list[Path] = []
    site: Path | None = None
    only: list[str] = []
    language: str | None = None
    speech: bool = False
    codec: str = "PCMU"
    repeats: int = 1
    seed: int = 0
    seconds: float = 300
    prices: Prices
    started_in: Path = Path()  # where the relative paths begin
    digest: str = ""  # of what was being evaluated then


class Job(NamedTuple):
    system: System
    name: str
    scenario: Scenario
    repeat: int


class Plan:
    def __init__(self, options: Options, settings: Settings, scratch: Path) -> None:
        self.options, self._scratch, here = options, scratch, options.started_in
        self._own_site = options.site and here / options.site
        self._sites: dict[str, Site] = {}
        if options.site and not options.scenarios:
            raise Problem("The bundled scenarios need their own hospital; with --site, add --scenarios too.")
        self.systems = [read_system(text, settings, here) for text in dict.fromkeys(options.systems)]
        if options.speech and any(system.reckless or system.rules_alone for system in self.systems):
            raise Problem(
                "talker=reckless and understanding=rules run only as text; remove them or --speech."
            )
        self.scenarios = load_scenarios([here / place for place in options.scenarios], self._faults)
        chosen = self._chosen()
        self.jobs = [
            Job(system, name, scenario, repeat + 1)
            for system in self.systems
            for name, scenario in chosen.items()
            if system.mode in scenario.modes
            for repeat in range(options.repeats)
        ]
        if not self.jobs:
            raise Problem(
                "No scenario fits those options; see them with --list. Only English ones run as speech."
            )
        for job in self.jobs:
            dialled = hospital.DIALLED[job.system.mode]
            if not self.site(job.scenario.language).flow_for(dialled):
                raise Problem(f"{job.system.mode} dials {dialled}; add that under numbers in site.yaml.")

    def site(self, language: str) -> Site:
        if language not in self._sites:
            self._sites[language] = hospital.write_site(self.site_folder(language), language, self._own_site)
        return self._sites[language]

    def site_folder(self, language: str) -> Path:
        return self._scratch / language

    def seed_of(self, job: Job) -> int:
        return random.Random(f"{self.options.seed} {job.name} {job.repeat}").getrandbits(32)

    def digest(self) -> str:
        """Changes with a scenario, a site's files, the settings that are used, or the weights that talk."""
        files = sorted(path for path in self._scratch.rglob("*") if path.suffix in (".yaml", ".csv"))
        parts: list[object] = [self.scenarios, [file.read_bytes() for file in files]]
        parts += [site.flows for site in self._sites.values()]
        for system in self.systems:
            parts += [system.settings.models, system.settings.turns]
            if system.mode == "converse" and not system.reckless:
                parts.append(fingerprint(only_file(talker_folder(system.settings), "*.gguf")))
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def _faults(self, scenario: Scenario) -> list[str]:
        known = [load_site(self._own_site).language] if self._own_site else languages()
        if scenario.language not in known or scenario.language not in languages():
            return [
                f"there is no site and caller in {scenario.language}; {suggest(scenario.language, known)}"
            ]
        return list(Case("", scenario, self.site(scenario.language), date.today()).faults())

    def _chosen(self) -> dict[str, Scenario]:
        options = self.options
        known = dict.fromkeys([*self.scenarios, *(each.kind for each in self.scenarios.values())])
        for word in options.only:
            if word not in known:
                raise Problem(f"No scenario or kind is named {word}; {suggest(word, known, 'see --list.')}")
        return {
            name: scenario
            for name, scenario in self.scenarios.items()
            if (not options.only or {name, scenario.kind} & set(options.only))
            and options.language in (None, scenario.language)
            and (scenario.language == "en" or not options.speech)  # the caller's voice is English
        }
