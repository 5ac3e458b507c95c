"""Fills the cache with all that serving needs: pjsua2, the models, the LLM's prefixes and fixed phrases."""

import fcntl
import subprocess
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

from appliance.calls.phrasebook import Phrasebook
from appliance.dialogue.engine import Dialogue
from appliance.errors import Problem
from appliance.inference.loading import THREADS, load_llm, model_store
from appliance.languages import load_language
from appliance.site.loading import load_site
from appliance.site.settings import Settings
from models.catalogue import DEFAULT_PROFILE, Role
from models.fetch import fetch
from models.tts import Voice
from sip import build

APT_INSTALL = Path(__file__).with_name("apt-install.sh")

console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)


def is_installed(settings: Settings) -> bool:
    return build.is_built(settings.cache_dir) and not model_store(settings).wanted()


def install(settings: Settings, pjproject: Path | None = None) -> None:
    """Does only what is missing or damaged, so it can be run again after an interruption."""
    try:
        settings.cache_dir.mkdir(parents=True, exist_ok=True)
        with (settings.cache_dir / "setup.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            _install(settings, pjproject)
    except OSError as error:
        place = error.filename or settings.cache_dir
        raise Problem(
            f"{place}: {error.strerror}; put that right, or set cache_dir to another place."
        ) from None


def _install(settings: Settings, pjproject: Path | None) -> None:
    store = model_store(settings)
    roles = store.wanted(thorough=True)
    building = pjproject is not None or not build.is_built(settings.cache_dir)
    if building:
        console.print("To build: pjsua2, which takes 2 to 4 minutes.")
    for model in (DEFAULT_PROFILE[role] for role in roles):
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
        for role in roles:
            _fetch_with_bar(settings, role, progress)
        _prepare_site(settings, progress)
    console.print(f"Everything is ready in {settings.cache_dir}.")


def _fetch_with_bar(settings: Settings, role: Role, progress: Progress) -> None:
    model = DEFAULT_PROFILE[role]
    total = model.megabytes * 1.1e6  # the last tenth stands for checking and converting
    task = progress.add_task(model.name, total=total)
    fetch(model_store(settings), role, lambda size: progress.update(task, completed=size))
    progress.update(task, completed=total)


def _prepare_site(settings: Settings, progress: Progress) -> None:
    site = load_site(settings.site_folder)
    language = load_language(site.language)
    task = progress.add_task("preparing the LLM (3 to 5 minutes, once)", total=1)
    load_llm(settings, language, lambda share: progress.update(task, completed=share))
    progress.update(task, completed=1)
    phrasebook = Phrasebook(settings)
    if missing := phrasebook.load(line.spoken for line in Dialogue(site, language).script.fixed_lines()):
        voice = Voice(model_store(settings).folder("tts"), THREADS)
        for spoken in progress.track(missing, description="fixed phrases"):
            phrasebook.add(spoken, voice.say(spoken))
