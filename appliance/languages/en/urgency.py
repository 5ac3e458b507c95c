"""Whether a turn is urgent: danger signs, less those that are denied, long past or figures of speech."""

import re

from appliance.dialogue.meaning import Intent
from appliance.languages.en.calendar import MONTH
from appliance.languages.en.danger_signs import DOUBTFUL, EMERGENCY, SELF_HARM
from appliance.languages.en.utterance import Utterance, phrases

_SERVICE = (
    r"(?:clinic|unit|ward|cent(?:er|re)|class(?:es)?|course|training|prevention|awareness|support|group|"
    r"survivors?|"
    r"risk|records?|bereavement|rehab\w*|nurse|team|specialist|program|research|study|leaflet|poster|"
    r"brochure|workshop|screening|"
    r"follow ?up|"
    r"review|check ?up|appointment|medication|medicine|bill|contact|kits?|hazards?|plan|recovery|fee|"
    r"charges?|ride|detectors?)"
)
_THING = (
    r"(?:phone|battery|car|computer|laptop|website|site|portal|app|system|line|printer|roof|deal|plans?|"
    r"hair|screen)"
)
_HARMLESS = phrases(
    r"(?:chest pain|heart attack|stroke|seizure|suicide|self ?harm|overdose|choking|emergency|ambulance|cpr|"
    r"anaphylaxis|"
    rf"head injury|asthma attack|drowning|carbon monoxide|cardiac arrest)(?: and \w+| reversal)? {_SERVICE}",
    r"choking on (?:these |your |the )?(?:prices?|costs?|bills?|fees|paper)|bleeding (?:me|us) dry|"
    r"(?:bereaved by|lost~to) suicide",
    r"(?:(?:nearly|almost|about|practically) (?:had|gave \w+|have)|(?:give|gave|giving) me) an? "
    r"(?:heart attack|stroke|fit|seizure)",
    r"(?:nearly|almost) (?:died|fainted|passed out|choked|collapsed)"
    r"(?= when i (?:saw|read|heard|opened|got))",
    r"dying (?:to|for|of (?:boredom|thirst|hunger|embarrassment))|"
    r"die (?:of|from) (?:embarrassment|boredom|shame)|"
    r"drowning in (?:\w+work|bills|debt|work|forms|\w+ bills)",
    rf"{_THING}(?: (?:is|has|just|will|keeps|was|about|going|to|crashed|froze|and|not))* "
    r"(?:dying|die|collapsed|not (?:wak|respond)\w+|(?:gone|going|turning) gr[ae]y)",
    r"chest (?:x ?ray|scan|ct|clinic|infection|physio\w*|freezer)|off my chest|blood pressure|"
    r"lots? of blood (?:tests?|work)",
    r"in labou?r relations|not wake up (?:early|in time|before|until)",
    r"choked up|die if i (?:have|hear|get)|(?:if|when|case) (?:there is|i have|it is|of) an emergency|"
    r"breath(?:e|ing) (?:\w+ )?(?:through|out of) (?:my|his|her|one|1) (?:nose|nostril)|"
    r"(?:got|been|was) shot down|passed out (?:the |some )?(?:flyers|leaflets|forms)",
)
_DENIED = re.compile(
    r"\b(?:no|not|nothing|never|without|nor|denies|nobody is|no one is)"
    r"(?: (?:have|having|had|got|any|an?|been|feeling|feel|in|currently|really|actually|like|going|want|to|"
    r"experiencing|more|need|for|at all|(?:chest )?\w+ or))* $"
)
_OVER = phrases(
    r"(?:years?|months?|weeks?) (?:ago|back)|(?:a while|long|some time) (?:ago|back)|"
    r"last (?:year|month|week|spring|summer|fall|autumn|winter)",
    rf"(?:in|last|back in) (?:{MONTH}|(?:19|20) ?\d\d|the past|the (?:spring|summer|fall|winter))|"
    r"history of|used to|as a (?:child|kid|teen\w*)",
    r"recover(?:ing|ed|y)|follow(?:ing)? ?up|discharged|died (?:of|from|by)|passed away|survivor|runs in|"
    r"risk of|rehab\w*",
    r"(?:after|since|from|for|about) (?:my|his|her|the|an?) (?:\w+ )?"
    r"(?:heart attack|overdose|cardiac arrest|head injury)",
    r"(?:what are|learn|know|about) the (?:\w+ )?(?:signs|symptoms)|in case|"
    r"(?:if|when|whenever) (?:i|someone|somebody) (?:ever|see|give|run|climb)",
    r"(?:class|course|training|leaflet|report|article|poster|talk|workshop|information) (?:on|about|for)",
)
_NOW = phrases(
    r"(?:right |and |but |is )now|now (?:i|he|she|it)|(?<!see me )(?<!seen )again|still|today|tonight|"
    r"this morning|just (?:now|started)|at the moment|since (?:last|yesterday|\w+day)|"
    r"(?:minutes?|hours?) ago|same"
)
_ONGOING = re.compile(
    r"\b(?:can not|having|(?:is|am|are) (?:not )?\w+ing|not \w+ing|will not|wants?|going to)\b"
)
_RECURRING = phrases(
    r"sometimes|occasional(?:ly)?|now and then|on and off|for (?:\w+ ){0,3}(?:weeks|months|years)|"
    r"on (?:hills|stairs)|a (?:bit|little)|mild|slight(?:ly)?"
)
_CLAUSE = re.compile(r" (?:and|but|so|because) ")
_PRESENT = r"(?:am|is|are|have(?! had| been seen)|has(?! had)|feels?|feeling|hurts|keeps?)"
_HAPPENING = re.compile(
    rf"\b(?:{_PRESENT}|having|can not|not \w+ing|wants?|going to|gone|send|need|took|taken)\b"
)
_LEADS_UP = re.compile(
    r"\w(?<!you) (?:am|is|are|has|have|got|having|feels?|feeling|just|keeps?|wants? to|going to)"
    r"(?: (?:an?|some|been|had|really|very|bad|severe|terrible))* $"
)
_ABOUT_IT = re.compile(r"\b(?:history of|recover\w+|signs|symptoms|risk of|about|after)\b")
_SHORT_TURN = 5  # words; nobody says "heart attack" on its own in passing


