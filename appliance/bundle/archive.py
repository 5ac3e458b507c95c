"""Seals a folder as a tar file, with checksums inside it and beside it."""

import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path

from appliance.bundle.commands import output_of
from appliance.bundle.machine import Machine
from models.store import sha256

MANIFEST, SUMS = "manifest.json", "SHA256SUMS"


def seal(folder: Path, version: str, machine: Machine, packages: list[str], target: Path) -> Path:
    """Links in `folder` are followed. The archive appears in `target` whole or not at all."""
    found = (Path(parent, name) for parent, _, names in os.walk(folder, followlinks=True) for name in names)
    files = sorted(found)
    sums = "".join(f"{sha256(file)}  {file.relative_to(folder)}\n" for file in files)
    release = f"{version}-{hashlib.sha256(sums.encode()).hexdigest()[:8]}"
    size = sum(file.stat().st_size for file in files)
    parts = sorted(part.name for part in folder.iterdir())
    manifest = {"release": release, **asdict(machine), "packages": packages, "bytes": size}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
    (folder / SUMS).write_text(f"{sums}{sha256(folder / MANIFEST)}  {MANIFEST}\n")

    archive = target / f"wardphone-{release}-{machine.debian}-{machine.architecture}.tar"
    draft = folder.with_name(archive.name)
    # The manifest comes first, to be read quickly. The POSIX format keeps times to the nanosecond, and by
    # those a start knows the models and the phrases. Models hardly compress, so nothing is compressed.
    options = ("--format=posix", "--dereference", "--hard-dereference", "--sort=name")
    owners = ("--owner=root:0", "--group=root:0", "--mode=u+w,go-w,a+rX")
    members = (f"{folder.name}/{name}" for name in (MANIFEST, SUMS, *parts))
    output_of("write the archive", "tar", "-cf", draft, *options, *owners, "-C", folder.parent, *members)
    Path(f"{archive}.sha256").write_text(f"{sha256(draft)}  {archive.name}\n")
    return draft.replace(archive)
