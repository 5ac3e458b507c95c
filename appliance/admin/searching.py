"""Which calls a page is about. Search terms are patient data, so an address holds only a ticket."""

import secrets
from datetime import date, datetime, time, timedelta
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import Depends, HTTPException
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from appliance.admin.translation import _
from appliance.admin.web import Panel, Visit
from appliance.errors import Problem
from appliance.records.calls import Search
from appliance.review.flags import Flag

MOST_TICKETS = 500
Day = Annotated[
    Annotated[date, Field(ge=date(2000, 1, 1), le=date(2200, 1, 1))] | None,
    BeforeValidator(lambda x: x or None),
]
FlagName = Literal[("", "any", *Flag.__members__)]  # type: ignore[valid-type]


class Terms(BaseModel, frozen=True, str_strip_whitespace=True):
    number: str = Field("", max_length=64, repr=False)
    words: str = Field("", max_length=200, repr=False)


class Filters(BaseModel, frozen=True):
    """What may be in an address."""

    flag: FlagName = ""
    outcome: str = Field("", max_length=40)
    since: Day = None
    until: Day = None  # the last day
    before: str = Field("", max_length=200)


class Selection:
    def __init__(self, panel: Visit, filters: Filters, terms: Terms, ticket: str = "") -> None:
        if filters.since and filters.until and filters.since > filters.until:
            raise Problem(_("The first day is after the last; swap them."))
        self.filters, self.terms, self._zone = filters, terms, panel.zone
        self.ticket = ticket

    @property
    def search(self) -> Search:
        filters = self.filters
        days = filters.since, filters.until and filters.until + timedelta(days=1)
        since, until = (datetime.combine(day, time(), self._zone) if day else None for day in days)
        flags = ~Flag(0) if filters.flag == "any" else Flag.__members__.get(filters.flag, Flag(0))
        return Search(
            self.terms.number, self.terms.words, since, until, filters.outcome, flags, filters.before
        )

    def fields(self, **changes: str) -> dict[str, str]:
        """For a link to the same calls, from the newest."""
        fields = self.filters.model_dump(exclude={"before"}) | {"search": self.ticket} | changes
        return {name: str(value) for name, value in fields.items() if value}

    def query(self, **changes: str) -> str:
        return urlencode(self.fields(**changes))


_tickets: dict[tuple[str, str], Terms] = {}  # by user and ticket, in memory only


def ticket_for(panel: Visit, terms: Terms) -> str:
    if terms == Terms():
        return ""
    if len(_tickets) >= MOST_TICKETS:
        del _tickets[next(iter(_tickets))]
    ticket = secrets.token_urlsafe(9)
    _tickets[panel.user.name, ticket] = terms
    return ticket


async def _from_address(panel: Panel) -> Selection:
    query = panel.request.query_params
    if {"number", "words"} & set(query):
        raise Problem(
            _("A number or words must not be in an address; use the search form, or POST /api/calls/search.")
        )
    ticket = query.get("search", "")
    terms = _tickets.get((panel.user.name, ticket)) if ticket else Terms()
    if terms is None:
        raise HTTPException(410, _("This search has been forgotten; open Calls and search again."))
    try:
        return Selection(panel, Filters.model_validate(dict(query)), terms, ticket)
    except ValidationError as error:
        raise Problem("\n".join(f"{fault['loc'][0]}: {fault['msg']}." for fault in error.errors())) from None


Selected = Annotated[Selection, Depends(_from_address)]
