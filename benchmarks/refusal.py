"""How quickly calls past the capacity are refused, and what the live calls lose meanwhile.

python -m benchmarks.refusal
"""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np

from appliance.lab.caller import Caller
from appliance.lab.running import running
from appliance.lab.signalling import Dialog, describe_media
from appliance.site.settings import load_settings

BURSTS = 25


def refusal_ms(address, media):
    dialog = Dialog("127.0.0.1", address, "main", "extra")
    with dialog.socket:
        started = time.perf_counter()
        code, _ = dialog.ask("INVITE", {"Content-Type": "application/sdp"}, describe_media(media, "PCMU"))
        assert code == 503, code
        return 1000 * (time.perf_counter() - started)


def main():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        appliance = stack.enter_context(running(folder, load_settings(demo=True)))
        capacity, done = appliance.settings.sip.max_calls, Event()
        unused = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        unused.bind(("127.0.0.1", 0))
        callers = [stack.enter_context(Caller(appliance.address, "visiting")) for _ in range(capacity)]
        with ThreadPoolExecutor(2 * capacity) as pool:
            for caller in callers:
                pool.submit(caller.wait_until, done.is_set, 60)
            time.sleep(1)
            since, times = time.time(), []
            for _ in range(BURSTS):
                times += pool.map(
                    refusal_ms, [appliance.address] * capacity, [unused.getsockname()] * capacity
                )
                time.sleep(0.3)
            seconds = time.time() - since
            done.set()
    arrivals = [[at for at, _ in c.observer.packets if since <= at < since + seconds] for c in callers]
    p50, p95, worst = np.percentile(times, (50, 95, 100))
    print(
        f"{len(times)} refusals, {capacity} at once: p50 {p50:.0f} ms, p95 {p95:.0f} ms, worst {worst:.0f} ms"
    )
    print(
        f"{capacity} live calls: at least {min(map(len, arrivals)) / seconds:.1f} packets a second, "
        f"and at most {1000 * max(np.diff(call).max() for call in arrivals):.0f} ms between two"
    )


if __name__ == "__main__":
    main()
