"""Fills the cache with all that serving needs: pjsua2, the models, the LLM's prefixes and fixed phrases."""

import fcntl
import subprocess
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

from appliance.calls.phrasebook import Phrasebook
from appliance.calls.thinking import talk_for
from appliance.dialogue.converse.offers import briefing_for
from appliance.dialogue.engine import Dialogue
from appliance.errors import Problem
from appliance.inference.loading import (
    has_llm,
    load_llm,
    load_voice,
    model_store,
    require_device,
    unfit_voices,
)
from appliance.inference.talking import load_talker
from appliance.languages import load_language
from appliance.site.loading import load_site
from appliance.site.settings import Settings
from models.catalogue import DEFAULT_LANGUAGE, Role
from models.fetch import fetch
from models.store import ModelStore
from sip import build

APT_INSTALL = Path(__file__).with_name("apt-install.sh")

console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)


def is_installed(settings: Settings, languages: Sequence[str] = ()) -> bool:
    return build.is_built(settings.cache_dir) and not _wanted(settings, _with_the_sites(settings, languages))


def install(settings: Settings, pjproject: Path | None = None, languages: Sequence[str] = ()) -> None:
    """For the site's languages and those named. Does only what is missing or damaged, so it can be rerun."""
    require_device(settings)
    languages = _with_the_sites(settings, languages)
    try:
        settings.cache_dir.mkdir(parents=True, exist_ok=True)
        with (settings.cache_dir / "setup.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            _install(settings, pjproject, languages)
    except OSError as error:
        place = error.filename or settings.cache_dir
        raise Problem(
            f"{place}: {error.strerror}; put that right, or set cache_dir to another place."
        ) from None


def _with_the_sites(settings: Settings, named: Sequence[str]) -> list[str]:
    """The default language is always there, so that typed text works in all: the others can do with rules."""
    codes = (DEFAULT_LANGUAGE, *load_site(settings.site_folder).languages, *named)
    return list(dict.fromkeys(load_language(code).code for code in codes))


def _wanted(
    settings: Settings, languages: list[str], thorough: bool = False
) -> list[tuple[ModelStore, Role]]:
    stores = (model_store(settings, code) for code in languages)
    return list({store.place(r): (store, r) for store in stores for r in store.wanted(thorough)}.values())


def _install(settings: Settings, pjproject: Path | None, languages: list[str]) -> None:
    wanted = _wanted(settings, languages, thorough=True)
    building = pjproject is not None or not build.is_built(settings.cache_dir)
    if building:
        console.print("To build: pjsua2, which takes 2 to 4 minutes.")
    for model in (store.chosen[role] for store, role in wanted):
        console.print(f"To download: {model.name}, {model.megabytes} MB ({model.licence}).")
    if building and subprocess.run(["sh", APT_INSTALL, *build.SYSTEM_PACKAGES]).returncode:
        raise Problem("pjsua2 cannot be built without those packages; install them, and run this again.")
    with Progress(*Progress.get_default_columns()[:3], TimeElapsedColumn(), console=console) as progress:
        if building:
            task = progress.add_task("pjsua2", total=build.STEPS + 1)
            build.build(
                settings.cache_dir,
                pjproject,
                lambda step: progress.update(task, advance=1, description=f"pjsua2: {step}"),
            )
            progress.update(task, advance=1, description="pjsua2")
        for store, role in wanted:
            _fetch_with_bar(store, role, progress)
        for code in languages:
            _prepare(settings, code, progress)
    for warning in unfit_voices(settings, languages):
        console.print(f"Warning: {warning}")
    console.print(f"Everything is ready in {settings.cache_dir}.")


def _fetch_with_bar(store: ModelStore, role: Role, progress: Progress) -> None:
    model = store.chosen[role]
    total = model.megabytes * 1.1e6  # the last tenth stands for checking and converting
    task = progress.add_task(model.name, total=total)
    fetch(store, role, lambda size: progress.update(task, completed=size))
    progress.update(task, completed=total)


def _prepare(settings: Settings, code: str, progress: Progress) -> None:
    site, language = load_site(settings.site_folder), load_language(code)
    if has_llm(settings, language):
        task = progress.add_task(f"{code}: preparing the LLM (some minutes, once)", total=1)
        load_llm(settings, language, lambda share: progress.update(task, completed=share))
        progress.update(task, completed=1)
    if code in site.languages:
        site = load_site(settings.site_folder, code)
        if code == site.profile.language and has_llm(settings, language):
            for step in progress.track(site.conversing_steps, description=f"{code}: converse steps"):
                list(load_talker(settings).reply(talk_for(briefing_for(site, step))))
        lines = Dialogue(site, language).script.fixed_lines()
        phrasebook = Phrasebook(settings, code)
        if missing := phrasebook.load(line.spoken for line in lines):
            voice = load_voice(settings, code)
            for spoken in progress.track(missing, description=f"{code}: fixed phrases"):
                phrasebook.add(spoken, voice.say(spoken))
