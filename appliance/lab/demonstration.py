"""The demo's call: a synthetic patient interrupts the greeting and books an appointment."""

from collections.abc import Callable
from contextlib import closing
from datetime import datetime, timedelta
from typing import Any

from appliance.lab.clips import Clip
from appliance.lab.speaker import Speaker
from appliance.records.database import open_database
from appliance.site.loading import load_site
from appliance.site.settings import Settings
from appliance.tools.diary import Booking, Diary

INTERRUPT_AFTER = 1.0  # seconds of the greeting
FINISHED_AFTER = 1.0  # of silence


def converse(caller: Speaker, clips: list[Clip], done: Callable[[], None] = lambda: None) -> list[str]:
    """Says each clip in turn, the first over the greeting. Returns the timings of each, in words."""
    heard, timings = caller.observer, []
    caller.wait_for_reply()
    caller.wait(INTERRUPT_AFTER)
    caller.wait_until(lambda: heard.last_sound > caller.now - 0.03, 1)
    for index, clip in enumerate(clips):
        phrases = caller.say(clip)
        caller.wait_for_reply()
        caller.listen(FINISHED_AFTER)
        gap = heard.gap(phrases[-1])
        stop = "" if index else f"stopped in {1000 * heard.stop_time(phrases[0]):.0f} ms, "
        timings.append(stop + ("no reply" if gap is None else f"answered in {1000 * gap:.0f} ms"))
        done()
    return timings


def bookings(settings: Settings) -> list[Booking]:
    with closing(open_database(settings)) as database:
        diary = Diary(database, load_site(settings.site_folder).zone)
        return diary.booked_between(datetime.now() - timedelta(days=2), datetime.now() + timedelta(days=400))


def transcript(events: list[dict[str, Any]], timings: list[str]) -> str:
    """The words come from the call's record, and the timings from the caller's audio."""
    lines: list[str] = []
    waiting, remaining = None, iter(timings)
    for event in events:
        if event["event"] == "Commit":
            waiting = event["text"]
        elif event["event"] == "Said" and event["heard"]:
            if waiting:
                lines.append(f"Caller: {waiting}  [{next(remaining, 'not timed')}]")
            lines.append(f"Agent:  {event['heard']}{' [interrupted]' if event['unheard'] else ''}")
    return "\n".join(lines)
