"""A proposal is read back from its data, and written only after the caller's yes."""

from appliance.dialogue.converse.memory import Item
from appliance.dialogue.draft import YES_NO, Draft, Next
from appliance.dialogue.moves import Line
from appliance.turns.policy import FINAL_YES, TurnPolicy

_DONE = {"booked", "rescheduled", "cancelled"}


def read_back(draft: Draft, items: tuple[Item, ...]) -> Next:
    script = draft.script
    lines = script.stock("proposal_opening")
    for item in items:
        lines += _about(draft, f"proposal_{item.tool}", item)
    prices = [draft.site.rules_for(item.slot).price for item in items if item.slot]
    if prices and all(prices):
        key = "proposal_total" if prices[1:] else "proposal_price"
        lines += script.stock(key, price=script.price(sum(price or 0 for price in prices)))
    question = script.stock("proposal_question")
    return draft.ask(lines + question, YES_NO, TurnPolicy(min_delay=FINAL_YES), spare=len(question))


def tell(draft: Draft, item: Item, outcome: str) -> bool:
    """Says how the item's write ended. True if it was done."""
    lines = _about(draft, f"proposal_{outcome}", item)
    draft.add(lines, telling=len(lines))
    return outcome in _DONE


def _about(draft: Draft, key: str, item: Item) -> tuple[Line, ...]:
    return draft.script.stock(key, patient=item.patient, slot=item.slot, appointment=item.appointment)
