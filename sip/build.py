"""Builds pjsua2 against the system's OpenSSL and libsrtp. PyPI has no current build of it."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

from sip import SipError

OLDEST = (2, 17)
SYSTEM_PACKAGES = [
    "build-essential",
    "swig",
    "pkg-config",
    "python3-dev",
    "libssl-dev",
    "libsrtp2-dev",
    "uuid-dev",
    "libspeex-dev",
    "libspeexdsp-dev",
    "debian-archive-keyring",
]
UNUSED = "sound video upnp libyuv libwebrtc gsm-codec ilbc-codec g7221-codec opencore-amr silk bcg729 opus"
CONFIGURE = [
    "--with-external-srtp",
    "--with-external-speex",
    "--enable-speex-resample",
    *(f"--disable-{feature}" for feature in UNUSED.split()),
]
CONFIG_SITE = """\
#define PJSUA_MAX_CALLS 128
#define PJ_IOQUEUE_MAX_HANDLES 512
/* A trunk's INVITE, with video and its history, can pass the usual 4000 bytes. */
#define PJSIP_MAX_PKT_LEN 16000
/* Otherwise whoever sends packets to a call's RTP port is sent the call's audio. */
#define PJMEDIA_TRANSPORT_SWITCH_REMOTE_ADDR 0
/* Otherwise it asks a name server about our own host name. */
#define PJ_GETHOSTIP_DISABLE_LOCAL_RESOLUTION 1
"""
_BYTES = "  %extend std::vector<unsigned char> {"
_KEEP_GIL = '%feature("nothreadallow") assign_from_bytes;\n%feature("nothreadallow") copy_to_bytearray;\n'
_ON_OPTIONS = "static pj_bool_t options_on_rx_request("
PATCHES = (  # the file, what it says, and what it must say
    # These two touch Python buffers, so they crash without the GIL.
    ("pjsip-apps/src/swig/pjsua2.i", _BYTES, _KEEP_GIL + _BYTES),
    # To guess our address it connects a socket to a public one. We tell it our address.
    ("pjlib/src/pj/sock_common.c", "pj_getipinterface(af, &cp, addr, PJ_FALSE, NULL);", "PJ_ENOTFOUND;"),
    # Destroying an ended Call hangs up whichever call has its id by then, which may be the very next one.
    (
        "pjsip/src/pjsua2/call.cpp",
        "Call::~Call()\n{",
        "Call::~Call()\n{ if (id == PJSUA_INVALID_ID || pjsua_call_get_user_data(id) != this) return;",
    ),
    # It answers OPTIONS by itself, and always with 200. These two give us a variable for the code.
    ("pjsip/src/pjsua-lib/pjsua_core.c", _ON_OPTIONS, "int pjsua_options_code = 200;\n" + _ON_OPTIONS),
    ("pjsip/src/pjsua-lib/pjsua_core.c", "rdata, 200, NULL,", "rdata, pjsua_options_code, NULL,"),
    # Within a call it answers OPTIONS with 500, and a PBX that is checking on the call may then end it.
    (
        "pjsip/src/pjsip/sip_dialog.c",
        "status = pjsip_dlg_create_response(dlg, rdata, 500, &reason, &tdata);",
        "int known = tsx->method.id == PJSIP_OPTIONS_METHOD;"
        "status = pjsip_dlg_create_response(dlg, rdata, known ? 200 : 500, known ? NULL : &reason, &tdata);",
    ),
    # It tells two presses of a key apart by their lengths. We use timestamps, so need every packet.
    ("pjmedia/src/pjmedia/stream.c", "dtmf_event_cb && emit_event", "dtmf_event_cb"),
    # Debian removes this device's non-free source.
    ("pjmedia/build/Makefile", "bdimad_dev.o", ""),
)
STEPS = 5


def location(cache_dir: Path) -> Path:
    """Named for the interpreter and the recipe, so that a change to either builds afresh."""
    recipe = hashlib.sha256(repr((CONFIGURE, CONFIG_SITE, PATCHES)).encode()).hexdigest()[:8]
    return cache_dir / "pjsua2" / f"{sysconfig.get_config_var('SOABI')}-{recipe}"


def is_built(cache_dir: Path) -> bool:
    return all((location(cache_dir) / name).exists() for name in ("pjsua2.py", "source.json"))


def make_importable(cache_dir: Path) -> None:
    """Call before importing any other module of this package."""
    if not is_built(cache_dir):
        raise SipError(f"pjsua2 is not built in {cache_dir}; run `wardphone setup`.")
    sys.path.append(str(location(cache_dir)))


def build(cache_dir: Path, tarball: Path | None, begin_step: Callable[[str], None]) -> None:
    target = location(cache_dir)
    work = target.with_name(f"{target.name}.build")
    work.mkdir(parents=True, exist_ok=True)
    log = work / "build.log"

    def run(folder: Path, *command: str | Path) -> None:
        environment = os.environ | {"CFLAGS": "-fPIC -O2 -DNDEBUG", "CXXFLAGS": "-fPIC -O1 -DNDEBUG"}
        with log.open("a") as output:
            if subprocess.run(command, cwd=folder, env=environment, stdout=output, stderr=output).returncode:
                raise SipError(f"Building pjsua2 failed in `{command[0]}`; {log} has the cause at its end.")

    begin_step("fetching the source")
    tarball = tarball or _debian_source(work, run)
    source = _unpack(tarball, work)
    version = _version(source / "version.mak")
    begin_step("configuring")
    if not (source / "configured").exists():
        run(source, "./configure", *CONFIGURE)
        (source / "configured").touch()
    if "PJ_HAS_SSL_SOCK 1" not in (source / "pjlib/include/pj/compat/os_auto.h").read_text():
        shutil.rmtree(source)
        raise SipError("pjsua2 found no OpenSSL headers; install libssl-dev and run `wardphone setup` again.")
    begin_step("compiling the libraries")
    run(source, "make", f"-j{os.cpu_count()}", "lib")
    begin_step("compiling the Python binding")
    binding = source / "pjsip-apps/src/swig/python"
    run(binding, "make", f"PYTHON_EXE='{sys.executable}'")
    begin_step("installing")
    target.mkdir(exist_ok=True)
    for file in (binding / "pjsua2.py", *binding.glob("build/lib*/_pjsua2*.so")):
        shutil.copy(file, target)
    digest = hashlib.sha256(tarball.read_bytes()).hexdigest()
    (target / "source.json").write_text(
        json.dumps({"file": tarball.name, "version": version, "sha256": digest})
    )
    shutil.rmtree(work)


def _debian_mirror() -> str | None:
    """The one that this machine already uses."""
    command = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    found = shutil.which("apt-get") and subprocess.run(command, capture_output=True, text=True).stdout.split()
    return found[0] if found else None


def _debian_source(work: Path, run: Callable[..., None]) -> Path:
    """Debian sid's asterisk source carries a current pjproject, and apt checks its signature."""
    pattern = "*orig-Xpjproject.tar.*"
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    if not (mirror := _debian_mirror()):
        raise SipError("apt knows no Debian mirror; run `apt-get update`, or pass --pjproject TARBALL.")
    (work / "sources.list").write_text(f"deb-src [signed-by={keyring}] {mirror} sid main\n")
    (work / "lists/partial").mkdir(parents=True, exist_ok=True)
    private = {
        "Dir::Etc::sourcelist": work / "sources.list",
        "Dir::Etc::sourceparts": "/dev/null",
        "Dir::State::lists": work / "lists",
        "Dir::Cache": work,
        "Acquire::Check-Valid-Until": "false",  # a mirror may lag; the signature and OLDEST still hold
    }
    apt = ["apt-get", *(f"-o{name}={value}" for name, value in private.items())]
    run(work, *apt, "update")
    run(work, *apt, "source", "--download-only", "asterisk")
    if not (found := sorted(work.glob(pattern))):
        raise SipError("Debian's asterisk source no longer carries pjproject; pass --pjproject TARBALL.")
    return found[-1]


