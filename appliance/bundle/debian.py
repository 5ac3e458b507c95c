"""Debian packages with everything that they depend on, as a repository that apt reads from a folder."""

import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from appliance.bundle.commands import output_of
from appliance.bundle.machine import Machine
from appliance.errors import Problem
from models.store import sha256

PROGRAMS = ("ca-certificates", "dbus", "nftables", "openssl", "python3")
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def packages_for(binaries: list[Path]) -> list[str]:
    """Those with the libraries that the binaries load. Their names differ between releases."""
    listing = output_of("read the compiled libraries", "readelf", "--dynamic", *binaries)
    needed = set(re.findall(r"\(NEEDED\).*\[(.+)\]", listing)) - {binary.name for binary in binaries}
    patterns = [f"*/lib/*-linux-gnu/{name}" for name in sorted(needed)]
    owners = output_of("find the libraries' packages", "dpkg-query", "--search", *patterns)
    return sorted(set(re.findall(r"(?m)^([a-z0-9.+-]+):", owners)))


class Mirror:
    """Debian's archive where this machine finds it. Here apt believes that nothing is installed."""

    def __init__(self, machine: Machine, kept: Path) -> None:
        """Downloads stay in `kept` for next time."""
        self._kept = kept
        (kept / "lists/partial").mkdir(parents=True, exist_ok=True)
        (kept / "sources.list").write_text(_sources(machine.debian))
        self._apt("read Debian's package lists", "update", "--error-on=any")

    def write_repository(self, packages: Iterable[str], target: Path) -> list[Path]:
        wanted = ("install", "--no-install-recommends", *packages)
        planned = re.findall(r"(?m)^Inst (\S+)", self._apt("resolve Debian packages", "--simulate", *wanted))
        names = self._list(target, "download", *planned)
        self._apt("download Debian packages", "download", *planned)
        files = [Path(shutil.copyfile(self._kept / name, target / name)) for name in names]
        (target / "Packages").write_text(output_of("index packages", "dpkg-scanpackages", ".", folder=target))
        return files

    def write_sources(self, debs: list[Path], target: Path) -> list[str]:
        """Returns the files that the mirror lacks. Many mirrors keep few sources, and the box needs none."""
        show = ("dpkg-deb", "--show", "--showformat=${source:Package}=${source:Version}")
        sources = sorted({output_of("read a package", *show, deb) for deb in debs})
        command = ("source", "--download-only", "--only-source", *sources)
        names = self._list(target, *command)
        with suppress(Problem):
            self._apt("download Debian's sources", *command)
        missing = []
        for name, digest in names.items():
            if (self._kept / name).exists() and f"SHA256:{sha256(self._kept / name)}" == digest:
                shutil.copyfile(self._kept / name, target / name)
            else:
                missing.append(name)
        if missing:
            (target / "MISSING").write_text("".join(f"{name} {names[name]}\n" for name in missing))
        return missing

    def _list(self, target: Path, *command: str) -> dict[str, str]:
        """Each file's name and hash. It asks in a new folder, since apt leaves out what is there already."""
        target.mkdir(parents=True)
        listing = self._apt("list Debian's files", "--print-uris", *command, folder=target)
        return dict(re.findall(r"(?m)^'\S+' (\S+) \d+ (\S+)", listing))

    def _apt(self, purpose: str, *arguments: str, folder: Path | None = None) -> str:
        private = {
            "Dir::Etc::sourcelist": self._kept / "sources.list",
            "Dir::Etc::sourceparts": "/dev/null",
            "Dir::State::lists": self._kept / "lists",
            "Dir::State::status": "/dev/null",
            "Dir::Cache": self._kept,
            "Acquire::ForceHash": "SHA256",
            "Acquire::Check-Valid-Until": "false",  # a mirror may lag; its signature still holds
        }
        options = (f"-o{name}={value}" for name, value in private.items())
        return output_of(purpose, "apt-get", *options, *arguments, folder=folder or self._kept)


def _sources(release: str) -> str:
    form = "$(ORIGIN) $(CODENAME) $(REPO_URI)"
    known = output_of("ask apt for its mirrors", "apt-get", "indextargets", "--format", form)
    suites = sorted(set(re.findall(rf"(?m)^Debian ({release}(?:-updates|-security)?) (\S+)$", known)))
    if not suites:
        raise Problem(f"apt knows no mirror of Debian {release}; run `apt-get update`.")
    return "".join(
        f"{kind} [signed-by={KEYRING}] {mirror} {suite} main\n"
        for suite, mirror in suites
        for kind in ("deb", "deb-src")
    )
