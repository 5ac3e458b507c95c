"""The shape of a flow file."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    StringConstraints,
    Tag,
)

from appliance.dialogue.facts import ASKABLE, PHONE_ENDING_LENGTH
from appliance.dialogue.meaning import Kind
from appliance.turns.policy import FINAL_YES, TurnPolicy

OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[tuple[Text, ...], OneOrMore]
Key = Literal["1", "2", "3", "4", "5", "6", "7", "8", "9"]  # 0 is always the operator
CHOSEN_TARGET = "{department}"
SoundName = Annotated[Text | None, Field(validation_alias=AliasChoices("tool_call_sound", "toolCallSound"))]


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Step(Shape):
    name: Text | None = None
    only_if: Text | None = None


class Say(Step):
    say: Texts
    notice: bool = False
    forget: Texts = ()
    then: Text | None = None


class Ask(Step):
    ask: Annotated[str, StringConstraints(pattern=r"^\w+$")]
    say: Texts = Field(min_length=1)
    for_someone_else: Texts = ()
    again: Texts = ()
    why: Texts = ()
    expect: Kind | None = None
    length: Annotated[tuple[Annotated[int, Field(ge=1, le=30)], ...], OneOrMore] = ()
    keys: dict[Key, Text] = {}
    suggest: Literal["caller_id"] | None = None
    if_no: Text | None = None
    turn: TurnPolicy = TurnPolicy()

    @property
    def kind(self) -> Kind:
        return ASKABLE.get(self.ask) or self.expect or "open"

    @property
    def lengths(self) -> tuple[int, ...]:
        return (PHONE_ENDING_LENGTH,) if self.ask == "phone_ending" else self.length


class Confirm(Step):
    confirm: Texts = Field(min_length=1)
    if_no: Text | None = None
    turn: TurnPolicy = TurnPolicy(min_delay=FINAL_YES)


class Branch(Step):
    branch: Text
    cases: dict[str, Text] = Field(min_length=1)


class Waiting(Shape):
    """How a caller waits for a tool. What a step leaves out comes from tools.yaml."""

    tool_call_sound: SoundName = None
    while_running: Texts = ()
    timeout: float | None = Field(None, ge=1, le=120)


class UseTool(Step, Waiting):
    tool: Text
    visit_type: Text | None = None
    outcomes: dict[str, Text] = {}


class Limits(Shape):
    rounds: int = Field(5, ge=1, le=20)  # answers of the LLM for one turn of the caller
    tool_calls: int = Field(16, ge=1, le=100)
    turns: int = Field(16, ge=1, le=100)
    minutes: float = Field(8, ge=0.5, le=30)


class Converse(Step, Waiting):
    converse: Texts = Field(min_length=1)  # the site's instructions
    say: Texts = ()
    tools: Texts = ()
    limits: Limits = Limits()
    turn: TurnPolicy = TurnPolicy()


class Run(Step):
    run: Text


class Transfer(Step):
    transfer: Text
    say: Texts = ()


class End(Step):
    end: Literal["flow", "call"]
    say: Texts = ()


# `say` is last, because other steps have words too.
VERBS = ("ask", "confirm", "branch", "tool", "converse", "run", "transfer", "end", "say")


def _verb(step: Any) -> str | None:
    verb = next((verb for verb in VERBS if isinstance(step, dict) and verb in step), None)
    return verb and f"<{verb}>"


AnyStep = Annotated[
    Annotated[Ask, Tag("<ask>")]
    | Annotated[Confirm, Tag("<confirm>")]
    | Annotated[Branch, Tag("<branch>")]
    | Annotated[UseTool, Tag("<tool>")]
    | Annotated[Converse, Tag("<converse>")]
    | Annotated[Run, Tag("<run>")]
    | Annotated[Transfer, Tag("<transfer>")]
    | Annotated[End, Tag("<end>")]
    | Annotated[Say, Tag("<say>")],
    Discriminator(
        _verb,
        custom_error_type="no_verb",
        custom_error_message=f"this step does nothing; give it one of {', '.join(VERBS)}",
    ),
]


class Flow(Shape):
    intent: Literal["book", "reschedule", "cancel", "look_up", "reach", "callback"] | None = None
    title: Text | None = None
    key: Key | None = None
    without_diary: Text | None = None
    steps: tuple[AnyStep, ...] = Field(min_length=1)

    @cached_property
    def labels(self) -> dict[str, int]:
        return {step.name: index for index, step in enumerate(self.steps) if step.name}


def step_name(flow: str, position: int, step: Step) -> str:
    """What call records and the panel's tuning call a step."""
    own = step.ask if isinstance(step, Ask) else step.tool if isinstance(step, UseTool) else position + 1
    return f"{flow}.{step.name or ('converse' if isinstance(step, Converse) else own)}"


def texts_of(step: Step) -> dict[str, tuple[str, ...]]:
    """Everything that a step may say, by the field that holds it."""
    fields = ("say", "for_someone_else", "again", "why", "confirm", "while_running")
    return {field: texts for field in fields if (texts := getattr(step, field, ()))}
