"""What the words say about whose turn it is."""

import re

from appliance.dialogue.meaning import URGENT, Expectation, Intent, Meaning
from appliance.languages.en.requests import HOLD
from appliance.languages.en.utterance import FILLER, Utterance, phrases
from appliance.languages.shared.floor import COMMANDS, of_command, of_digits, of_value, tempered
from appliance.languages.shared.text import TRAILING_OFF
from appliance.turns.evidence import Completeness, Cue

# What recognisers write for a cough, a sneeze or a dog.
_NOISE = re.compile(
    r"(?:(?:you|a+h? ?t?cho+|a?hem|cough\w*|sneez\w+|sniff\w*|(?:ha|he|hah|heh){2,}|ha|woof|bark|meow|beep|"
    r"ugh|argh|phew|pf+t*|sh+|tsk|wa+h+|music|applause|laughter|blank audio|"
    r"thank(?:s| you) for watching|(?:please |like and )?subscribe)(?: |$))*"
)
_BACKCHANNEL = re.compile(
    r"(?:(?:mhm|h+m+|m+|yes|yeah|yea|yep|yup|ya|okay|alright|right|sure|i see|i know|got it|gotcha|good|"
    r"great|fine|cool|"
    r"nice|oh|ooh|ah|aha|wow|really|exactly|true|of course|indeed|perfect|lovely|understood|i understand|"
    r"go on|"
    r"thanks|thank you|that is (?:right|good|great|fine|true)|sounds good|(?:that )?makes sense|uh|um)"
    r"(?: |$))+"
)
_STOP = phrases(r"no(?! problem| worries)|nope|nah|wrong|excuse me|sorry|actually|hello|hey|help|cancel")
_OPENER = re.compile(r"(?:i am )?sorry|excuse me|what")  # asks for a repeat, or opens a turn
_QUESTION = phrases(r"wh(?:at|en|ere|ich|o|ether)|how|tell me|(?:do|does|is|are|can|could) (?:you|i|there)")
_ENDS_HOLDING = phrases(
    rf"(?:{HOLD})(?: (?:please|okay|here|sorry|thanks|now|for me|a (?:second|minute|moment)|while i .*))*$"
)
_NEVER_LAST = phrases(
    r"(?:and|or|but|because|cause|if|the|an?|my|your|our|their|its|than|whether|unless|although|very|"
    r"doctor'?s|"
    r"mr|mrs|ms|every|also|plus|double|triple|area code|i|we|he|she|they|between|until|"
    r"(?<!think )(?<!guess )(?<!believe )(?<!hope )(?<!suppose )(?<!or )(?<!do )so|i mean|you know|"
    r"(?:^|(?<=and )|(?<=okay )|(?<=yeah )|(?<=yes ))well|"
    r"let us say|(?:how|what) about|make (?:it|that)|(?:name|number|birth|birthday|address|code) is|quarter|"
    r"half|past)$"
)
_SELDOM_LAST = phrases(
    r"(?:to|of|for|with|at|on|in|from|about|by|as|into|around|after|before|is|are|was|am|be|have|has|had|"
    r"would|"
    r"will|can|could|should|like|want|need|wondering|calling|trying|looking|just|actually|maybe|next|this|"
    r"his|some|"
    r"get|make|got|been|it is like|can you|could you|would you|when|where|which|to see|to know|to ask|born|"
    r"not|that is|my \w+ is)$"
)
_STRANDED = phrases(
    r"(?:come|coming|came|go|going|carry|move|log|sign|check|walk|drop|pop|fit \w+|book \w+|squeeze \w+|"
    r"get) (?:in|on|by)$",
    r"(?:what|who|where|which|anything|whatever)(?: \S+){2,8} "
    r"(?:with|for|at|about|from|in|on|is|are|have|got|be)$",
    r"(?:who|where)(?: \S+){2,6} to$|(?:week|day|\w+day) after(?: next)?$|(?:\d|\d am|the am)$|"
    r"(?:do|about|with|at|for) this$",
    r"^(?:yes|yeah|no|sure)(?: \w+)? (?:i|it|that|he|she|we|you) "
    r"(?:is|are|was|am|have|has|would|will|can|do|does)(?: not)?$",
    r"(?:love to|(?:why|\w+ly|guess|rather|course|afraid|or) not|(?:know|aware|think) of|"
    r"(?:as|like|than) this)$",
)
_PHONE_NUMBER = 10
_SHORTER_NUMBERS = (4, 5, 7)  # a last four, a ZIP code, a local number: or the start of a longer one


