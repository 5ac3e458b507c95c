"""What is said while a tool or a transfer is under way, and what becomes of the caller's words meanwhile."""

from dataclasses import replace

from appliance.dialogue.draft import Draft, Next
from appliance.dialogue.meaning import Intent
from appliance.dialogue.moves import Heard, Input, Keyed, Line
from appliance.dialogue.state import Reply
from appliance.dialogue.values import gives_something
from appliance.site.model import Site

_PASSING = (
    *(None, Intent.GREETING, Intent.THANKS, Intent.WAIT, Intent.STOP, Intent.DONT_KNOW, Intent.OUT_OF_SCOPE),
    *(Intent.REPEAT, Intent.SLOWER, Intent.FASTER, Intent.LOUDER, Intent.GO_BACK, Intent.GOODBYE),
)


def begin(draft: Draft, move: Next, again: bool) -> Next:
    """The same tool, with what was to be said before its result, and then its own line."""
    assert move.tool
    draft.add(reassurance(draft, move) if again else move.tool.lines)
    said = draft.state.unsaid
    return replace(draft.wait(said, Reply(said, must_hear=None)), tool=move.tool)


def reassurance(draft: Draft, move: Next) -> tuple[Line, ...]:
    if not move.transfer:
        return draft.script.stock("still_working")
    kind = draft.state.transfer
    return draft.script.stock(f"{kind}_still_trying" if move.transfer.urgent else "still_trying")


def overrides(site: Site, move: Next, given: Input) -> bool:
    """Whether the turn cannot wait for a write or a transfer to end."""
    match given:
        case Heard(meaning):
            urgent = meaning.intent in (Intent.EMERGENCY, Intent.SELF_HARM)
        case Keyed(keys):
            urgent = keys == site.profile.emergency_number
        case _:
            urgent = False
    return urgent and not (move.transfer and move.transfer.urgent)


def worth_keeping(given: Input) -> Input | None:
    """The turn, as one that heard nothing of the result. None if the result is answer enough."""
    match given:
        case Heard(meaning) if meaning.intent not in _PASSING or gives_something(meaning):
            return Heard(replace(meaning, yes=None, choice=None), lines_heard=0)
        case Keyed("0"):
            return Keyed("0", lines_heard=0)
    return None
