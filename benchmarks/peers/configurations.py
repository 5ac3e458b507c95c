"""The configurations that are compared. Whatever one does not name keeps its framework's default."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Peer:
    label: str
    framework: Literal["livekit", "pipecat"]
    fast_recogniser: bool = False
    # LiveKit's options of the same names.
    endpointing: dict[str, float] = field(default_factory=dict)
    interruption: dict[str, float] = field(default_factory=dict)


PEERS = {
    "livekit-default": Peer("LiveKit, offline defaults", "livekit"),
    "livekit-tuned": Peer(
        "LiveKit, 0.5-2 s, 0.2 s minimum",
        "livekit",
        endpointing={"min_delay": 0.5, "max_delay": 2.0},
        interruption={"min_duration": 0.2, "min_words": 0},
    ),
    "livekit-tuned-3": Peer(
        "LiveKit, 0.5-2 s, 0.2 s minimum, 3 words",
        "livekit",
        endpointing={"min_delay": 0.5, "max_delay": 2.0},
        interruption={"min_duration": 0.2, "min_words": 3},
    ),
    "livekit-patient": Peer(
        "LiveKit, 2-5 s, 3 s time-out",
        "livekit",
        endpointing={"min_delay": 2.0, "max_delay": 5.0},
        interruption={"false_interruption_timeout": 3.0},
    ),
    "livekit-fast": Peer("LiveKit, offline defaults, our recogniser", "livekit", fast_recogniser=True),
    "pipecat-default": Peer("Pipecat, defaults", "pipecat"),
    "pipecat-fast": Peer("Pipecat, defaults, our recogniser", "pipecat", fast_recogniser=True),
}
