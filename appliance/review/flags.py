"""What can go wrong in a call."""

from enum import IntFlag


class Flag(IntFlag):
    """The values are stored, so add new ones at the end."""

    cut_off = 1
    speech_missed = 2
    yes_ignored = 4
    false_stops = 8
    no_resume = 16
    stutter = 32
    tool_interrupted = 64
    slow_reply = 128

    @property
    def names(self) -> list[str]:
        return [str(flag.name) for flag in self]