def read_urgency(utterance: Utterance) -> Intent | None:
    """Takes no words. A sign that is only mentioned, or comes and goes, is left in doubt for the LLM."""
    text = _HARMLESS.sub(lambda match: "_" * len(match[0]), utterance.text)
    doubt, sure = False, None
    for intent, signs in ((Intent.SELF_HARM, SELF_HARM), (Intent.EMERGENCY, EMERGENCY), (None, DOUBTFUL)):
        for sign in signs.finditer(text):
            lead = _clause_before(utterance, sign)
            if _is_denied(utterance, sign) or _is_over(text, lead, sign[0]):
                continue
            plain = (
                len(utterance.words) <= _SHORT_TURN or _HAPPENING.search(sign[0]) or _LEADS_UP.search(lead)
            )
            recurring = intent is not Intent.SELF_HARM and _RECURRING.search(text) and not _NOW.search(text)
            if intent and plain and not recurring:
                sure = intent  # harm already done is an emergency first
            doubt = True
        text = signs.sub(lambda match: "_" * len(match[0]), text)
    return sure or (Intent.MAYBE_URGENT if doubt else None)


def _clause_before(utterance: Utterance, sign: re.Match[str]) -> str:
    starts = [joint.end() for joint in _CLAUSE.finditer(utterance.text, 0, sign.start())]
    start = max([0, *starts, *(offset for offset in utterance.marks if offset < sign.start())])
    return utterance.text[start : sign.start()]


def _is_denied(utterance: Utterance, sign: re.Match[str]) -> bool:
    denial = _DENIED.search(utterance.text, 0, sign.start())
    if not denial or utterance.broken(denial.start(), sign.start()):
        return False
    # In "no I can't breathe" the "no" answers our question; the recogniser may not write the comma.
    answers = _ONGOING.search(sign[0]) or re.match(r"(?:i|he|she|it|this) ", sign[0])
    return not (denial[0] == "no " and answers)


def _is_over(text: str, lead: str, sign: str) -> bool:
    """Told as history. A sign in the present tense stays one, whatever history comes with it."""
    if not _OVER.search(text) or _NOW.search(text) or _ONGOING.search(sign):
        return False
    present = re.search(rf"\b{_PRESENT}\b", " ".join([*lead.split()[-3:], sign]))
    return not present or bool(_ABOUT_IT.search(lead))
