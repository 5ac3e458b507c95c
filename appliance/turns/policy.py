"""The turn-taking settings. A site sets defaults, and a flow step may change any of them."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

PRESETS: dict[str, dict[str, float]] = {
    "balanced": {},
    "quick": {"min_delay": 0.2, "max_delay": 1.5, "whole_delay": 0.2, "false_interruption_timeout": 2.0},
    "patient": {
        "min_delay": 2.7,
        "max_delay": 5.0,
        "whole_delay": 0.6,
        "false_interruption_timeout": 3.0,
        "silence_timeout": 12.0,
    },
}

FINAL_YES = 0.8  # seconds of silence before a yes to a read-back counts: enough for "yes... no, wait"
_DELAYS = ("min_delay", "whole_delay", "max_delay")


class TurnPolicy(BaseModel):
    """Times are in seconds. The defaults are the `balanced` preset."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    preset: Literal["balanced", "quick", "patient"] = "balanced"
    mode: Literal["all", "vad", "transcript", "manual"] = "all"
    endpointing: Literal["dynamic", "fixed"] = "dynamic"
    min_delay: float = Field(0.3, ge=0.1, le=10)
    max_delay: float = Field(3.0, ge=0.1, le=20)
    whole_delay: float = Field(0.3, ge=0.1, le=10)
    max_turn: float = Field(35.0, ge=5, le=60)
    hold_timeout: float = Field(20.0, ge=1, le=120)
    silence_timeout: float = Field(7.0, ge=1, le=120)
    vad_threshold: float = Field(0.4, gt=0, lt=1)
    reflex_threshold: float = Field(0.05, gt=0, lt=1)
    interruption: Literal["adaptive", "vad"] = "adaptive"
    min_duration: float = Field(0.0, ge=0, le=3)
    min_words: int = Field(0, ge=0, le=10)
    resume: bool = True
    false_interruption_timeout: float = Field(3.0, ge=0.2, le=10)
    over_notice: Literal["keep", "discard"] = "discard"

    @model_validator(mode="after")
    def _delays_in_order(self) -> Self:
        if {"min_delay", "max_delay"} <= self.model_fields_set and self.min_delay > self.max_delay:
            raise ValueError("min_delay is above max_delay; lower the first or raise the second")
        return self


def resolve(site: TurnPolicy, step: TurnPolicy | None = None) -> TurnPolicy:
    """The policy in force. The site's settings lie over its preset, and the step's over those."""
    policy = changed(TurnPolicy(), site)
    if step is None:
        return policy
    # A step's min_delay is a floor under every wait. It does not make a patient site hasty.
    below = changed(policy, TurnPolicy(**step.model_dump(exclude_unset=True, exclude={"min_delay"})))
    floors = {name: max(step.min_delay, getattr(below, name)) for name in _DELAYS}
    return below.model_copy(update=floors) if "min_delay" in step.model_fields_set else below


def changed(policy: TurnPolicy, layer: TurnPolicy) -> TurnPolicy:
    named = layer.model_dump(exclude_unset=True)
    if "preset" in named:
        defaults = TurnPolicy().model_dump(include={name for preset in PRESETS.values() for name in preset})
        policy = policy.model_copy(update=defaults | PRESETS[layer.preset])
    policy = policy.model_copy(update=named)
    low, high, whole = policy.min_delay, policy.max_delay, policy.whole_delay
    if "min_delay" in named:  # a site's own floor holds for whole values too
        high, whole = max(high, low), named.get("whole_delay", low)
    return policy.model_copy(
        update={"min_delay": min(low, high), "max_delay": high, "whole_delay": min(whole, high)}
    )
