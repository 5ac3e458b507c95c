"""What a box must have in common with this machine, since the bundle holds code compiled here."""

import platform
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from appliance.bundle.commands import output_of
from appliance.errors import Problem

# The extensions that a compiler may use for llama.cpp, as /proc/cpuinfo names them on x86 and Arm.
COMPILED_FOR = r"(s?sse|avx|amx|bmi|asimd|sve|sme2).*|fma|f16c|abm|popcnt|movbe|gfni|i8mm|bf16|fphp|atomics"
SYSTEM_PYTHON = Path("/usr/bin/python3")


@dataclass(frozen=True)
class Machine:
    debian: str  # the release's code name
    architecture: str
    cpu_features: list[str]


def this_machine() -> Machine:
    system = platform.freedesktop_os_release()
    if system["ID"] != "debian":
        raise Problem(f"This is {system['NAME']}; make the bundle on the Debian release that the box has.")
    if Path(sys.executable).resolve() != SYSTEM_PYTHON.resolve():
        raise Problem(f"The box will run Debian's Python; install Wardphone under {SYSTEM_PYTHON} here too.")
    architecture = output_of("name the architecture", "dpkg", "--print-architecture").strip()
    return Machine(system["VERSION_CODENAME"], architecture, cpu_features(Path("/proc/cpuinfo").read_text()))


def cpu_features(cpuinfo: str) -> list[str]:
    listed = " ".join(re.findall(r"(?m)^(?:flags|Features)\s*:(.*)", cpuinfo)).split()
    return sorted({feature for feature in listed if re.fullmatch(COMPILED_FOR, feature)})
