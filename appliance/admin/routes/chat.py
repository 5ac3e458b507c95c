"""A typed test chat with the real dialogue. It is kept in memory only, and changes nothing."""

import asyncio
import copy
from dataclasses import dataclass, field
from functools import cache

from fastapi import APIRouter, Response

from appliance.admin.access import allow
from appliance.admin.practice import ModelsOnDemand, PracticeTools, fictional_patients
from appliance.admin.translation import _
from appliance.admin.web import Field, Panel, Shared, Visit
from appliance.calls.conversation import Reception
from appliance.cli.chat import LONGEST_TURN
from appliance.dialogue import facts
from appliance.dialogue.moves import Move
from appliance.dialogue.state import State
from appliance.errors import Problem
from appliance.site.model import Site
from appliance.tools.systems import Systems

MOST_TURNS = 100
KEPT = 30 * 60  # seconds after the last turn

router = APIRouter(dependencies=[allow("operator")])


@dataclass(repr=False)
class Chat:
    dialled: str
    reception: Reception
    diary: dict[str, list[facts.Visit]]
    turns: list[tuple[str | None, Move[State]]] = field(default_factory=list)  # what was typed, and the reply
    busy: asyncio.Lock = field(default_factory=asyncio.Lock)
    expiry: asyncio.TimerHandle | None = None


class Desk:
    """Each user's chat, and what the chats share."""

    def __init__(self, shared: Shared) -> None:
        self.chats: dict[str, Chat] = {}
        self._systems, self._models = Systems(shared.settings, shared.store), ModelsOnDemand(shared.settings)
        self._loaded: tuple[Site, Reception] | None = None

    async def reception(self, site: Site, diary: dict[str, list[facts.Visit]]) -> Reception:
        if self._loaded is None or self._loaded[0] is not site:
            real: Reception = await asyncio.to_thread(
                Reception, self._systems, lambda question: self._models.ask(real.language, question)
            )
            self._loaded = site, real
        practice = copy.copy(self._loaded[1])
        practice.toolbox = PracticeTools(practice.toolbox, practice.site, practice.language, diary)
        return practice

    async def settle(self, reception: Reception, move: Move[State]) -> Move[State]:
        return await reception.settle("practice", move, self._models.talk)

    def keep(self, user: str, chat: Chat) -> None:
        if (last := self.chats.get(user)) and last.expiry:
            last.expiry.cancel()
        self.chats[user] = chat
        chat.expiry = asyncio.get_running_loop().call_later(KEPT, self.chats.pop, user, None)


_desk = cache(Desk)


@router.get("/chat")
async def show(panel: Panel) -> Response:
    return panel.page(
        "chat.html",
        chat=_current(panel),
        numbers=list(panel.site.profile.numbers) or ["main"],
        patients=fictional_patients(panel.site.profile.language),
        longest=LONGEST_TURN,
    )


@router.post("/chat/start")
async def start(panel: Panel, dialled: Field = "main") -> Response:
    desk, last = _desk(panel.shared), _current(panel)
    diary = last.diary if last else {}  # so that what one chat books, the next can move or cancel
    reception = await desk.reception(panel.site, diary)
    greeting = await desk.settle(reception, await reception.start(dialled, ""))
    desk.keep(panel.user.name, Chat(dialled, reception, diary, [(None, greeting)]))
    await panel.audit("chat.start", dialled)
    return panel.redirect("/chat")


@router.post("/chat")
async def say(panel: Panel, text: Field = "") -> Response:
    if len(text) > LONGEST_TURN:
        raise Problem(
            _("That is over {most:,} characters; type one spoken turn at a time.").format(most=LONGEST_TURN)
        )
    if (chat := _current(panel)) is None:
        return panel.redirect("/chat", _("That chat was left too long; start another."))
    async with chat.busy:
        move, text = chat.turns[-1][1], text.strip()
        if len(chat.turns) > MOST_TURNS:
            raise Problem(_("A test chat ends after {most} turns; start another.").format(most=MOST_TURNS))
        if move.expect:
            move = await chat.reception.read(move, text)
            chat.turns.append((text, await _desk(panel.shared).settle(chat.reception, move)))
    if _current(panel) is chat:
        _desk(panel.shared).keep(panel.user.name, chat)
    return panel.redirect("/chat")


def _current(panel: Visit) -> Chat | None:
    return _desk(panel.shared).chats.get(panel.user.name)
