"""Each language's panel.po against the code. `python -m appliance.admin.catalogues CODE` updates one."""

import ast
import re
from contextvars import copy_context
from functools import cache
from string import Formatter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.admin.catalogues import PACKAGE, read_catalogue, wanted
from appliance.admin.translation import RELAYED, panel_languages, relayed, speak
from appliance.languages import STOCK_LANGUAGE

OTHERS = sorted(set(panel_languages()) - {STOCK_LANGUAGE})
# Every refusal of these reaches the panel, and is common enough to need a translation.
WHOLLY_RELAYED = [f"records/{name}.py" for name in ("users", "sessions", "tunings", "dossier", "erasure")]
WHOLLY_RELAYED += ["sounds/uploads.py"]
RELAYING = ["records/*.py", "sounds/*.py", "site/*.py", "*/process.py", "supervisor.py"]
RELAYING += ["../sip/account.py", "../models/audio.py"]
wanted, read_catalogue = cache(wanted), cache(read_catalogue)


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def shape(node):
    """A string or an f-string, with {} for each part that varies."""
    if isinstance(node, ast.JoinedStr):
        return "".join(map(shape, node.values))
    return str(node.value) if isinstance(node, ast.Constant) else "{}"


def nodes(patterns):
    for path in (path for pattern in patterns for path in PACKAGE.glob(pattern)):
        yield from ast.walk(ast.parse(path.read_text()))


def relayed_shapes():
    return {re.sub(r"\{\w+\}", "{}", message.id) for message in wanted() if message.context == RELAYED}


def in_korean(message):
    return copy_context().run(lambda: (speak("ko"), relayed(message))[1])


@pytest.mark.parametrize("code", OTHERS)
def test_every_message_has_a_translation_with_the_same_placeholders(code):
    needed = {(message.context, message.id) for message in wanted() if message.id}
    given = {(x.context, x.id): x.string for x in read_catalogue(code) if x.id and x.string and not x.fuzzy}
    assert len(needed) > 800
    assert set(given) == needed
    for (context, source), text in given.items():
        assert placeholders(text) == placeholders(source), source
        text.format(**dict.fromkeys(placeholders(text), "1" if context == RELAYED else 1))


def test_no_korean_particle_that_depends_on_the_word_before_follows_a_placeholder():
    guessing = re.compile(r"\{(?!day|transport)[^}]*\}[”\u2019]?(?:[은는이가을를와과]|으?로)(?![가-힣])")
    assert [message.string for message in read_catalogue("ko") if guessing.search(message.string)] == []


def test_each_relayed_sentence_is_still_worded_so_where_it_is_written():
    written = {shape(node) for node in nodes(RELAYING) if isinstance(node, ast.Constant | ast.JoinedStr)}
    assert relayed_shapes() - written == set()


def test_the_common_refusals_are_all_relayed():
    raised = [node.exc for node in nodes(WHOLLY_RELAYED) if isinstance(node, ast.Raise)]
    assert {shape(error.args[0]) for error in raised if error} - relayed_shapes() == set()


def test_a_relayed_sentence_is_translated_with_those_inside_it():
    fault = "The PBX at pbx:5060 has no extension 70; create it there, or correct pbx.extension."
    assert in_korean(f"{fault}\nUnheard of.").split("\n") == [
        "교환기(pbx:5060)에 내선 70번이 없습니다. 교환기에 내선을 만들거나 pbx.extension 설정을 고쳐 주세요.",
        "Unheard of.",
    ]
    assert relayed(fault) == fault


@given(st.text(st.characters(exclude_characters="\n"), max_size=30))
def test_whatever_varies_in_a_relayed_sentence_is_kept(name):
    assert f"({name})의" in in_korean(f"There is already a user named {name}; choose another name.")
