"""The real inference process round fake models, whose jobs name what they are to do."""

import os
import sys
import time
from pathlib import Path
from threading import Event, Thread

from appliance.inference.process import serve
from appliance.inference.worker import Duty


def spin(seconds):
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        pass


def fake_model(batch):
    order, _, seconds = batch[0].work.partition(" ")
    if order == "wedge":
        Event().wait()
    if order == "spin":  # in a thread of its own, as CTranslate2 does, while the worker's sleeps
        (thread := Thread(target=spin, args=(float(seconds),))).start()
        thread.join()
    return [order]


if __name__ == "__main__":
    serve({str: Duty("fake", 0, lambda: fake_model, longest=float(sys.argv[2]))}, Path(sys.argv[1]), Event())
    os._exit(0)  # as the supervisor's child does, since a wedged thread never ends
