"""A fresh Debian root under real systemd, on a private network with no route out.

Call it inside `loopback_only`. The test's end of the network has every address but the box's.
"""

import os
import re
import shlex
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.pbx.asterisk import eventually

PBX, ADMIN, SCHEDULER, LOG_SERVER, NAME_SERVER, STRANGER, BOX = (f"10.99.0.{n}" for n in range(1, 8))


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, (command, done.stdout[-4000:], done.stderr[-4000:])
    return done.stdout


def bare_root(folder, release):
    """Made once and kept: the least that boots and answers ssh, with no Python."""
    root = folder / release
    if not (folder / f"{release}.ready").exists():
        mirror = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[0]
        run("rm", "-rf", "--one-file-system", root)
        root.mkdir(parents=True)
        run(
            "debootstrap", "--variant=minbase", "--include=systemd-sysv,openssh-server", release, root, mirror
        )
        (folder / f"{release}.ready").touch()
    return root


class Box:
    def __init__(self, root, key):
        self.root, self._power = root, ExitStack()
        self.ssh_options = [
            *(
                "-F",
                "/dev/null",
                "-i",
                str(key),
                f"-oBindAddress={ADMIN}",
                "-oLogLevel=ERROR",
                "-caes128-gcm@openssh.com",
            ),
            *("-oStrictHostKeyChecking=accept-new", f"-oUserKnownHostsFile={key}.hosts", "-oBatchMode=yes"),
        ]

    def power_on(self):
        command = [
            *("systemd-nspawn", "--boot", f"--directory={self.root}", "--private-network"),
            *("--network-bridge=hospital", "--register=no", "--keep-unit", "--link-journal=no"),
            *("--resolv-conf=off", "--console=pipe"),
            "--system-call-filter=bpf",  # without it, IPAddressDeny does nothing and says nothing
        ]
        join, console = self._power.enter_context(_own_cgroups()), self.root.with_name("console")
        with console.open("w") as output:
            script = f"{join} exec {shlex.join(command)}"
            machine = subprocess.Popen(
                ["sh", "-c", script], stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        self._power.callback(machine.wait, 240)
        self._power.callback(machine.terminate)  # an orderly shutdown
        assert eventually(lambda: self.attempt("true").returncode == 0, 120), console.read_text()

    def power_off(self):
        self._power.close()

    def attempt(self, script):
        command = ["ssh", *self.ssh_options, "-oConnectTimeout=5", f"root@{BOX}", script]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600)

    def run(self, script):
        done = self.attempt(script)
        assert done.returncode == 0, (script, done.stdout, done.stderr)
        return done.stdout.strip()

    def python(self, program):
        return self.run(f"python3 -c {shlex.quote(program)}")

    def show(self, name):
        return self.run(f"systemctl show --value --property={name} wardphone")

    def pid(self, name):
        """Of one of the service's processes, as the box numbers it."""
        children = self.run("cat /proc/{0}/task/{0}/children".format(self.show("MainPID"))).split()
        return next(
            pid for pid in children if self.attempt(f"grep -qx wp-{name} /proc/{pid}/comm").returncode == 0
        )

    def write(self, path, text):
        file = self.root / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)


@contextmanager
def booted(bare, folder):
    root, key = folder / "root", folder / "ssh-key"
    run("cp", "-a", bare, root)
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    box = Box(root, key)
    box.write("/root/.ssh/authorized_keys", key.with_suffix(".pub").read_text())
    box.write("/etc/resolv.conf", f"nameserver {NAME_SERVER}\noptions timeout:1 attempts:1\n")
    box.write("/etc/hosts", f"127.0.0.1 localhost\n{SCHEDULER} scheduler.hospital.test\n")
    box.write(
        "/etc/systemd/network/80-container-host0.network",
        f"[Match]\nName=host0\n[Network]\nAddress={BOX}/24\n",
    )
    run("systemctl", f"--root={root}", "enable", "systemd-networkd")
    # A bridge keeps the test's addresses while the box is off.
    run("ip", "link", "add", "hospital", "up", "type", "bridge")
    for address in (PBX, ADMIN, SCHEDULER, LOG_SERVER, NAME_SERVER, STRANGER):
        run("ip", "address", "add", f"{address}/24", "dev", "hospital")
    try:
        box.power_on()
        yield box
    finally:
        box.power_off()
        run("rm", "-rf", "--one-file-system", root)


@contextmanager
def _own_cgroups():
    """The box's systemd takes over the cgroup that it starts in. Yields the shell commands that join one."""
    mounts, ours = Path("/proc/self/mounts").read_text(), Path("/proc/self/cgroup").read_text()
    hierarchies = {"0:": r"(\S+) cgroup2 ", r"\d+:name=systemd": r"(\S+) cgroup \S*name=systemd"}
    groups = [
        Path(mount[1] + re.search(rf"(?m)^{line}:(.*)", ours)[1]) / f"wardphone-box-{os.getpid()}"
        for line, pattern in hierarchies.items()
        if (mount := re.search(pattern, mounts))
    ]
    for group in groups:
        group.mkdir()
    try:
        yield "".join(f"echo $$ >{group}/cgroup.procs; " for group in groups)
    finally:
        run("find", *groups, "-depth", "-type", "d", "-delete")
