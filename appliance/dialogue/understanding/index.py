"""Finds directory entries and approved answers by name, alias or misheard name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from appliance.dialogue.meaning import Named
from appliance.languages.protocol import Language, Mention

_SAME_SOUND = 0.95
_NEAR_SOUND = 0.75  # the least similarity of two sound keys that counts
_SHORTEST_NEAR = 5  # shorter keys are too easily one sound away from a common word
_SHORTEST_JOINED = 8
_JOINED = 3  # a recogniser may write one long word as up to this many
_SPREAD = 2  # other words allowed among a name's own


@dataclass(frozen=True)
class _Name:
    id: str
    terms: tuple[str, ...]
    person: bool


@dataclass(frozen=True)
class _Hit:
    fit: float
    positions: tuple[int, ...]


@dataclass(frozen=True)
class _Fit:
    name: _Name
    positions: tuple[int, ...]
    closeness: float
    whole: bool

    @property
    def enough(self) -> bool:
        """A surname alone fits everyone who has it, whether or not it is also somebody's alias."""
        return self.whole or self.name.person

    @property
    def rank(self) -> tuple[float, bool, bool]:
        """Among names that fit the same words."""
        return self.closeness, self.enough, not self.name.person

    @property
    def claim(self) -> tuple[bool, float]:
        """Among fits that share a word: more words win, unless they fit loosely."""
        return self.enough, len(self.positions) * self.closeness**3


class NameIndex:
    def __init__(self, language: Language, entries: Sequence[Named]) -> None:
        self._sound = language.sound
        self._names: dict[str, list[_Name]] = defaultdict(list)
        self._terms: dict[str, list[str]] = defaultdict(list)
        for entry in entries:
            for terms in dict.fromkeys(tuple(language.terms(name, entry.person)) for name in entry.names):
                for term in terms:
                    self._names[term].append(_Name(entry.id, terms, entry.person))
        for term in self._names:
            self._terms[self._sound(term)].append(term)
        self._keys = [key for key in self._terms if len(key) >= _SHORTEST_NEAR - 1]

    def has(self, word: str) -> bool:
        return self._sound(word) in self._terms

    def find(self, words: Sequence[str]) -> list[Mention]:
        hits = self._hits(words)
        by_words: dict[tuple[int, ...], list[_Fit]] = defaultdict(list)
        for name in dict.fromkeys(name for term in hits for name in self._names[term]):
            for found in _gatherings([hits[term] for term in name.terms if term in hits]):
                positions = tuple(sorted(at for hit in found for at in hit.positions))
                closeness = sum(hit.fit for hit in found) / len(found)
                by_words[positions].append(_Fit(name, positions, closeness, len(found) == len(name.terms)))

        mentions: list[Mention] = []
        taken: set[int] = set()
        for best in sorted(map(_best, by_words.values()), key=lambda fits: fits[0].claim, reverse=True):
            first = best[0]
            if taken.isdisjoint(first.positions):
                taken.update(first.positions)
                ids = tuple(dict.fromkeys(fit.name.id for fit in best))
                exact, whole = first.closeness >= _SAME_SOUND, any(fit.whole for fit in best)
                mentions.append(Mention(ids, first.positions, exact, whole, first.name.person))
        return sorted(mentions, key=lambda mention: mention.positions)

    def _hits(self, words: Sequence[str]) -> dict[str, list[_Hit]]:
        hits: dict[str, list[_Hit]] = defaultdict(list)
        for start in range(len(words)):
            for end in range(start + 1, min(start + _JOINED, len(words)) + 1):
                if not words[end - 1]:
                    break
                for term, fit in self._alike(words[start:end]).items():
                    hits[term].append(_Hit(fit, tuple(range(start, end))))
        return hits

    def _alike(self, pieces: Sequence[str]) -> dict[str, float]:
        word = "".join(pieces)
        if word in self._names:
            return {word: 1.0}
        if any(piece in self._names for piece in pieces):
            return {}  # "Lee in" is not Linh
        key = self._sound(word)
        if key in self._terms:
            return dict.fromkeys(self._terms[key], _SAME_SOUND)
        if len(key) < (_SHORTEST_JOINED if pieces[1:] else _SHORTEST_NEAR):
            return {}
        near = process.extract(key, self._keys, scorer=OSA.normalized_similarity, score_cutoff=_NEAR_SOUND)
        return {term: fit * _SAME_SOUND for other, fit, _ in near for term in self._terms[other]}


def _best(fits: list[_Fit]) -> list[_Fit]:
    rank = max(fit.rank for fit in fits)
    return [fit for fit in fits if fit.rank == rank]


def _gatherings(hits_by_term: list[list[_Hit]]) -> list[list[_Hit]]:
    """For each place where a word of a name was said, that word with the name's others nearby."""
    reach = len(hits_by_term) + _SPREAD
    gatherings = []
    for anchor in (hit for hits in hits_by_term for hit in hits):
        found: list[_Hit] = []
        for hits in hits_by_term:
            used = {at for hit in found for at in hit.positions}
            near = [
                hit
                for hit in hits
                if 0 <= hit.positions[0] - anchor.positions[0] < reach and used.isdisjoint(hit.positions)
            ]
            if near:
                found.append(max(near, key=lambda hit: hit.fit))
        gatherings.append(found)
    return gatherings
