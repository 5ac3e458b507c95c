"""A language is one folder."""

import ast
import csv
import re
import shutil
import sys
from pathlib import Path

import appliance
from appliance import languages
from appliance.dialogue.converse.offers import briefing_for
from appliance.site.flows import Converse
from appliance.site.starting import write_site
from tests.dialogue.phone import Hospital

PACKAGE = """
from appliance.languages.en import English

class Shouting(English):
    code, name = "xx", "Shouting"

    def requested_language(self, text):
        return "xx" if text == "shout" else None

LANGUAGE = Shouting()
"""


def test_a_third_language_needs_no_change_elsewhere(tmp_path, monkeypatch):
    folder = tmp_path / "languages" / "xx"
    folder.mkdir(parents=True)
    (folder / "__init__.py").write_text(PACKAGE)
    shutil.copy(languages.folder_of("en") / "wording.yaml", folder)
    with (languages.folder_of("ko") / "translations.csv").open() as stock:
        rows = [(row["en"], row["en"].replace(".", "!").replace("?", "?!")) for row in csv.DictReader(stock)]
    rows = [(plain, plain if "{" in plain else loud) for plain, loud in rows]
    with (folder / "translations.csv").open("w") as table:
        csv.writer(table).writerows([("en", "xx"), *rows])
    monkeypatch.setattr(languages, "__path__", [*languages.__path__, str(folder.parent)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    write_site(tmp_path / "site", "ko", diary=False)
    with (tmp_path / "site" / "site.yaml").open("a") as profile:
        profile.write("languages:\n  xx:\n")
    hospital = Hospital(tmp_path, tmp_path / "site", demo=False)
    assert hospital.call("예약할게요", "shout").said.endswith("What is your date of birth?!")
    site = hospital.reception.site.speaking("xx")
    assert "in Shouting." in briefing_for(site, Converse(converse="Help.")).instructions


def test_no_code_that_serves_a_call_names_a_language():
    """The lab's caller is left out: its recordings and its second voice are English."""
    root, codes = Path(appliance.__file__).parent, languages.language_codes()
    named = re.compile(rf"^(?:{'|'.join(codes)})$|languages\.(?:{'|'.join(codes)})\b|[가-힣]")
    sources = [
        path for path in root.rglob("*.py") if path.relative_to(root).parts[0] not in ("languages", "lab")
    ]
    found = [
        (path.name, text)
        for path in sources
        if re.search(rf"[\"'.](?:{'|'.join(codes)})\b|[가-힣]", source := path.read_text())
        for node in ast.walk(ast.parse(source))
        if isinstance(text := getattr(node, "module", None) or getattr(node, "value", None), str)
        and named.search(text)
    ]
    assert found == []
