"""The turn-taking settings. A site sets defaults, and a flow step may change any of them."""

from typing import Any, Literal, Self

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


def _(sentence: str) -> str:
    """Marks a sentence that the panel translates when it shows it."""
    return sentence


def _setting(default: object, title: str, sentence: str, unit: str = "", **limits: Any) -> Any:
    return Field(default, title=title, description=sentence, json_schema_extra={"unit": unit}, **limits)


class TurnPolicy(BaseModel):
    """Times are in seconds. The defaults are the `balanced` preset."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    preset: Literal["balanced", "quick", "patient"] = _setting(
        "balanced",
        _("Preset"),
        _("A set of waits that suit each other. Any value that you name lies over it."),
    )
    mode: Literal["all", "vad", "transcript", "manual"] = _setting(
        "all",
        _("What ends a turn"),
        _("The evidence from which the agent judges that the caller has finished."),
    )
    endpointing: Literal["dynamic", "fixed"] = _setting(
        "dynamic",
        _("Learning the caller's pace"),
        _("Whether it waits longer for a caller who has paused before."),
    )
    min_delay: float = _setting(
        0.3,
        _("Shortest wait"),
        _("The silence after a finished request. Raise it if callers are cut off between sentences."),
        "seconds",
        ge=0.1,
        le=10,
    )
    max_delay: float = _setting(
        3.0,
        _("Longest wait"),
        _("The silence after words that sound unfinished, such as half of a date."),
        "seconds",
        ge=0.1,
        le=20,
    )
    whole_delay: float = _setting(
        0.3,
        _("Wait after a whole answer"),
        _("The silence after just what was asked for, such as a yes or a full date."),
        "seconds",
        ge=0.1,
        le=10,
    )
    max_turn: float = _setting(
        35.0,
        _("Longest turn"),
        _("A caller who talks for longer is answered on what they have said so far."),
        "seconds",
        ge=5,
        le=60,
    )
    hold_timeout: float = _setting(
        20.0,
        _('Wait after "hold on"'),
        _("How long a caller who asks for a moment is left in peace."),
        "seconds",
        ge=1,
        le=120,
    )
    silence_timeout: float = _setting(
        7.0,
        _("Wait for an answer"),
        _("How long a caller may stay silent before the question is asked again."),
        "seconds",
        ge=1,
        le=120,
    )
    vad_threshold: float = _setting(
        0.4,
        _("Speech threshold"),
        _("How like a voice a sound must be to count as speech. Lower it if soft voices are missed."),
        "score",
        gt=0,
        lt=1,
    )
    reflex_threshold: float = _setting(
        0.05,
        _("Stop threshold"),
        _("How like a voice a sound must be to pause the agent. Raise it if noise keeps stopping it."),
        "score",
        gt=0,
        lt=1,
    )
    interruption: Literal["adaptive", "vad"] = _setting(
        "adaptive",
        _("What interrupts"),
        _('Whether "mm-hm" and "okay" let the agent go on, or end its reply as other words do.'),
    )
    min_duration: float = _setting(
        0.0,
        _("Shortest interruption"),
        _('Less speech than this does not end a reply. "Stop" and "no" always do.'),
        "seconds",
        ge=0,
        le=3,
    )
    min_words: int = _setting(
        0,
        _("Fewest words that interrupt"),
        _('Fewer words than this do not end a reply. "Stop" and "no" always do.'),
        "words",
        ge=0,
        le=10,
    )
    resume: bool = _setting(
        True,
        _("Going on after a false stop"),
        _("Whether a reply that a cough or a noise has paused is taken up again."),
    )
    false_interruption_timeout: float = _setting(
        3.0,
        _('Wait after "um"'),
        _("How long the agent stays paused for a caller who seems about to speak."),
        "seconds",
        ge=0.2,
        le=10,
    )
    over_notice: Literal["keep", "discard"] = _setting(
        "discard",
        _("Words said over a notice"),
        _("Whether they are answered when it ends. An emergency always is, at once."),
    )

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
