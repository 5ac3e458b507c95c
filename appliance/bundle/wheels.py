"""The Python packages, at the versions and hashes of the lock file."""

import re
import shutil
import sys
import zipfile
from dataclasses import dataclass
from email import message_from_bytes
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from appliance.bundle.commands import output_of
from appliance.errors import Problem
from models.store import sha256

LLAMA = "llama-cpp-python"
COMPILED_HERE = (LLAMA, "systemd-python")  # they are published as source alone
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-input")


@dataclass(frozen=True)
class Pin:
    name: str
    version: str
    hashes: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name}=={self.version}"

    def write(self, folder: Path) -> Path:
        """As a requirements file, since pip takes hashes in no other way."""
        path = folder / f"{self.name}.txt"
        path.write_text(" --hash=sha256:".join((str(self), *self.hashes)))
        return path

    def found_in(self, folder: Path, ending: str) -> Path | None:
        files = sorted(folder.glob(f"{self.name.replace('-', '[-_]')}-{self.version}{ending}"))
        return files[0] if files else None


@dataclass(frozen=True)
class Wheel:
    path: Path
    name: str
    version: str
    licence: str

    @classmethod
    def read(cls, path: Path) -> "Wheel":
        with zipfile.ZipFile(path) as archive:
            (name,) = (n for n in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", n))
            fields = message_from_bytes(archive.read(name))
        classified = [
            c.split(" :: ")[-1] for c in fields.get_all("Classifier", []) if c.startswith("License")
        ]
        stated = str(fields["License"] or "").strip().partition("\n")[0]
        licence = fields["License-Expression"] or ", ".join(classified) or stated or "see its files"
        return cls(path, canonicalize_name(fields["Name"]), fields["Version"], licence)

    def extract(self, pattern: str, folder: Path) -> list[Path]:
        with zipfile.ZipFile(self.path) as archive:
            files = [item for item in archive.infolist() if not item.is_dir()]
            return [Path(archive.extract(f, folder)) for f in files if re.search(pattern, f.filename)]


def read_lock(text: str) -> dict[str, Pin]:
    """The pins that hold for this interpreter."""
    pins = {}
    for line in text.replace("\\\n", " ").splitlines():
        stated, *hashes = (part.strip() for part in line.split("--hash=sha256:"))
        if stated and (not (wanted := Requirement(stated)).marker or wanted.marker.evaluate()):
            name = canonicalize_name(wanted.name)
            pins[str(name)] = Pin(name, str(wanted.specifier).removeprefix("=="), tuple(hashes))
    return pins


def collect(source: Path, pins: dict[str, Pin], kept: Path, target: Path, scratch: Path) -> list[Wheel]:
    """Wardphone's wheel and all that it needs. Those that must be compiled stay in `kept` for next time."""
    if version(LLAMA) != pins[LLAMA].version:
        raise Problem(f"The LLM was prepared under another {LLAMA}; run `pip install {pins[LLAMA]}`.")
    for pin in (pins[name] for name in COMPILED_HERE):
        if not pin.found_in(kept, "-*.whl"):
            output_of(f"compile {pin}", *PIP, "wheel", "--no-deps", "-w", kept, "-r", pin.write(scratch))
    constraints = scratch / "constraints.txt"
    constraints.write_text("".join(f"{pin}\n" for pin in pins.values()))
    options = ("--find-links", kept, "--constraint", constraints, "--wheel-dir", target)
    output_of("collect the wheels", *PIP, "wheel", *options, f"{source}[systemd]")
    wheels = [Wheel.read(path) for path in sorted(target.glob("*.whl"))]
    check_hashes([wheel for wheel in wheels if wheel.name not in ("wardphone", *COMPILED_HERE)], pins)
    return wheels


def check_hashes(wheels: list[Wheel], pins: dict[str, Pin]) -> None:
    for wheel in wheels:
        if wheel.name not in pins or sha256(wheel.path) not in pins[wheel.name].hashes:
            raise Problem(f"{wheel.path.name} is not a file that requirements.lock names; check pip's index.")


def copy_source(pin: Pin, kept: Path, target: Path, scratch: Path) -> None:
    if not pin.found_in(kept, ".tar.gz"):
        options = ("--no-deps", "--no-binary", pin.name, "--dest", kept, "-r", pin.write(scratch))
        output_of(f"fetch the source of {pin}", *PIP, "download", *options)
    shutil.copy(str(pin.found_in(kept, ".tar.gz")), target)
