"""Places one call for each scenario and system, interleaved, and measures it."""

import json
import random
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import yaml

from appliance.lab.caller import Caller
from appliance.lab.observer import Span
from appliance.lab.running import Appliance, running
from appliance.lab.scenarios import YES_NO, Scenario, scripts
from appliance.lab.signalling import Address
from appliance.lab.speaker import Channel, Speaker
from appliance.media.messages import LAB_HEADER
from appliance.site.settings import DEMO_SITE, Settings

# In seconds.
REPLY_WITHIN = 6.5  # longer than any policy's wait, and shorter than the prompt after silence
WATCH = 8.0  # after a sound made over the agent
WENT_ON = 3.5  # of speech in that time is more than the short question that follows an interruption


@dataclass(frozen=True)
class System:
    name: str
    address: Address
    lab: Mapping[str, Any] = field(default_factory=dict)  # the demo's per-call settings
    appliance: Appliance | None = None  # for its record, which gives no timing
    one_call: bool = False  # it takes one at a time


Plan = Sequence[tuple[System, Scenario]]
Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Trial:
    system: str
    group: str
    name: str
    expect: str
    caller: list[Span]  # seconds from the answer
    agent: list[Span]
    pauses: list[tuple[float, bool]] = field(
        default_factory=list
    )  # each one's length, and whether it was cut
    talk_over: float = 0.0
    gap: float | None = None  # for a sound over the agent, the time until it is heard again
    stop: float | None = None
    went_on: bool | None = None
    llm: bool | None = None


@contextmanager
def lab_appliance(settings: Settings) -> Iterator[Appliance]:
    with TemporaryDirectory() as folder:
        write_lab_site(Path(folder) / "site")
        with running(Path(folder), settings, 'site = "site"') as appliance:
            yield appliance


def write_lab_site(site: Path) -> None:
    """The demo hospital with a one-word greeting, to keep trials short, and a line that asks yes or no."""
    words = scripts("en")["short"]
    shutil.copytree(DEMO_SITE, site)
    profile = yaml.safe_load((site / "site.yaml").read_bytes())
    profile["numbers"][YES_NO] = YES_NO
    question = {"ask": "answer", "expect": "yes_no", "say": words["question"]}
    for file, content in {
        "site.yaml": profile,
        "flows/greeting.yaml": {"steps": [{"say": words["greeting"]}]},
        f"flows/{YES_NO}.yaml": {"steps": [question, {"run": "main"}]},
    }.items():
        (site / file).write_text(yaml.safe_dump(content))


def run_trials(plan: Plan, channel: Channel, at_once: int = 1) -> Iterator[Trial]:
    chance = random.Random(channel.seed)
    calls = [(*pair, replace(channel, seed=chance.getrandbits(32))) for pair in shuffled(plan, channel.seed)]
    return interleaved(
        calls,
        lambda call: run_trial(*call),
        lambda call: {call[0].name} if call[0].one_call else set(),
        at_once,
    )


def shuffled(jobs: Sequence[Job], seed: int) -> list[Job]:
    """So that a slow minute on the machine falls on every system alike."""
    return random.Random(seed).sample(jobs, len(jobs))


def interleaved(
    jobs: Sequence[Job], work: Callable[[Job], Result], needs: Callable[[Job], set[object]], at_once: int
) -> Iterator[Result]:
    """In order, except that a job waits while one under way needs the same thing."""
    waiting, under_way = list(jobs), dict[Future[Result], set[object]]()
    with ThreadPoolExecutor(at_once) as pool:
        while waiting or under_way:
            busy = set[object]().union(*under_way.values())
            free = next((index for index, job in enumerate(waiting) if not needs(job) & busy), None)
            if free is not None and len(under_way) < at_once:
                job = waiting.pop(free)
                under_way[pool.submit(work, job)] = needs(job)
            else:
                del under_way[done := next(as_completed(under_way))]
                yield done.result()


def run_trial(system: System, scenario: Scenario, channel: Channel) -> Trial:
    number, headers = uuid.uuid4().hex, {LAB_HEADER: json.dumps(system.lab)} if system.lab else {}
    with Caller(system.address, scenario.dialled, channel, number=number, headers=headers) as caller:
        trial = measure(caller, system.name, scenario, channel.seed)
    events = system.appliance.events(number) if system.appliance else []
    if scenario.expect == "go on" and any(event["event"] == "Drop" for event in events):
        return replace(trial, went_on=False, gap=None)  # a long new reply can pass for the old one
    if events and scenario.expect == "turn":
        turns = [event["text"] for event in events if event["event"] == "Commit"][-1:]
        return replace(trial, llm=any(e["event"] == "LlmAnswered" and e["text"] in turns for e in events))
    return trial


def measure(caller: Speaker, system: str, scenario: Scenario, seed: int) -> Trial:
    measures = (_take_turn if scenario.expect == "turn" else _talk_over)(
        caller, scenario, random.Random(seed)
    )

    def from_answer(spans: list[Span]) -> list[Span]:
        return [(round(start - caller.answered, 3), round(end - caller.answered, 3)) for start, end in spans]

    lanes = from_answer(caller.phrases), from_answer(caller.observer.sounds)
    overlap = sum(caller.observer.audible_seconds(*phrase) for phrase in caller.phrases)
    return Trial(
        system, scenario.group, scenario.name, scenario.expect, *lanes, talk_over=overlap, **measures
    )


def _take_turn(caller: Speaker, scenario: Scenario, chance: random.Random) -> dict[str, Any]:
    caller.listen(silence=chance.uniform(0.45, 0.6))
    phrases = caller.say(scenario.clip)
    caller.wait_for_reply(REPLY_WITHIN)
    cuts = caller.observer.cuts(phrases)
    return {
        "pauses": list(zip(scenario.clip.pauses, cuts, strict=True)),
        "gap": caller.observer.gap(phrases[-1]),
    }


def _talk_over(caller: Speaker, scenario: Scenario, chance: random.Random) -> dict[str, Any]:
    heard = caller.observer
    # Start just as a sentence does, so that the agent would not have fallen silent by itself.
    for _ in range(chance.randint(1, 2)):
        caller.listen(silence=0.2)
    caller.wait_until(lambda: heard.last_sound > caller.now - 0.04, 2)
    caller.wait(chance.uniform(0.05, 0.25))
    phrases = caller.say(scenario.clip)
    end = phrases[-1][1]
    if scenario.expect == "pause":
        caller.wait_until(lambda: heard.last_sound < caller.now - 0.45, WATCH)
        return {"stop": heard.stop_time(phrases[0])}

    def gone_on() -> bool:
        return heard.audible_seconds(end, caller.now) > WENT_ON

    caller.wait_until(
        lambda: gone_on() or end + 1 < heard.last_sound < caller.now - 1.5, end + WATCH - caller.now
    )
    went_on = gone_on()
    if scenario.expect == "stop":
        return {"stop": heard.stop_time(phrases[0]), "went_on": went_on}
    again = next((max(0.0, first - end) for first, last in heard.sounds if last > end + 0.15), None)
    return {"went_on": went_on, "gap": again if went_on else None}
