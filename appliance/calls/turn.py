"""Our turn, from the commit until its reply has ended."""

from dataclasses import dataclass, field

from appliance import events as e
from appliance.calls.reply import Reply
from appliance.dialogue.moves import Move
from appliance.dialogue.state import State


@dataclass(frozen=True)
class Given:
    """The last move that the caller has been given."""

    move: Move[State]
    lines_heard: int | None = None  # None for all


@dataclass
class Turn:
    id: int
    onset: int
    before: Given
    firm: bool = False  # more speech cannot reopen the caller's turn
    over: bool = False
    reply: Reply = field(default_factory=Reply)
    part: e.Part = "statement"
    first_line: int | None = None  # of the last move taken in this turn
    _queued: list[tuple[Move[State], int]] = field(default_factory=list)

    def queue(self, move: Move[State]) -> None:
        self._queued.append((move, len(self.reply.lines)))
        self.reply.lines += move.lines

    def due(self) -> Move[State] | None:
        """The latest move that can no longer be taken back, once only."""
        for index in reversed(range(len(self._queued))):
            move, first = self._queued[index]
            if self._reached(move, first):
                self._queued, self.first_line = self._queued[index + 1 :], first
                return move
        return None

    def _reached(self, move: Move[State], first: int) -> bool:
        reply = self.reply
        if move.transfer and not first:
            return True
        # Until a write's result has been heard, the dialogue stays at the write, and will tell it again.
        if telling := [n for n, line in enumerate(reply.lines[: first + len(move.lines)]) if line.tells]:
            if reply.lines_heard <= telling[-1]:
                return False
        elif not first and (self.firm or not move.lines or move.lines[0].role == "notice"):
            return True
        return reply.begun(first) or reply.lines_heard >= first + min(1, len(move.lines))
