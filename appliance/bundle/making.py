"""Gathers the parts of a bundle. They come from the cache and the program, and never from the state."""

import fcntl
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import get_args

from appliance.bundle import debian, licences, project, wheels
from appliance.bundle.archive import seal
from appliance.bundle.machine import Machine, this_machine
from appliance.errors import Problem
from appliance.installing import APT_INSTALL, console, install
from appliance.languages import language_codes
from appliance.site.settings import DEMO_SITE, Settings
from models.catalogue import Model, Profile, models_for
from models.store import RECEIPT
from sip import build

TOOLS = ("build-essential", "debian-archive-keyring", "libsystemd-dev", "pkg-config", "python3-dev")


def make_bundle(settings: Settings, target: Path, pjproject: Path | None = None) -> Path:
    machine, kept = this_machine(), settings.cache_dir.absolute() / "bundle"
    try:
        target.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".bundle-", dir=target.absolute()) as scratch:
            if subprocess.run(["sh", APT_INSTALL, *TOOLS]).returncode:
                raise Problem("A bundle cannot be made without those packages; install them, and try again.")
            site = settings.site if settings.site.exists() else DEMO_SITE
            install(settings.model_copy(update={"site": site}), pjproject)
            kept.mkdir(exist_ok=True)
            with (kept / "lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                return _gather(machine, kept, Path(scratch), target, pjproject)
    except OSError as error:
        place = error.filename or target
        raise Problem(
            f"{place}: {error.strerror}; name a folder that you can write, with 4 GB free."
        ) from None


def _gather(machine: Machine, kept: Path, scratch: Path, target: Path, pjproject: Path | None) -> Path:
    cache, folder = kept.parent, scratch / "wardphone"
    source = folder / "source"
    project.copy_source(source / "wardphone")
    for name in ("ansible", "deploy", "docs"):
        (folder / name).symlink_to(source / "wardphone" / name)
    models = link_cache(cache, folder / "cache")

    console.print("Collecting the wheels. If llama.cpp is not in the cache, it compiles for 3 to 10 minutes.")
    pins = wheels.read_lock((source / "wardphone/requirements.lock").read_text())
    collected = wheels.collect(source / "wardphone", pins, cache / "wheels", folder / "wheels", scratch)

    console.print(f"Collecting the packages of Debian {machine.debian}.")
    binaries = list(build.location(cache).glob("*.so"))
    for wheel in collected:
        if wheel.name in wheels.COMPILED_HERE:
            binaries += wheel.extract(r"\.so[.\d]*$", scratch / "binaries")
    packages = sorted({*debian.PROGRAMS, *debian.packages_for(binaries)})
    mirror = debian.Mirror(machine, kept / "debian")
    debs = mirror.write_repository(packages, folder / "debs")

    console.print("Collecting licences and sources.")
    if missing := mirror.write_sources(debs, source / "debian"):
        console.print(
            f"Warning: the mirror did not give {len(missing)} Debian source files. The bundle will work, "
            "but add those in its source/debian/MISSING before you pass it to another organisation."
        )
    for wheel in collected:
        if "GPL" in wheel.licence and wheel.name != "wardphone":
            wheels.copy_source(pins[wheel.name], kept / "sources", source, scratch)
    pjproject = licences.pjproject_source(cache, pjproject, kept / "pjproject")
    shutil.copy(pjproject, source)
    licences.write_licences(collected, models, pjproject, folder / "licences")

    console.print("Writing the archive.")
    version = next(wheel.version for wheel in collected if wheel.name == "wardphone")
    return seal(folder, version, machine, packages, target)


def link_cache(cache: Path, target: Path) -> list[Model]:
    """What serving reads, by kind, since a cache may be shared with anything. Returns the models in it."""
    choices = (models_for(code, profile) for code in language_codes() for profile in get_args(Profile))
    known = {model.name: model for chosen in choices for model in chosen.values()}
    models = [model for name, model in known.items() if (cache / "models" / name / RECEIPT).exists()]
    wanted = [
        *(cache / "models" / model.name for model in models),
        *cache.glob("prefixes/*.prefix"),
        *cache.glob(f"phrases/*/{'[0-9a-f]' * 24}"),
        *(path for path in build.location(cache).iterdir() if path.is_file()),
    ]
    for path in wanted:
        link = target / path.relative_to(cache)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    return models
