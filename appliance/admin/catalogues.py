"""`python -m appliance.admin.catalogues CODE` starts a language's panel.po, or brings it up to date."""

import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from appliance.admin.translation import RELAYED, catalogue_path, panel_languages

PACKAGE = Path(__file__).parent.parent
SOURCES = {
    "admin": [("**.py", "python"), ("templates/*.html", "jinja2.ext:babel_extract")],
    "turns": [("policy.py", "python")],
}


def read_catalogue(code: str) -> Catalog:
    with catalogue_path(code).open("rb") as file:
        return read_po(file, abort_invalid=True)


def wanted() -> Catalog:
    """Every sentence in the panel's code, and each relayed one that any language has."""
    template = Catalog(project="Wardphone")
    for folder, methods in SOURCES.items():
        found = extract_from_dir(PACKAGE / folder, methods, {"templates/*.html": {"silent": "false"}})
        for _file, _line, sentence, _comments, context in found:
            template.add(sentence, context=context)
    for message in _relayed():
        template.add(message.id, context=RELAYED)
    return template


def update(code: str) -> None:
    catalogue = read_catalogue(code) if catalogue_path(code).exists() else Catalog(code, project="Wardphone")
    catalogue.update(wanted(), no_fuzzy_matching=True, update_creation_date=False)
    with catalogue_path(code).open("wb") as file:
        write_po(file, catalogue, width=0, ignore_obsolete=True, no_location=True)


def _relayed() -> Iterator[Message]:
    for code in panel_languages():
        if catalogue_path(code).exists():
            yield from (message for message in read_catalogue(code) if message.context == RELAYED)


if __name__ == "__main__":
    update(sys.argv[1])
