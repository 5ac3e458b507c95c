"""Runs the English grammars over one utterance. Each takes its words, so their order matters."""

import re
from dataclasses import replace
from datetime import datetime

from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.languages.en import floor
from appliance.languages.en.birth_dates import read_birth_dates
from appliance.languages.en.choices import fitting, take_place
from appliance.languages.en.digits import read_digits
from appliance.languages.en.directory import choose_entries, find_entries, find_topic
from appliance.languages.en.names import People, take_people
from appliance.languages.en.requests import take_disputes, take_intents
from appliance.languages.en.urgency import read_urgency
from appliance.languages.en.utterance import FILLER, Utterance, phrases
from appliance.languages.en.when import read_when
from appliance.languages.en.words import GLUE
from appliance.languages.en.yes_no import read_yes_no
from appliance.languages.protocol import SiteTerms
from appliance.turns.evidence import Completeness, Cue

_PLEASANTRIES = (Intent.GREETING, Intent.THANKS, Intent.WAIT)
_CHANGES = phrases(
    r"actually|instead|rather|prefer|change|sorry|make (?:it|that)|better|only if|how about|but"
)
_YEAR_BEGUN = re.compile(r"(?:^|\D)(?:19|20)$")


def read(text: str, expectation: Expectation, now: datetime, site: SiteTerms) -> Meaning:
    utterance = Utterance(text)
    if floor.is_noise(utterance):
        return Meaning(text, cue=Cue.NOISE)
    urgency, explained = read_urgency(utterance)
    intents = take_intents(utterance)
    meaning, people, begun = _values(utterance, Meaning(text), intents, expectation, now, site)
    leftover = [word for word in utterance.free_words() if word and word not in GLUE]
    meaning = replace(meaning, settled=not leftover and not people.doubtful, explained=explained)
    meaning = replace(meaning, intent=urgency or _intent(meaning, intents, expectation))
    if urgency:
        # Only doubt is worth the wait for a second opinion.
        meaning = replace(meaning, settled=urgency is not Intent.MAYBE_URGENT)
    completeness = floor.completeness(utterance, meaning, expectation, begun)
    if people.spelling and completeness is Completeness.WHOLE:
        completeness = Completeness.UNSURE
    cue = floor.cue(utterance, meaning)
    said_nothing = meaning == Meaning(text, explained=explained) and not begun
    if said_nothing and cue is Cue.WORDS and completeness is not Completeness.PARTIAL:
        meaning = replace(
            meaning, settled=False
        )  # "can I come in": every word is common, yet it asks something
    words = sum(not re.fullmatch(FILLER, word) for word in utterance.spoken)
    return replace(meaning, completeness=completeness, cue=cue, words=words)


def _values(
    utterance: Utterance,
    meaning: Meaning,
    intents: list[Intent],
    expectation: Expectation,
    now: datetime,
    site: SiteTerms,
) -> tuple[Meaning, People, bool]:
    kind, offers = expectation.kind, expectation.offers
    disputed = take_disputes(utterance)
    yes = False if disputed else read_yes_no(utterance, kind == "yes_no")
    seeking = Intent.REACH in intents
    one_word_topic = len(utterance.words) == 1 and find_topic(utterance, site.topics)
    people = take_people(utterance, kind == "name" and not seeking and not one_word_topic)

    mentions = find_entries(utterance, site.directory, kind == "department" or seeking)
    topic = find_topic(utterance, site.topics)
    if topic and kind != "open" and any(set(topic.positions) <= set(m.positions) for m in mentions):
        topic = None
    for mention in [*mentions, topic] if topic else mentions:
        for position in mention.positions:
            utterance.blank(*utterance.span(position))

    choice = take_place(utterance, offers) if offers and kind != "birth_date" else None
    digits = read_digits(utterance, False, ()) if kind != "digits" else None
    born, begun = read_birth_dates(utterance, kind == "birth_date", site.day_first, now.date())
    begun = kind == "birth_date" and (begun or bool(born and _YEAR_BEGUN.search(utterance.text)))
    if kind == "digits":
        digits = read_digits(utterance, True, expectation.lengths)
    when = read_when(utterance, kind in ("when", "choice"), site.day_first, now)

    fits = fitting(when, offers) if when else []
    if choice is None and len(fits) == 1:
        choice = fits[0]
    entries = choose_entries(utterance, mentions)
    if kind == "yes_no" and (when or born or digits or entries):
        if when and offers and not fits:
            yes = None if yes else False
        elif yes is None and not set(intents) - {*_PLEASANTRIES} and _CHANGES.search(utterance.text):
            yes = False
    if yes and {Intent.DONT_KNOW, Intent.STOP, Intent.REPEAT} & {*intents}:
        yes = None
    meaning = replace(
        meaning,
        yes=yes,
        birth_dates=born,
        name=people.patient,
        caller_name=people.caller,
        relation=people.relation,
        digits=digits,
        entries=entries,
        topic=topic.ids[0] if topic else None,
        when=when,
        choice=choice,
        disputed=disputed,
    )
    return meaning, people, begun


def _intent(meaning: Meaning, intents: list[Intent], expectation: Expectation) -> Intent | None:
    asked = [intent for intent in intents if intent not in _PLEASANTRIES]
    answered = (
        meaning.birth_dates or meaning.digits or meaning.when or meaning.entries or meaning.choice is not None
    )
    if asked[:1] == [Intent.DONT_KNOW] and (answered or meaning.topic):
        asked = asked[1:]
    if asked[:1] == [Intent.OPERATOR] and meaning.entries and "operator" not in meaning.text.lower():
        return Intent.REACH
    if asked[:1] == [Intent.BOOK] and expectation.kind == "yes_no" and meaning.yes and not answered:
        return Intent.BOOK if not expectation.offers else None
    if asked:
        return asked[0]
    if meaning.topic:
        return Intent.QUESTION
    if expectation.kind == "open" and meaning.settled and (meaning.entries or meaning.when):
        return Intent.BOOK if meaning.when else Intent.REACH
    if answered or not meaning.settled or (expectation.kind == "name" and meaning.name):
        return None
    if expectation.kind == "yes_no" and meaning.yes is not None and Intent.WAIT not in intents:
        return None
    return intents[0] if intents else None
