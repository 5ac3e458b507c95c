"""The parts of a bundle that need no download. `make deploy-test` makes and installs a whole one."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from appliance.bundle import debian, project, wheels
from appliance.bundle.archive import seal
from appliance.bundle.commands import output_of
from appliance.bundle.machine import Machine, cpu_features
from appliance.bundle.making import link_cache
from appliance.errors import Problem
from models.catalogue import SILERO
from models.store import sha256
from sip import build


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(str(name))


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_an_archive_checks_itself_and_keeps_times_to_the_nanosecond(tmp_path):
    write(tmp_path, "cache/model", "work/wardphone/debs/Packages")
    os.utime(tmp_path / "cache/model", ns=(1, 1_700_000_000_123_456_789))
    (tmp_path / "cache/model").chmod(0o600)
    (tmp_path / "work/wardphone/cache").symlink_to(tmp_path / "cache")
    archive = seal(
        tmp_path / "work/wardphone", "1.0", Machine("trixie", "arm64", ["sve"]), ["python3"], tmp_path
    )

    subprocess.run(["sha256sum", "--check", f"{archive}.sha256"], cwd=tmp_path, check=True)
    with tarfile.open(archive) as opened:
        manifest = json.load(opened.extractfile(opened.next()))
    assert archive.name == f"wardphone-{manifest['release']}-trixie-arm64.tar"
    assert (manifest["cpu_features"], manifest["packages"]) == (["sve"], ["python3"])
    subprocess.run(["tar", "-xpf", archive], cwd=tmp_path, check=True)
    model = tmp_path / "wardphone/cache/model"
    assert (model.stat().st_mtime_ns, model.stat().st_mode & 0o777) == (1_700_000_000_123_456_789, 0o644)
    check = ["sha256sum", "--check", "--quiet", "SHA256SUMS"]
    assert subprocess.run(check, cwd=tmp_path / "wardphone").returncode == 0
    model.write_text("damaged")
    assert subprocess.run(check, cwd=tmp_path / "wardphone", capture_output=True).returncode


def test_only_what_serving_reads_is_taken_from_the_cache(tmp_path):
    cache = tmp_path / "cache"
    binding = build.location(cache).relative_to(cache) / "pjsua2.py"
    wanted = {"prefixes/a.prefix", f"phrases/voice/{'a' * 24}", str(binding)}
    write(
        cache,
        *wanted,
        f"models/{SILERO.name}/receipt.json",
        "models/retired/receipt.json",
        "phrases/voice/tmp1",
    )
    write(cache, "pjsua2/older/pjsua2.py", "database.key", "wardphone.db", "asterisk/etc/shadow")
    assert link_cache(cache, tmp_path / "bundle") == [SILERO]
    linked = {
        str(p.relative_to(tmp_path / "bundle")) for p in (tmp_path / "bundle").rglob("*") if p.is_symlink()
    }
    assert linked == wanted | {f"models/{SILERO.name}"}


def test_an_inventory_vault_or_key_in_the_checkout_stays_out(tmp_path, monkeypatch):
    checkout = tmp_path / "checkout"
    project.copy_source(checkout)
    clean = files_in(checkout)
    assert {"ansible/wardphone.yml", "deploy/wardphone.service", "sip/build.py", "LICENSE"} <= clean
    write(checkout, "ansible/hosts.yml", "ansible/example/group_vars/wardphone/vault.yml", "wardphone.toml")
    write(checkout, "deploy/panel.key", "appliance/wardphone.db", "appliance/.env")
    monkeypatch.setattr(project, "PACKAGES", checkout)
    monkeypatch.setattr(project, "PROJECT", checkout)
    project.copy_source(tmp_path / "source")
    assert files_in(tmp_path / "source") == clean


def test_the_lock_gives_one_pin_a_package_for_this_python():
    pins = wheels.read_lock((project.PROJECT / "requirements.lock").read_text())
    assert all(pins[name].hashes for name in wheels.COMPILED_HERE)
    lock = "a-b==1 ; python_version < '3' \\\n --hash=sha256:aa\n"
    lock += "A_b==2 ; python_version >= '3' \\\n --hash=sha256:bb\n"
    assert wheels.read_lock(lock) == {"a-b": wheels.Pin("a-b", "2", ("bb",))}


def test_a_wheel_that_the_lock_does_not_name_is_refused(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "A_b-1-py3-none-any.whl", "w") as archive:
        archive.writestr(
            "A_b-1.dist-info/METADATA", "Name: A_b\nVersion: 1\nLicense-Expression: GPL-3.0-only\n"
        )
    wheel = wheels.Wheel.read(path)
    assert (wheel.name, wheel.licence) == ("a-b", "GPL-3.0-only")
    wheels.check_hashes([wheel], {"a-b": wheels.Pin("a-b", "1", (sha256(path),))})
    with pytest.raises(Problem, match=r"not a file that requirements\.lock names"):
        wheels.check_hashes([wheel], {"a-b": wheels.Pin("a-b", "1", ("0" * 64,))})


def test_only_features_that_a_compiler_uses_are_asked_of_the_box():
    assert cpu_features("flags\t: fpu smep sme hypervisor avx2 fma sse4_2\n") == ["avx2", "fma", "sse4_2"]
    assert cpu_features("Features\t: fp asimd evtstrm asimddp\n") == ["asimd", "asimddp"]


def test_a_library_is_traced_to_its_debian_package(require):
    require(shutil.which("dpkg-query") and shutil.which("readelf"), "this is not Debian with binutils")
    assert "libc6" in debian.packages_for([Path("/bin/sh")])


def test_a_failed_tool_is_one_line_with_its_own_complaint():
    program = "import sys; sys.exit('noise\\nE: no mirror\\nmore noise')"
    with pytest.raises(Problem, match=r"^Cannot fetch it \(E: no mirror\); check"):
        output_of("fetch it", sys.executable, "-c", program)
