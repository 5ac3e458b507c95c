"""What the caller's words say about the floor. Understanding finds it; the turn machine weighs it."""

from enum import StrEnum


class Completeness(StrEnum):
    WHOLE = "whole"  # the expected value with nothing missing, or a command such as "operator"
    FINISHED = "finished"  # reads as a finished request or question, though more could follow
    UNSURE = "unsure"
    PARTIAL = "partial"  # part of a value, a trailing "and" or "um", a greeting or name with no request
    HOLD = "hold"  # ends by asking us to wait


class Cue(StrEnum):
    """What the words amount to when they are said over the agent."""

    NOISE = "noise"  # no words at all
    FILLER = "filler"  # "uh", "um": the caller is about to speak
    BACKCHANNEL = "backchannel"  # "mm-hm", "yes", "okay", "I see"
    WORDS = "words"
    STOP = "stop"  # interrupts however short: "stop", "no", "wait", "operator"
    URGENT = "urgent"  # interrupts even a required notice
