"""Memory, threads and descriptors after 50 calls and after 500.

python -m benchmarks.soak
"""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.lab.caller import Caller
from appliance.lab.clips import spoken
from appliance.lab.experiment import caller_voice
from appliance.lab.running import running
from appliance.site.settings import load_settings
from benchmarks.processes import holdings

FIRST, CALLS, AT_ONCE = 50, 500, 6
SIP_MEMORY = 33  # seconds for which SIP keeps an ended call, in case its last message comes again
TURNS = [  # rules, a spoken date, an answer, a tool with its sound, a transfer, and the LLM
    ("main", "I need an appointment."),
    ("appointments", "September fifteenth, nineteen sixty five."),
    ("visiting", "Stop."),
    ("main", "Where can I park?"),
    ("hold", "Hello?"),
    ("main", "Operator."),
    ("main", "My neighbour said I should ring."),
]


def soak(appliance, place, rest):
    """`place` makes one call, given its number. Returns the holdings after the first calls, and after all."""
    levels = []
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for numbers in (range(FIRST), range(FIRST, CALLS)):
            list(pool.map(place, numbers))
            time.sleep(rest)
            levels.append(holdings(appliance))
    return levels


if __name__ == "__main__":
    settings, answered = load_settings(), Counter()
    voice = caller_voice(settings)
    turns = [(dialled, spoken(voice, words)) for dialled, words in TURNS]
    with TemporaryDirectory() as folder, running(Path(folder), settings) as appliance:

        def place(number):
            dialled, clip = turns[number % len(turns)]
            with Caller(appliance.address, dialled) as caller:
                caller.wait(0.8)
                caller.say(clip)
                answered[caller.wait_for_reply()] += 1
                caller.wait(random.Random(number).choice([0.1, 0.1, 0.5, 2.5]))

        early, late = soak(appliance, place, SIP_MEMORY)
    print(f"{answered[True]} of {CALLS} turns were answered. After {FIRST} calls and after {CALLS}:")
    for name, (memory, threads, files) in early.items():
        now = late[name]
        print(
            f"{name:13} {memory:.0f}, {now[0]:.0f} MB; {threads}, {now[1]} threads; {files}, {now[2]} files"
        )
    before, after = (sum(memory for memory, *_ in level.values()) for level in (early, late))
    print(f"In all: {before:.0f}, {after:.0f} MB ({after / before - 1:+.1%})")
