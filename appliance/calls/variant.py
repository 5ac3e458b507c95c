"""What the lab may change for one call, in the demo alone, so that policies can be interleaved."""

from pydantic import BaseModel, Field

from appliance.turns.policy import TurnPolicy


class Variant(BaseModel):
    turns: TurnPolicy | None = None
    llm_delay: float = Field(0.0, ge=0, le=10)  # seconds added to each answer, as on a slower machine