def is_noise(utterance: Utterance) -> bool:
    return bool(_NOISE.fullmatch(" ".join(utterance.spoken)))


def cue(utterance: Utterance, meaning: Meaning) -> Cue:
    spoken = " ".join(utterance.spoken)
    if meaning.intent in URGENT:
        return Cue.URGENT
    if utterance.spoken[-1] in ("uh", "um") and _BACKCHANNEL.fullmatch(spoken):
        return Cue.FILLER
    if not utterance.words and not re.search(r"\b(?:h+m+|mm+|ah)\b", spoken):
        return Cue.FILLER
    if _BACKCHANNEL.fullmatch(spoken):
        return Cue.BACKCHANNEL
    if meaning.intent in COMMANDS or meaning.intent is Intent.WAIT or _STOP.search(utterance.text):
        return Cue.STOP
    return Cue.FILLER if utterance.text in ("so", "and", "well", "i", "but") else Cue.WORDS


def completeness(
    utterance: Utterance, meaning: Meaning, expectation: Expectation, begun: bool
) -> Completeness:
    """`begun` is true when a grammar stopped part of the way through a value."""
    text = utterance.text
    if meaning.intent in (Intent.EMERGENCY, Intent.SELF_HARM):
        return Completeness.WHOLE
    if _ENDS_HOLDING.search(text):
        return Completeness.HOLD
    if begun or not text or re.fullmatch(FILLER, utterance.spoken[-1]):
        return Completeness.PARTIAL
    found = _of_value(meaning, expectation)
    taken = utterance.rest.endswith("_")
    if _NEVER_LAST.search(text) and not (taken and found is not Completeness.PARTIAL):
        return Completeness.PARTIAL
    if _SELDOM_LAST.search(text) and not taken and not _STRANDED.search(text):
        return Completeness.PARTIAL
    found = Completeness.UNSURE if _OPENER.fullmatch(text) else of_command(meaning) or found
    found = found or _of_sentence(utterance, meaning)
    return tempered(found, meaning, utterance.written.endswith(TRAILING_OFF))


def _of_value(meaning: Meaning, expectation: Expectation) -> Completeness | None:
    match expectation.kind:
        case "birth_date" if meaning.birth_dates and meaning.birth_dates[0].year == 2000:
            return Completeness.FINISHED
        case "digits" if meaning.digits:
            usual = (*_SHORTER_NUMBERS, _PHONE_NUMBER, _PHONE_NUMBER + meaning.digits.startswith("1"))
            return of_digits(meaning.digits, expectation.lengths or usual)
        case "name" if meaning.name:
            return Completeness.WHOLE if " " in meaning.name else Completeness.PARTIAL
    return of_value(meaning, expectation)


def _of_sentence(utterance: Utterance, meaning: Meaning) -> Completeness:
    asks = meaning.settled or utterance.written.endswith("?") or _QUESTION.search(utterance.text)
    if meaning.intent is Intent.QUESTION and not asks:
        return Completeness.UNSURE  # "my address is..." only mentions a topic
    if meaning.intent not in (None, Intent.GREETING, Intent.WAIT):
        return Completeness.FINISHED
    states = meaning.settled and (meaning.yes is False or meaning.when or meaning.disputed)
    if states or (len(utterance.words) > 3 and utterance.written.endswith("?")):
        return Completeness.FINISHED
    introduced = meaning.intent is Intent.GREETING or meaning.name or meaning.caller_name or meaning.relation
    return Completeness.PARTIAL if introduced and meaning.settled else Completeness.UNSURE