def _unpack(tarball: Path, work: Path) -> Path:
    try:
        source = work / hashlib.sha256(tarball.read_bytes()).hexdigest()[:12]
        if not source.exists():
            draft = work / "unpacking"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            subprocess.run(
                ["tar", "-xf", tarball, "-C", draft, "--strip-components=1"], check=True, capture_output=True
            )
            _version(draft / "version.mak")
            _patch(draft)
            draft.rename(source)
    except (OSError, subprocess.CalledProcessError):
        raise SipError(f"{tarball} is not a readable pjproject source archive; name one that is.") from None
    return source


def _version(file: Path) -> str:
    numbers = tuple(int(n) for n in re.findall(r"PJ_VERSION_M(?:AJ|IN)OR\s*:=\s*(\d+)", file.read_text()))
    version = ".".join(map(str, numbers))
    if numbers < OLDEST:
        raise SipError(
            f"pjproject {version} has known security faults; use {OLDEST[0]}.{OLDEST[1]} or later."
        )
    return version


def _patch(source: Path) -> None:
    (source / "pjlib/include/pj/config_site.h").write_text(CONFIG_SITE)
    for name, old, new in PATCHES:
        text = (source / name).read_text()
        if old not in text:
            raise SipError(f"{name} has changed in this pjproject; pass --pjproject with release 2.17.")
        (source / name).write_text(text.replace(old, new))
