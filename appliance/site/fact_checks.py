"""The facts that a site has, for checking what its files say about them."""

from collections.abc import Iterable, Iterator

from appliance.dialogue.facts import TOOLS, UNASKED
from appliance.dialogue.script import CONSTANTS, PARTS, PLACEHOLDER
from appliance.site.documents import Fault
from appliance.site.faults import suggest
from appliance.site.model import Site
from appliance.site.tool_files import asked_in

_GIVEN = [fact for tool in TOOLS.values() for fact in tool.gives]
NOT_ASKABLE = (*UNASKED, *CONSTANTS, *_GIVEN, "declined", "closure", "visit_type", "wish")


class Facts:
    def __init__(self, site: Site) -> None:
        self.asked = asked_in(site.flows)
        tools = site.http_tools.values()
        self.results = {name: result.type for tool in tools for name, result in tool.results.items()}
        # What each fact is. One that several steps ask for may be of several sorts.
        self.sorts: dict[str, set[str]] = {
            **{name: {sort} for name, sort in self.results.items()},
            **self.asked,
            **{name: {"open"} for name in (*UNASKED, *CONSTANTS)},
            **{name: {name} for name in _GIVEN},
            "caller_id": {"digits"},
        }

    def unknown(self, fact: str) -> str:
        return f"no step collects {fact}; {suggest(fact, sorted(self.sorts), 'ask for it first')}"

    def in_texts(self, field: str, texts: Iterable[str]) -> Iterator[Fault]:
        for line, text in enumerate(texts):
            if {"{", "}"} & set(PLACEHOLDER.sub("", text)):
                yield (field, line), "a brace is not part of a {placeholder}; correct or remove it"
            for fact, part in PLACEHOLDER.findall(text):
                parts = ("day", "time") if self.results.get(fact) == "datetime" else PARTS.get(fact, ())
                if fact not in self.sorts:
                    yield (field, line), self.unknown(fact)
                elif part and part not in parts:
                    yield (
                        (field, line),
                        f"{fact} has no part {part}; {suggest(part, parts, f'write {{{fact}}}')}",
                    )
