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


class NameIndex:
    def __init__(self, language: Language, entries: Sequence[Named]) -> None:
        self._sound = language.sound
        self._names: dict[str, list[_Name]] = defaultdict(list)
        self._terms: dict[str, list[str]] = defaultdict(list)
        for entry in entries:
            for terms in dict.fromkeys(tuple(language.terms(name)) for name in entry.names):
                for term in terms:
                    self._names[term].append(_Name(entry.id, terms, entry.person))
        for term in self._names:
            self._terms[self._sound(term)].append(term)
        self._keys = [key for key in self._terms if len(key) >= _SHORTEST_NEAR - 1]

    def find(self, words: Sequence[str]) -> list[Mention]:
        hits = self._hits(words)
        fits: dict[tuple[int, ...], dict[tuple[float, bool, bool], list[_Name]]] = defaultdict(dict)
        for name in dict.fromkeys(name for term in hits for name in self._names[term]):
            for found in _gatherings([hits[term] for term in name.terms if term in hits]):
                whole = len(found) == len(name.terms)
                positions = tuple(sorted(at for hit in found for at in hit.positions))
                fit = sum(hit.fit for hit in found) / len(found)
                # A surname alone fits everyone who has it, whether or not it is also somebody's alias.
                rank = (fit, whole or name.person, name.person)
                fits[positions].setdefault(rank, []).append(name)

        mentions: list[Mention] = []
        taken: set[int] = set()
        best = {
            positions: max(ranks, key=lambda r: (r[0], r[1], not r[2])) for positions, ranks in fits.items()
        }
        for positions in sorted(best, key=lambda p: (best[p][1], len(p) * best[p][0] ** 3), reverse=True):
            if taken.isdisjoint(positions):
                taken.update(positions)
                fit, whole, person = best[positions]
                ids = tuple(dict.fromkeys(name.id for name in fits[positions][best[positions]]))
                mentions.append(Mention(ids, positions, fit >= _SAME_SOUND, whole, person))
        return sorted(mentions, key=lambda mention: mention.positions)

    def _hits(self, words: Sequence[str]) -> dict[str, list[_Hit]]:
        hits: dict[str, list[_Hit]] = defaultdict(list)
        for start in range(len(words)):
            for end in range(start + 1, min(start + _JOINED, len(words)) + 1):
                if not words[end - 1]:
                    break
                # Words that are names as they stand are not parts of some longer one.
                loosely = not any(word in self._names for word in words[start:end])
                for term, fit in self._alike("".join(words[start:end]), loosely, end - start).items():
                    hits[term].append(_Hit(fit, tuple(range(start, end))))
        return hits

    def _alike(self, word: str, loosely: bool, pieces: int) -> dict[str, float]:
        key = self._sound(word)
        if key in self._terms:
            return {term: 1.0 if term == word else _SAME_SOUND for term in self._terms[key]}
        if not loosely or len(key) < _SHORTEST_NEAR * min(pieces, 1.5):
            return {}
        near = process.extract(key, self._keys, scorer=OSA.normalized_similarity, score_cutoff=_NEAR_SOUND)
        return {term: fit * _SAME_SOUND for other, fit, _ in near for term in self._terms[other]}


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
