"""Runs the Korean grammars over one utterance. Each takes its syllables, so their order matters."""

from dataclasses import replace
from datetime import datetime

from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.languages.ko import floor
from appliance.languages.ko.birth_dates import read_birth_dates
from appliance.languages.ko.choices import take_other_times, take_place
from appliance.languages.ko.digits import read_digits
from appliance.languages.ko.directory import find_entries, take_entry, take_topic
from appliance.languages.ko.masking import mask
from appliance.languages.ko.names import take_people
from appliance.languages.ko.requests import guess_intent, take_disputes, take_intents
from appliance.languages.ko.switching import requested_language
from appliance.languages.ko.urgency import is_unexplained_account, read_urgency
from appliance.languages.ko.utterance import Utterance, phrases
from appliance.languages.ko.when import read_when
from appliance.languages.ko.words import unexplained
from appliance.languages.ko.yes_no import is_hedged, read_yes_no
from appliance.languages.protocol import SiteTerms
from appliance.languages.shared.settling import (
    PLEASANTRIES,
    TASKS,
    gives_value,
    settled_intent,
    settled_yes,
    with_choice,
    with_urgency,
)
from appliance.turns.evidence import Cue

_CHANGES = phrases("말고|대신|차라리|바[꿔꾸]|변경|더(?:좋|낫|나[을아]|편)|아니|근데|그런데|어때|어떨까")
_NAMES_OPERATOR = phrases("상담[원사]|교환|안내원")
_WH_WORD = phrases("언제|몇|어디|얼마|어떻게")
_VAGUE = PLEASANTRIES | {Intent.DONT_KNOW, Intent.STOP, Intent.HELP, Intent.GOODBYE, Intent.CLINICAL}
_OTHER_BUSINESS = (*TASKS[1:], Intent.OUT_OF_SCOPE, Intent.CLINICAL, Intent.QUESTION)
_NEGATION = phrases("[안못않없]")
_ONLY_ENDING = phrases("(?:_|이?요|입니다|이에요|예요|좀|부탁[가-힣]{0,4}|주세요|[으]?로|네|예)*+")
# Syllables that may go unread beside a value, and beside a request, which often comes with its reason.
_SPARE, _SPARE_IN_GUESS, _SPARE_IN_REQUEST = 1, 4, 8


def read(text: str, expectation: Expectation, now: datetime, site: SiteTerms) -> Meaning:
    text, kind = mask(text), expectation.kind
    lengths = (6, 8) if kind == "birth_date" else expectation.lengths
    utterance = Utterance(text, kind in ("digits", "birth_date"), lengths)
    if floor.is_noise(utterance):
        return Meaning(text, cue=Cue.NOISE)
    intents = take_intents(utterance)
    disputed = take_disputes(utterance, kind == "open" and bool(expectation.offers))
    meaning, misheard = _read_places(utterance, expectation, site, Intent.REACH in intents)
    meaning, begun = _read_numbers(utterance, expectation, now, replace(meaning, disputed=disputed))
    named = kind == "name" and PLEASANTRIES.issuperset(intents) and not meaning.topic
    people = take_people(utterance, named, kind in ("birth_date", "digits") or bool(meaning.birth_dates))
    yes = read_yes_no(utterance, expectation)
    meaning = replace(
        meaning,
        name=people.patient,
        caller_name=people.caller,
        relation=people.relation,
        yes=False if disputed and (kind != "open" or expectation.offers) else yes,
        settled=not people.doubtful,
    )
    changes = bool(_CHANGES.search(utterance.text))
    meaning = replace(meaning, yes=settled_yes(meaning, expectation, intents, changes))
    meaning = _with_intent(utterance, expectation, meaning, intents)
    if meaning.intent is Intent.REACH and misheard:
        meaning = replace(meaning, confident=False)  # a transfer has no read-back
    ordinary = _is_ordinary(utterance, meaning, intents, asked=kind != "open")
    urgency = read_urgency(utterance, ordinary)
    meaning = with_urgency(meaning, urgency)
    cue = floor.cue(utterance, meaning)  # before the weakest doubt, which a television could raise
    aimless = kind == "open" and meaning.intent not in _OTHER_BUSINESS and not meaning.disputed
    if not (urgency or ordinary) and is_unexplained_account(utterance, aimless):
        meaning = with_urgency(meaning, Intent.MAYBE_URGENT)
    return replace(
        meaning,
        text=text,
        hedged=is_hedged(utterance),
        completeness=floor.completeness(utterance, meaning, expectation, begun),
        cue=cue,
        words=floor.count_words(utterance),
    )


