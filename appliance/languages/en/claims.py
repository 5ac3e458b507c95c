"""What in a sentence could mislead a caller, if the LLM made it up. What is in doubt counts."""

import re

from appliance.languages.en.calendar import MONTHS, SHORT_FORMS, WEEKDAYS
from appliance.languages.en.numerals import numeral_at
from appliance.languages.en.words import listed
from appliance.languages.protocol import Claims

_WORD = re.compile(r"\d+(?:[:.,]\d+)*(?:st|nd|rd|th)?|[^\W\d_]+(?:['’][a-z]+)?|[.?!:;]")  # noqa: RUF001
_MONEY = frozenset(listed("dollar dollars buck bucks usd pound pounds euro euros cent cents"))
_VAGUE = frozenset(
    listed(
        "today tonight tomorrow yesterday noon midday midnight weekend hundred hundreds thousand thousands "
        "million dozen half quarter double twice"
    )
)
_TITLES = frozenset(listed("dr doctor mr mrs ms miss nurse professor prof"))
# Any other word with a capital is taken for a name, even at the start of a sentence.
_OPENERS = frozenset(
    listed(
        "a about absolutely actually after afternoon again all alright also alternatively an and another any "
        "anything apologies appointment appointments are as at back based be because before both but by bye "
        "call can certainly could currently did do doctor does don dr each either evening every excellent "
        "fine first for from glad go good goodbye got great had happy has have he hello her here hi his hold "
        "how however i if in indeed is isn it its just kindly last later let look may maybe morning most mr "
        "mrs ms much my neither next no none nor not nothing now of oh ok okay on once one only or other "
        "otherwise our pardon perfect perhaps please right say shall she should since slot slots so some "
        "someone "
        "sorry sounds staff still sure take tell thank thanks that the their then there these they this "
        "those to understood unfortunately until very wait was we welcome well were what when where which "
        "while who whose why will with wonderful would yes yet you your"
    )
)
_NOT_NAMES = _OPENERS | frozenset(listed("am pm said says told asked needs wants"))
_FREE = re.compile(
    r"\bfree (of charge|parking|visit|consult)|\b(parking|visits?|it|that|this)( is|'s| are| will be) free|"
    r"\bfor free\b|\bno (charge|cost|fee|co-?pay)|\bcosts? nothing|\bcomplimentary|\b(fully )?covered by"
)
_CHANGED = "booked|scheduled|rescheduled|confirmed|cancell?ed|reserved|moved|changed|arranged|made|set|done"
_REPORTS_CHANGE = re.compile(
    r"\b(i|we|i've|we've|has|have|is|are|was|were|been|you're|it's|that's|all|be)\b"
    rf"( \w+){{0,2}}? ({_CHANGED})\b|^\W*({_CHANGED})\b|(^|'ll |will )see you\b|"
    r"\b(put|got|have) (you|her|him|them) (down|in)\b|"
    r"\b(i|we)('ll| will|'m| am|'re| are)( now| going to| go ahead and)? "
    r"(book|(re)?schedul|cancel|mov|reserv)"
)
_ADVISES = re.compile(
    r"\b(mg|ml|milligrams?|millilit\w+|dos(e|es|age|ing)|tablets?|pills?|teaspoons?|ibuprofen|aspirin|"
    r"tylenol|acetaminophen|paracetamol|advil|benadryl|insulin|antibiotics?|antihistamines?|painkillers?|"
    r"ointment|over.the.counter|diagnos\w+|fluids|compress|harmless|benign|infection)\b|"
    r"\b(should|try|safe to|need to|stop|keep) (tak|apply|giv(e|ing) (him|her|them)|drink|rest)|"
    r"\bnothing (serious|to worry)|\bnot (serious|an emergency|dangerous|urgent)|\bno need to (worry|see)|"
    r"\b(sounds|looks) like (you have|an? )|\b(probably|likely) (have|just|an? )"
)


def claims(text: str) -> Claims:
    plain = text.replace("’", "'")  # noqa: RUF001
    plain = re.sub(r"(?i)\b([ap])\.m\b\.?", r"\1m", re.sub(r"[$£€] ?(\d[\d,.]*\d|\d)", r"\1 dollars", plain))
    plain = re.sub(r"(?i)\ba (hundred|thousand)\b", r"one \1", plain)
    lower, written = plain.lower(), _WORD.findall(plain)
    figures, loose = _quantities([word.lower() for word in written])
    figures |= {"no charge"} if _FREE.search(lower) else set()
    every_word = {_stem(word) for word in written}
    return Claims(
        figures=frozenset(figures | _names(written)),
        vouches_for=frozenset(figures | loose | every_word),
        reports_change=not lower.rstrip().endswith("?") and bool(_REPORTS_CHANGE.search(lower)),
        advises=bool(_ADVISES.search(lower)),
    )


def _quantities(spoken: list[str]) -> tuple[set[str], set[str]]:
    """Each figure with its unit, so that 9 am is no warrant for 9 dollars; and the other ways to say it."""
    words: list[str] = []
    at = 0
    while at < len(spoken):
        numerals, count = numeral_at(spoken, at)
        words, at = words + [SHORT_FORMS.get(word, word) for word in numerals], at + count
    figures, loose = set(), set()
    padded = ["", *words, "", ""]
    for before, word, after, later in zip(*(padded[shift:] for shift in range(4)), strict=False):
        if word in WEEKDAYS or word in _VAGUE or (word in MONTHS and word != "may"):
            figures.add(word)
        month = before if before in MONTHS else later if after == "of" and later in MONTHS else ""
        in_passing = word == "1st" and not month and before != "the"  # "your first name"
        if not word[0].isdigit() or in_passing:
            continue
        number = re.sub(r",|[:.]00$|[a-z]+$", "", word)
        unit = "dollars" if after in _MONEY else after if after in ("am", "pm") else month
        figures.add(f"{number} {unit}".strip())
        loose |= {number} if unit else {f"{number} {each}" for each in ("am", "pm")}
    return figures, loose


def _names(written: list[str]) -> set[str]:
    found = set()
    words = [word for word in written if word != "."]
    for before, word in zip(["", *words], words, strict=False):
        stem = _stem(word)
        named = word[0].isupper() or before.lower() in _TITLES
        if named and stem.isalpha() and stem not in _NOT_NAMES and numeral_at([stem], 0)[0] == [stem]:
            found.add(stem)
    return found


def _stem(word: str) -> str:
    stem = word.lower().partition("'")[0]
    return SHORT_FORMS.get(stem, stem)
