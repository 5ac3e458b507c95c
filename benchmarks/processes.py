"""What /proc says of an appliance's processes."""

import os
from pathlib import Path


def family(pid):
    return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


def child(appliance, name):
    pids = family(appliance.process.pid)
    return next(pid for pid in pids if Path(f"/proc/{pid}/comm").read_text().strip() == f"wp-{name}")


def status(pid, field):
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0])


def cpu_seconds(pids):
    fields = (Path(f"/proc/{pid}/stat").read_text().split()[13:15] for pid in pids)
    return sum(int(user) + int(system) for user, system in fields) / os.sysconf("SC_CLK_TCK")


def holdings(appliance):
    """For each process: resident megabytes, threads and open descriptors."""
    return {
        Path(f"/proc/{pid}/comm").read_text().strip(): (
            status(pid, "VmRSS") / 1024,
            status(pid, "Threads"),
            len(list(Path(f"/proc/{pid}/fd").iterdir())),
        )
        for pid in family(appliance.process.pid)
    }
