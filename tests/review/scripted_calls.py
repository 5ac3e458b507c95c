"""Fake calls for tests without models: the real turn machine, run on a script's text."""

from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import pairwise

from appliance import events as e
from appliance.admin.replaying import WhatIf
from appliance.records.calls import FinishedCall
from appliance.review.frames import pack
from appliance.review.replay import replay
from appliance.review.scripted import script_from_text
from appliance.site.loading import load_site
from appliance.site.settings import DEMO_SITE
from appliance.site.tuning import Tuning
from appliance.turns.policy import TurnPolicy

NOW = datetime.now(UTC).replace(microsecond=0)
REQUEST = e.StepEntered(0, "main.request", TurnPolicy(), 1)
CUT_OFF = "I need to cancel my appointment. [P] It is the one on Tuesday."


@cache
def unchanged():
    return WhatIf(load_site(DEMO_SITE), TurnPolicy(), Tuning())


@cache
def played(text, pause=1.2, policy=None, over_agent=False):
    """Its events and frames."""
    script = script_from_text(text, REQUEST, pause, over_agent)
    replayed = replay(script, lambda step: policy or step.policy, unchanged().read)
    frames, places = script.frames, replayed.positions
    return replayed.events, b"".join(
        pack(frames.score[at], frames.level[at], playing=True) if after > at else pack(0, -90)
        for at, after in pairwise(places)
    )


def fake_call(id, text="Where can I park?", caller="2025550100", ago=0.0, then=(), audio=b""):
    """`ago` is in days, and `then` is events to add at the end."""
    events, frames = played(text)
    return FinishedCall(id, NOW - timedelta(days=ago), "main", caller, [*events, *then], frames, audio)
