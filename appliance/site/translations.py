"""Reads translations.csv, over the table that each language ships, and finds what it lacks."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from appliance.dialogue.script import PLACEHOLDER
from appliance.languages import STOCK_LANGUAGE, folder_of, language_codes, load_language
from appliance.site.documents import Document, Where
from appliance.site.faults import Faults
from appliance.site.flows import Ask, texts_of
from appliance.site.model import Profile, Site
from appliance.site.phrases import Phrases, Rows
from appliance.site.tables import Columns, read_table

FILE_NAME = "translations.csv"


def read_phrases(folder: Path, profile: Profile, codes: Sequence[str], faults: Faults) -> dict[str, Phrases]:
    own = _read(folder / FILE_NAME, profile.language, faults) if (folder / FILE_NAME).exists() else []
    rows = [*own, *stock_rows(tuple(codes))]
    return {code: Phrases.from_rows(rows, code, profile.language) for code in codes}


@cache
def stock_rows(codes: tuple[str, ...]) -> Rows:
    """Each language translates the stock flows, and the rows are joined by the flows' own words."""
    faults = Faults()
    joined: dict[str, dict[str, str]] = {}
    for code in set(codes) - {STOCK_LANGUAGE}:
        for row in _read(folder_of(code) / FILE_NAME, code, faults):
            joined.setdefault(row[STOCK_LANGUAGE], {}).update(row)
    faults.raise_any()
    return list(joined.values())


def _read(path: Path, own: str, faults: Faults) -> list[dict[str, str]]:
    languages = [load_language(code) for code in language_codes()]
    headings = {each.code: (each.name, each.name_of(each.code) or each.name) for each in languages}
    table = read_table(path, Columns({own: headings.pop(own)}, headings), faults, own)
    rows, lines = [], dict[tuple[str, str], tuple[str, int]]()
    for row in table.rows:
        rows.append(cells := {code: text for code, text in row.cells.items() if text})
        for code, text in cells.items():
            if _placeholders(text) != _placeholders(cells[own]):
                wanted = ", ".join(sorted(_placeholders(cells[own]))) or "none"
                table.fault(row, f"the placeholders under {code} and {own} differ; {own} has {wanted}")
            elif text.count("{") != text.count("}"):
                table.fault(row, f"a brace under {code} is not part of a {{placeholder}}; correct it")
            earlier, line = lines.setdefault((code, cells[own]), (text, row.line))
            if earlier != text and path.parent != folder_of(own):
                table.fault(row, f"line {line} translates this in another way; remove one")
    return rows


def _placeholders(text: str) -> set[str]:
    return {match[0] for match in PLACEHOLDER.finditer(text)}


def check_languages(site: Site, main: Document, tools: Document, flows: Mapping[str, Document]) -> None:
    """A flow cannot do without a sentence, so each that is missing is a fault."""
    _check_choosing(site, main)
    sentences: list[tuple[Document, Where, str]] = []
    for name, flow in site.flows.items():
        sentences += [(flows[name], ("title",), flow.title)] if flow.title else []
        for index, step in enumerate(flow.steps):
            for field, texts in texts_of(step).items():
                sentences += [(flows[name], ("steps", index, field, n), text) for n, text in enumerate(texts)]
    for name, tool in site.tool_files.items():
        sentences += [(tools, (name, "while_running", n), text) for n, text in enumerate(tool.while_running)]
    for document, where, text in sentences:
        for code in site.languages:
            translated(text, code, site.versions[code].phrases, document, where)


def translated(text: str, code: str, phrases: Phrases, document: Document, where: Where) -> str:
    if phrases.find(text) is None and any(map(str.isalpha, PLACEHOLDER.sub("", text))):
        document.fault(where, f'"{text}" has no translation into {code}; add a row for it to {FILE_NAME}')
    return phrases.say(text)


def _check_choosing(site: Site, main: Document) -> None:
    keys = {flow.key: f"flows/{name}.yaml" for name, flow in site.flows.items() if flow.key}
    for name, flow in site.flows.items():
        keys |= {key: f"flows/{name}.yaml" for s in flow.steps if isinstance(s, Ask) for key in s.keys}
    keys |= dict.fromkeys(("1", "2", "3"), "an answer to a question")
    numbers: dict[str, str] = {}
    for code, offer in site.profile.languages.items():
        if offer.key and keys.setdefault(offer.key, code) != code:
            main.fault(
                ("languages", code, "key"), f"{keys[offer.key]} has the key {offer.key} too; change one"
            )
        for index, number in enumerate(offer.numbers):
            where = ("languages", code, "numbers", index)
            if not site.flow_for(number):
                main.fault(where, f"no flow answers {number}; add it under numbers")
            elif numbers.setdefault(number, code) != code:
                main.fault(where, f"{number} is answered in {numbers[number]} too; keep it under one")


def untranslated(site: Site) -> Iterator[str]:
    """What a call can do without: such an answer is not given, and such a name is said as it is."""
    for code in site.languages[1:]:
        phrases = site.versions[code].phrases
        names = [site.profile.name, *(entry.name for entry in site.directory.values())]
        topics = (topic.names for topic in site.speaking(site.profile.language).vocabulary.topics)
        names += [each[0] for each in topics if not any(map(phrases.find, each))]
        for name in (name for name in names if not phrases.find(name)):
            yield f'{code}: the name "{name}" has no translation, so it stays as it is.'
        for answer in (answer for answer in site.answers.values() if not phrases.find(answer.text)):
            yield f'{code}: the answer "{answer.text}" has no translation, so callers are offered staff.'
