"""Comparing English names by their sound."""

import re
from itertools import permutations

from rapidfuzz.distance import OSA

from appliance.languages.en.utterance import fold_accents
from appliance.languages.en.words import listed

TITLES = frozenset(
    listed("doctor dr mr mrs ms miss mister missus prof professor nurse jr sr junior senior md")
)

_SPELLINGS = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        (r"[\W_]", ""),  # letters of other scripts stay, or all such names would be one
        (r"^mac", "mc"),
        (r"^(?:kn|gn|pn)", "n"),
        (r"^wr", "r"),
        (r"^ps", "s"),
        (r"^(?:sean|shaun)$", "shon"),
        (r"^geo(?=f)", "je"),
        (r"(?<=ste)ph", "v"),
        (r"ph", "f"),
        (r"ch(?=[rl])|ck|q", "k"),
        (r"x", "ks"),
        (r"sch|t?ch|sh", "X"),
        (r"c(?=[eiy])|z", "s"),
        (r"c", "k"),
        (r"d?g(?=[ey])", "j"),
        (r"(?<=[aeiou])gh", ""),
        (r"dt|th", "t"),
        (r"(?<=.)h|(?<=[aeo])w(?![aeiou])", ""),
        (r"mps", "ms"),
        (r"(?<=[aeiouy][^aeiouy])e$|(?<=[aeiouy][^aeiouy]{2})e$", ""),
        (r"ee|ea(?=.)|ie|ey$|y", "i"),
        (r"oo|ou", "u"),
        (r"(.)\1+", r"\1"),
    )
]


def sound(word: str) -> str:
    word = fold_accents(word).lower()
    for pattern, replacement in _SPELLINGS:
        word = pattern.sub(replacement, word)
    return word


def names_match(heard: str, on_record: str) -> bool:
    """The first name and a family name must both fit, in either order; middle names may be left out."""
    said, record = _parts(heard), _parts(on_record)
    if not said or not record:
        return False
    if sound("".join(said)) == sound("".join(record)):
        return True
    if len(record) == 1 or len(said) > len(record) + 1:
        return False
    families = {record[-1], "".join(record[1:]), "".join(record[-2:])}
    if "-" in on_record.split()[-1]:
        families.add(record[-2])
    pairs = list(permutations(said, 2))
    pairs += [("".join(said[:at]), "".join(said[at:])) for at in range(1, len(said))]
    return any(
        _alike(first, record[0]) and _alike(last, family) for first, last in pairs for family in families
    )


def _parts(name: str) -> list[str]:
    words = re.findall(r"[^\W\d_]+", fold_accents(name).lower().replace("'", "").replace("\u2019", ""))
    return [word for word in words if word not in TITLES]


def _alike(heard: str, written: str) -> bool:
    ours, theirs = sound(heard), sound(written)
    if ours == theirs:
        return True
    # The ending is often all that tells relatives apart: Maria and Mario, Daniel and Daniela.
    if ours[-1:] != theirs[-1:] or ours[:1] != theirs[:1] or OSA.distance(ours, theirs) > 1:
        return False
    consonants = [re.sub("[aeiou]", "", key) for key in (ours, theirs)]
    return len(theirs) >= (5 if consonants[0] == consonants[1] else 7)
