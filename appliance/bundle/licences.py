"""The licence of each part of the bundle, and the source of pjproject."""

import json
import shutil
import tarfile
from pathlib import Path

from appliance.bundle.commands import output_of
from appliance.bundle.wheels import Wheel
from appliance.errors import Problem
from models.catalogue import Model
from models.store import sha256
from sip import build

LICENCE_FILE = r"(?i)(^|/)(licen[cs]es/|[^/]*(licen[cs]e|copying|notice)[^/]*(?<!\.py)$)"
COMMON = Path("/usr/share/common-licenses")
PREAMBLE = """\
Wardphone is under GPL-3.0-or-later. The folders here hold each part's own licence files, and texts/ holds the
common licences that they name. A Debian package has its terms inside it, in /usr/share/doc/NAME/copyright.

../source has the source of Wardphone, pjproject, each wheel under the GPL or LGPL, and every Debian package
but for any files that source/debian/MISSING lists.
Some wheels hold libraries that their makers built in, whose source is with those makers and not here:
eSpeak NG in piper-tts; FFmpeg, x264, x265 and others in av; GCC's libraries in numpy and ctranslate2.
"""


def write_licences(wheels: list[Wheel], models: list[Model], pjproject: Path, target: Path) -> None:
    shutil.copytree(COMMON, target / "texts")
    for wheel in wheels:
        wheel.extract(LICENCE_FILE, target / wheel.name)
    (target / "pjproject").mkdir()
    with tarfile.open(pjproject) as archive:
        copying = next(item for item in archive if Path(item.name).parts[1:] == ("COPYING",))
        text = archive.extractfile(copying)
        assert text
        (target / "pjproject/COPYING").write_bytes(text.read())
    rows = [
        "pjproject: GPL-2.0-or-later",
        *(f"{wheel.name} {wheel.version}: {wheel.licence}" for wheel in wheels),
        *(f"{m.name}, made from {m.source} at {m.revision}: {m.licence}" for m in models),
    ]
    (target / "README").write_text("\n".join([PREAMBLE, *rows, ""]))


def pjproject_source(cache_dir: Path, named: Path | None, kept: Path) -> Path:
    """The archive that pjsua2 was built from. Setup keeps only its hash."""
    built_from = json.loads((build.location(cache_dir) / "source.json").read_text())

    def run(folder: Path, *command: str | Path) -> None:
        output_of("fetch pjproject's source", *command, folder=folder)

    archive: Path = named or kept / built_from["file"]
    if not archive.exists():
        kept.mkdir(exist_ok=True)
        archive = build._debian_source(kept, run)
    if sha256(archive) != built_from["sha256"]:
        raise Problem(
            f"pjsua2 was built from {built_from['file']}, which Debian does not have; name it with "
            f"--pjproject, or build from Debian's with --pjproject {archive}."
        )
    return archive
