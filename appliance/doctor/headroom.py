"""Whether this machine can keep up with `sip.max_calls`, from a few seconds of the real work."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from statistics import median, quantiles
from threading import Event

from appliance.doctor.findings import Finding, Findings
from appliance.doctor.subject import Subject
from appliance.inference.loading import load_recogniser, load_voice
from appliance.languages import load_language
from appliance.turns.speech import FRAME
from models.audio import TELEPHONE_RATE, Audio, from_pcm
from models.stt import Bias

REPEATS = 5
# What one call is taken to need: a turn so often, each recognised twice and answered with one new sentence.
TURN_SECONDS, LOOKS = 10.0, 2
COMFORTABLE = 0.7  # of the models' time; the rest is for the LLM, and for turns that end together
SLOW_RECOGNITION = 0.8  # seconds
LATE, TOO_LATE = FRAME, 3 * FRAME  # beyond these, a phone's jitter buffer grows, and then runs dry


@dataclass(frozen=True)
class Timings:
    """In seconds."""

    recognition: float
    voice: float
    lateness: float  # the 99th percentile of a 20 ms timer's, while the models work


def check(subject: Subject) -> Findings:
    if (health := subject.health()) and health[1].calls:
        yield Finding(
            "warning", "Not measured, as that would slow the calls in progress; try when it is idle."
        )
    else:
        yield from judge(measure(subject), subject.settings.sip.max_calls)


def measure(subject: Subject) -> Timings:
    settings, site = subject.settings, subject.site
    voice = load_voice(settings, site.language)
    recogniser = load_recogniser(settings, load_language(site.language))
    sentence = " ".join(site.wording["offer_callback"])
    audio, done = Audio(from_pcm(voice.say(sentence).pcm), TELEPHONE_RATE), Event()
    with ThreadPoolExecutor(1) as pool:
        ticking = pool.submit(_tick, done)
        try:
            recognition = _seconds(lambda: recogniser.transcribe(audio, Bias()))
            synthesis = _seconds(lambda: voice.say(sentence))
        finally:
            done.set()
    return Timings(recognition, synthesis, quantiles(ticking.result(), n=100, method="inclusive")[-1])


def judge(timings: Timings, max_calls: int) -> Findings:
    share = (LOOKS * timings.recognition + timings.voice) / TURN_SECONDS
    fits = int(COMFORTABLE / share)
    measured = (
        f"A sentence takes {timings.recognition * 1000:.0f} ms to recognise "
        f"and {timings.voice * 1000:.0f} ms to say: room for about {fits} calls at once, "
        f"and sip.max_calls is {max_calls}"
    )
    if max_calls > fits:
        cure = f"lower it to {fits}, or add cores" if fits else "use a faster machine"
        yield Finding("fault" if share * max_calls > 1 else "warning", f"{measured}; {cure}.")
    elif timings.recognition > SLOW_RECOGNITION:
        yield Finding("warning", f"{measured}; but each reply will be slow, so use faster cores.")
    else:
        yield Finding("ok", f"{measured}.")
    late = f"The audio clock runs up to {timings.lateness * 1000:.1f} ms late"
    if timings.lateness > LATE:
        cure = "stop other work on this machine or, on a virtual one, reserve its cores"
        yield Finding("fault" if timings.lateness > TOO_LATE else "warning", f"{late}; {cure}.")
    else:
        yield Finding("ok", f"{late}.")


def _seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return median(once() for _ in range(REPEATS))


def _tick(done: Event) -> list[float]:
    with suppress(PermissionError):
        os.nice(-10)  # as media does; on Linux it is this thread's alone
    lateness: list[float] = []
    while not done.is_set() or len(lateness) < REPEATS:
        due = time.perf_counter() + FRAME
        time.sleep(FRAME)
        lateness.append(time.perf_counter() - due)
    return lateness
