"""The lines that all flows share: each language's own, with a site's wording.yaml over them."""

from collections.abc import Mapping
from pathlib import Path

from appliance.dialogue.script import CONSTANTS, PLACEHOLDER
from appliance.languages import folder_of
from appliance.site.documents import Document
from appliance.site.faults import Faults, suggest
from appliance.site.flows import Texts
from appliance.site.model import Version
from appliance.site.phrases import Phrases
from appliance.site.translations import translated

Wording = dict[str, Texts]
# A site may reword these lines, but a caller in danger must still hear the number.
_MUST_GIVE = {
    "emergency": "emergency_number",
    "emergency_unreachable": "emergency_number",
    "crisis": "crisis_line",
    "crisis_unreachable": "crisis_line",
}


def read_versions(folder: Path, phrases: Mapping[str, Phrases], faults: Faults) -> dict[str, Version]:
    """`phrases` has the site's own language first."""
    stock = {code: Document(folder_of(code) / "wording.yaml", faults).read(Wording) or {} for code in phrases}
    document, usual = Document(folder / "wording.yaml", faults), next(iter(stock.values()))
    own = (document.read(Wording) if document.path.exists() else None) or {}
    _check(own, usual, document)
    own = {"price": usual["price"]} | own  # the currency is the site's, whatever the language
    versions = {}
    for code, each in phrases.items():
        lines = {
            key: tuple(translated(text, code, each, document, (key, n)) for n, text in enumerate(texts))
            for key, texts in own.items()
        }
        versions[code] = Version(stock[code] | lines, each)
    return versions


def _check(own: Wording, stock: Wording, document: Document) -> None:
    for key, texts in own.items():
        if key not in stock:
            cure = suggest(key, stock, "remove it")
            document.fault((key,), f"{key} is not a line of the shared wording; {cure}")
            continue
        allowed = [*CONSTANTS, *(match[0][1:-1] for match in PLACEHOLDER.finditer(" ".join(stock[key])))]
        used = [match[0][1:-1] for match in PLACEHOLDER.finditer(" ".join(texts))]
        for name in set(used) - set(allowed):
            document.fault((key,), f"{{{name}}} has no value in this line; {suggest(name, allowed)}")
        if key in _MUST_GIVE and _MUST_GIVE[key] not in used:
            document.fault((key,), f"{key} must give the number; add {{{_MUST_GIVE[key]}}}")
        if not texts:
            document.fault((key,), f"{key} is empty; fill it in or remove it")
