"""What `check` makes of a site's languages."""

import pytest

from appliance.errors import Problem
from appliance.site.loading import load_site
from appliance.site.phone_lengths import phone_lengths
from appliance.site.translations import untranslated
from tests.dialogue.phone import edit


def test_the_demo_lacks_nothing_and_keeps_its_currency(site):
    loaded = load_site(site, "en")
    assert (loaded.language, loaded.languages, list(untranslated(loaded))) == ("en", ("ko", "en"), [])
    assert loaded.wording["price"] == ("{amount} won",)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "flows/visiting.yaml",
            "매일",
            "주말에만",
            r"visiting.yaml:3: .*주말에만.* no translation into en; add a row",
        ),
        (
            "translations.csv",
            "Visitors are welcome",
            "{name} is welcome",
            r"translations.csv:\d+: the placeholders",
        ),
        (
            "translations.csv",
            "응급실,",
            "교환실,",
            r"translations.csv:4: line 3 translates this in another way",
        ),
        ("site.yaml", "  en:", "  xx:", r"site.yaml:13: there is no language xx; use one of en, ko"),
        ("site.yaml", "key: 9", "key: 6", r"site.yaml:14: flows/callback.yaml has the key 6 too"),
        ("site.yaml", "key: 9", "key: 8", r"site.yaml:14: ko has the key 8 too"),
        ("site.yaml", "key: 9", "kye: 9", r"site.yaml:14: kye does not belong here; did you mean key"),
        ("site.yaml", "[7001]", "[7002]", r"site.yaml:15: no flow answers 7002"),
    ],
)
def test_a_mistake_is_named_with_its_line(site, file, old, new, message):
    edit(site / file, old, new)
    with pytest.raises(Problem, match=message):
        load_site(site)


def test_a_reworded_line_needs_its_translation(site):
    (site / "wording.yaml").write_text("goodbye: 건강하세요.")
    with pytest.raises(Problem, match=r"wording.yaml:1: .* no translation into en"):
        load_site(site)
    table = (site / "translations.csv").read_text().replace(
        "ko,en", "한국어,English"
    ) + "건강하세요.,Stay well.\n"
    (site / "translations.csv").write_bytes(table.encode("cp949"))
    assert load_site(site, "en").wording["goodbye"] == ("Stay well.",)


def test_a_callback_number_has_its_countrys_lengths():
    assert [phone_lengths(country) for country in ("US", "KR", "FR", "ZZ")] == [(10,), (9, 10, 11), (10,), ()]
