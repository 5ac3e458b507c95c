"""Runs the English grammars over one utterance. Each takes its words, so their order matters."""

import re
from dataclasses import replace
from datetime import datetime

from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.languages.en import floor
from appliance.languages.en.birth_dates import read_birth_dates
from appliance.languages.en.choices import take_other_times, take_place
from appliance.languages.en.digits import read_digits
from appliance.languages.en.directory import choose_entry, find_entries, find_topic
from appliance.languages.en.names import take_people
from appliance.languages.en.requests import take_disputes, take_intents
from appliance.languages.en.urgency import read_urgency
from appliance.languages.en.utterance import FILLER, Utterance, phrases
from appliance.languages.en.when import read_when
from appliance.languages.en.words import GLUE
from appliance.languages.en.yes_no import is_hedged, read_yes_no
from appliance.languages.protocol import SiteTerms
from appliance.languages.shared.settling import (
    PLEASANTRIES,
    settled_intent,
    settled_yes,
    with_choice,
    with_urgency,
)
from appliance.turns.evidence import Completeness, Cue

_BARE_DIGITS = re.compile(r"(?:\W*\d){4,}\W*")  # in which the LLM could only imagine a meaning
_CHANGES = phrases(
    r"actually|instead|rather|prefer|change|sorry|make (?:it|that)|better|only if|how about|but"
)
_YEAR_BEGUN = re.compile(r"(?:^|\D)(?:19|20)$")
# "I have a rash" names dermatology without asking to be put through.
_IMPLIES_REQUEST = phrases("^is|my(?= _)|have|has|got|appointment|visit|slot|come|see|when|where|how|what")


def read(text: str, expectation: Expectation, now: datetime, site: SiteTerms) -> Meaning:
    utterance = Utterance(text)
    if floor.is_noise(utterance):
        return Meaning(text, cue=Cue.NOISE)
    reading = _Reading(utterance, expectation)
    reading.read_people_and_places(site)
    reading.read_numbers(now, site.day_first)
    reading.settle_yes()
    reading.settle_intent()
    meaning = with_urgency(reading.meaning, read_urgency(utterance))
    completeness = floor.completeness(utterance, meaning, expectation, reading.begun)
    if reading.spelling and completeness is Completeness.WHOLE:
        completeness = Completeness.UNSURE
    cue = floor.cue(utterance, meaning)
    # "Can I come in?" asks for something although every word of it is common.
    unread = (
        meaning == Meaning() and cue in (Cue.WORDS, Cue.STOP) and completeness is not Completeness.PARTIAL
    )
    return replace(
        meaning,
        text=text,
        settled=(meaning.settled and not unread) or bool(_BARE_DIGITS.fullmatch(text)),
        hedged=is_hedged(utterance),
        completeness=completeness,
        cue=cue,
        words=sum(not re.fullmatch(FILLER, word) for word in utterance.spoken),
    )


class _Reading:
    def __init__(self, utterance: Utterance, expectation: Expectation) -> None:
        self.utterance, self.expectation = utterance, expectation
        self.kind, self.offers, self.lengths = expectation.kind, expectation.offers, expectation.lengths
        self.intents = take_intents(utterance)
        disputed = take_disputes(utterance)
        yes = False if disputed else read_yes_no(utterance, self.kind == "yes_no")
        self.meaning = Meaning(yes=yes, disputed=disputed)
        self.begun = False  # a value was started and not finished
        self.spelling = False
        self.misheard = False  # the directory entry only sounds like what was said

    def read_people_and_places(self, site: SiteTerms) -> None:
        utterance, kind = self.utterance, self.kind
        seeking = Intent.REACH in self.intents
        asks = seeking or (len(utterance.words) == 1 and find_topic(utterance, site.topics))
        people = take_people(utterance, kind == "name" and not asks, kind in ("birth_date", "digits"))
        mentions = find_entries(utterance, site.directory, kind == "department" or seeking)
        topic = find_topic(utterance, site.topics)
        if topic and kind != "open" and any({*topic.positions} <= {*found.positions} for found in mentions):
            topic = None
        for mention in [*mentions, topic] if topic else mentions:
            for position in mention.positions:
                utterance.blank(*utterance.span(position))
        entry = choose_entry(utterance, mentions)
        self.spelling, self.misheard = people.spelling, bool(entry and not entry.exact)
        self.meaning = replace(
            self.meaning,
            name=people.patient,
            caller_name=people.caller,
            relation=people.relation,
            entries=entry.ids if entry else (),
            topic=topic.ids[0] if topic else None,
            settled=not people.doubtful,
        )

    def read_numbers(self, now: datetime, day_first: bool) -> None:
        utterance, kind, offers = self.utterance, self.kind, self.offers
        if utterance.text == "0" and kind not in ("digits", "birth_date"):
            self.intents.append(Intent.OPERATOR)
            utterance.blank(0, 1)
        choice = take_place(utterance, offers) if offers and kind != "birth_date" else None
        digits = None if kind == "digits" else read_digits(utterance, False, ())
        born, begun = read_birth_dates(utterance, kind == "birth_date", day_first, now.date())
        self.begun = kind == "birth_date" and (begun or bool(born and _YEAR_BEGUN.search(utterance.text)))
        if kind == "digits":
            digits = read_digits(utterance, True, self.lengths)
        when = read_when(utterance, kind in ("when", "choice"), day_first, now)
        if offers and not when and choice is None:
            when = take_other_times(utterance, offers, now)
        found = replace(self.meaning, choice=choice, digits=digits, birth_dates=born, when=when)
        self.meaning = with_choice(found, self.expectation)

    def settle_yes(self) -> None:
        changes = bool(_CHANGES.search(self.utterance.text))
        yes = settled_yes(self.meaning, self.expectation, self.intents, changes)
        self.meaning = replace(self.meaning, yes=yes)

    def settle_intent(self) -> None:
        leftover = any(word and word not in GLUE for word in self.utterance.free_words())
        booking = self.meaning.when and self.utterance.words[0] != "is"
        asked = self.meaning.topic or booking or not PLEASANTRIES.issuperset(self.intents)
        implies = self.kind == "open" and not asked and _IMPLIES_REQUEST.search(self.utterance.rest)
        settled = self.meaning.settled and not leftover and not implies
        self.meaning = replace(self.meaning, settled=settled)
        intent = settled_intent(self.meaning, self.kind, self.intents, "operator" in self.utterance.words)
        # A transfer has no read-back, so a name that only sounded right is checked first.
        self.meaning = replace(
            self.meaning, intent=intent, confident=not (intent is Intent.REACH and self.misheard)
        )
