"""Joins a `converse` step to the model that talks."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from appliance.dialogue.moves import Thought, Wish
from appliance.languages import Language
from models.talker import Message, Spent, Talk, Use

Talker = Callable[[Talk], AsyncGenerator[str | Use | Spent, None]]


def talk_for(thought: Thought) -> Talk:
    messages = (Message(role, text, wish and Use(*wish)) for role, text, wish in thought.history)
    return Talk(thought.instructions, thought.tools, tuple(messages), thought.usable)


async def parts_of(
    thought: Thought, talker: Talker, language: Language, on_cost: Callable[[Spent], None]
) -> AsyncGenerator[str | Wish | None, None]:
    """Whole clauses, and then the tool that the model wishes to use, or None."""
    text, wish = "", None
    async with aclosing(talker(talk_for(thought))) as pieces:
        async for piece in pieces:
            if isinstance(piece, Spent):
                on_cost(piece)
            elif isinstance(piece, Use):
                wish = Wish(piece.name, piece.arguments)
            else:
                text += piece
                # The last word may be half written, and what follows a full stop shows whether it is one.
                *clauses, _ = language.clauses(text) or [""]
                for clause in clauses:
                    text = text.lstrip().split(None, len(clause.split()))[-1]
                    yield clause
    for clause in language.clauses(text):
        yield clause
    yield wish