def _is_ordinary(utterance: Utterance, meaning: Meaning, intents: list[Intent], asked: bool) -> bool:
    """Whether the turn has a plain purpose, which accounts for any talk of bodies and illness in it."""
    books = meaning.intent is Intent.BOOK and meaning.confident and "예약" in utterance.text
    asks = meaning.topic or books or not _VAGUE.issuperset(intents) or requested_language(utterance.written)
    return bool(asks or (gives_value(meaning) and unexplained(utterance.rest) <= _SPARE * asked))


def _read_places(
    utterance: Utterance, expectation: Expectation, site: SiteTerms, seeking: bool
) -> tuple[Meaning, bool]:
    """With whether the directory entry only sounds like what was said."""
    mentions = find_entries(utterance, site.directory, seeking or expectation.kind == "department")
    topic = take_topic(utterance, site.topics, mentions)
    entry = take_entry(utterance, mentions)
    return Meaning(entries=entry.ids if entry else (), topic=topic), bool(entry and not entry.exact)


def _read_numbers(
    utterance: Utterance, expectation: Expectation, now: datetime, meaning: Meaning
) -> tuple[Meaning, bool]:
    """With whether a birth date was begun and not finished."""
    kind, offers = expectation.kind, expectation.offers
    choice = take_place(utterance, offers) if offers and kind not in ("birth_date", "digits") else None
    born, begun = read_birth_dates(utterance, kind == "birth_date", now.date())
    digits = read_digits(utterance, kind == "digits", expectation.lengths)
    when = read_when(utterance, kind in ("when", "choice"), now)
    if offers and not when and choice is None:
        when = take_other_times(utterance, offers, now)
    found = replace(meaning, choice=choice, birth_dates=born, digits=digits, when=when)
    return with_choice(found, expectation), begun


def _with_intent(
    utterance: Utterance, expectation: Expectation, meaning: Meaning, intents: list[Intent]
) -> Meaning:
    kind, rest = expectation.kind, utterance.rest
    asks = meaning.topic or not PLEASANTRIES.issuperset(intents)
    left = unexplained(rest)
    spare = _SPARE_IN_REQUEST if asks else _SPARE * (gives_value(meaning) and not _NEGATION.search(rest))
    meaning = replace(meaning, settled=meaning.settled and left <= spare)
    if (
        kind == "open"
        and meaning.yes is False
        and not expectation.offers
        and (left or asks or meaning.relation)
    ):
        # A no to "anything else?" ends the call, and most sentences with 없어요 in them are not that.
        meaning = replace(meaning, yes=False if Intent.GOODBYE in intents else None)
    intent = settled_intent(meaning, kind, intents, bool(_NAMES_OPERATOR.search(utterance.text)))
    answers = kind != "open" and (gives_value(meaning) or meaning.yes is not None)
    if asks or answers or meaning.disputed or intent is Intent.WAIT:
        return replace(meaning, intent=intent)
    guess, confident = guess_intent(utterance)
    if guess and not (guess is Intent.QUESTION and intent is Intent.BOOK and not _WH_WORD.search(rest)):
        # A complaint with a department or a day beside it asks to be seen.
        confident = confident or (guess is Intent.BOOK and bool(meaning.entries or meaning.when))
        return replace(
            meaning, intent=guess, confident=confident, settled=confident and left <= _SPARE_IN_GUESS
        )
    if intent is Intent.REACH and not _ONLY_ENDING.fullmatch(rest):
        intent = None  # "피부과 때문에요" may want a booking, so the caller is asked
    found = intent or gives_value(meaning) or meaning.yes is not None or meaning.relation
    return replace(meaning, intent=intent, settled=meaning.settled and bool(found or len(rest) < 6))
