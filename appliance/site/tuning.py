"""What admins change in the panel. It lies over the settings file and the site's files."""

from pydantic import Field

from appliance.site.flows import Shape, SoundName
from appliance.turns.policy import TurnPolicy, changed, resolve


class ToolTuning(Shape):
    tool_call_sound: SoundName = None


class StepTuning(ToolTuning):
    turns: TurnPolicy = TurnPolicy()


class Tuning(Shape):
    """Only what was set counts, so dump it with `exclude_unset`."""

    turns: TurnPolicy = TurnPolicy()
    steps: dict[str, StepTuning] = Field(default_factory=dict)
    tools: dict[str, ToolTuning] = Field(default_factory=dict)

    def policy(self, base: TurnPolicy, step: str = "", own: TurnPolicy | None = None) -> TurnPolicy:
        """In force at a step. `base` is from the settings file, and `own` from the step's flow."""
        layer = own or TurnPolicy()
        if tuned := self.steps.get(step):
            layer = layer.model_copy(update=tuned.turns.model_dump(exclude_unset=True))
        low, high = layer.min_delay, layer.max_delay
        if {"min_delay", "max_delay"} <= layer.model_fields_set and low > high:
            layer = layer.model_copy(update={"max_delay": low})
        return resolve(changed(resolve(base), self.turns), layer)

    def sound(self, step: str, of_step: str | None, tool: str, of_tool: str | None) -> str:
        """A step's sound wins over its tool's, and for each, the panel's over the site's."""
        tuned_step, tuned_tool = self.steps.get(step, StepTuning()), self.tools.get(tool, ToolTuning())
        return tuned_step.tool_call_sound or of_step or tuned_tool.tool_call_sound or of_tool or "none"
