"""What an INVITE says about who is calling whom."""

import re
from dataclasses import dataclass
from email.message import Message
from email.parser import HeaderParser
from urllib.parse import unquote

LONGEST_NUMBER = 64
_SHORT_NAMES = {"From": "f", "Referred-By": "b"}
_DISPLAY_NAME = re.compile(r'"(?:[^"\\]|\\.)*"')
_USER = re.compile(r"sips?:([^@;<>\s]*)(?:;[^@<>\s]*)?@|tel:([^;<>,\s]*)", re.IGNORECASE)


@dataclass(frozen=True)
class Invitation:
    dialled: str
    caller: str
    withheld: bool  # the caller's number is unknown, or is not to be shown
    diversions: tuple[str, ...]  # the numbers that forwarded the call, the one first dialled first
    referrer: str  # who transferred the call here
    headers: Message

    @classmethod
    def read(cls, invite: str) -> "Invitation":
        request_line, _, rest = invite.partition("\n")
        headers = HeaderParser().parsestr(rest)

        def users(name: str) -> list[str]:
            values = [*headers.get_all(name, []), *headers.get_all(_SHORT_NAMES.get(name, ""), [])]
            return [user for value in values for user in _users(str(value))]

        private = bool(re.search(r"\b(id|user|header)\b", str(headers.get("Privacy", "")), re.IGNORECASE))
        caller = _first(([] if private else users("P-Asserted-Identity")) + users("From"))
        # Diversion lists the latest first. History-Info lists the earliest first, and ends with us.
        diversions = users("Diversion")[::-1] or users("History-Info")[:-1]
        return cls(
            dialled=_first(_users(request_line)),
            caller=caller,
            withheld=private or caller.lower() in ("", "anonymous", "unavailable", "unknown", "restricted"),
            diversions=tuple(diversions),
            referrer=_first(users("Referred-By")),
            headers=headers,
        )


def _users(text: str) -> list[str]:
    found = _USER.findall(_DISPLAY_NAME.sub("", text))  # a display name is the caller's to choose
    users = ("".join(filter(str.isprintable, unquote(sip or tel))) for sip, tel in found)
    return [user[:LONGEST_NUMBER] for user in users if user]


def _first(users: list[str]) -> str:
    return users[0] if users else ""
