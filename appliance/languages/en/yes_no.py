"""Yes and no. A yes can book an appointment, so any doubt makes it no answer at all."""

import re

from appliance.languages.en.utterance import Utterance, phrases

_TRUE = (
    r"right|correct|true|accurate|valid|okay|alright|fine|good|great|perfect|affirmative|the truth|the case|"
    r"factual|proper|it|me|the one|what i (?:want(?:ed)?|said|meant|asked for)"
)
_HEDGE = r"(?: (?:quite|really|exactly|at all|entirely|very|be|been|seem|sound|look|going to|a))*"
_KINDS = {
    "idiom": r"no (?:problem|worries|doubt|objections?)|why not|not (?:wrong|false|incorrect|a problem|bad)|"
    r"(?:do|would) not mind|can not wait|could not agree more",
    "no": r"no+(?! one| idea| longer| later| earlier| preference)(?: good| way)?|nope|nah|naw|"
    rf"nay|negative|negatory|not{_HEDGE} (?:{_TRUE}|work|do|so|suit)|wrong|incorrect|false|untrue|inaccurate|"
    r"invalid|erroneous|disagree|not (?:agree|really|quite|exactly|at all|that|this|now|yet|today|necessary|"
    r"interested|a chance|at th\w+ (?:time|moment))|never(?! mind)|i (?:will )?pass|decline|"
    r"(?:do|would|can) not (?:think|believe|say)(?: so| that| it| this)?(?: (?:is|was|will|would)(?: be)?)?"
    rf"(?: (?:{_TRUE}|works?))?|do not (?:want|like|need|book|do|cancel|bother|confirm)"
    r"(?: (?:that|it|to|this))?|"
    r"(?:absolutely|certainly|definitely|of course|rather|prefer|guess|afraid|seems|better|probably|"
    r"think) not|"
    r"neither|none(?: of (?:those|them|these))?|nothing(?: else| more)?$|"
    r"(?:i|it|that|he|she|we) (?:am|is|do|does|did|was|have|has|will|would|can|are) not$|please do not",
    "done": r"(?:that|it|this) (?:is|was|will be|would be|should be) (?:all|everything)"
    r"(?! (?:right|correct|good|true|fine))|"
    r"i am (?:all )?(?:good|set|done)(?! (?:with|for|to))|nothing (?:else|more)",
    "yes": r"yes+|yeah*|yea+[hp]?|yep+|yup|ya+h?|aye|yessir",
    "agree": r"(?<!not )(?<!make )(?<!you )sure(?: thing)?|absolutely|definitely|certainly|"
    r"of course|indeed|exactly|"
    r"precisely|affirmative|correct|true|accurate|valid|confirmed|confirm(?: it| that)?$|i (?:can )?confirm|"
    r"agreed?|"
    r"approved?|accept(?:ed|able)?|positive$|the truth|you (?:got it|bet|are right)|go (?:ahead|for it)|"
    r"(?:please|let us) do(?: it| that| so)?$|(?:do|book|take) (?:it|that)|spot on|by all means|10 4|roger|"
    r"i (?:think|believe|guess|suppose) so|(?:that|it) (?:is|seems|sounds|looks) (?:all |about )?right|"
    r"^(?:i|it|he|she) (?:do|am|is|did|would|have|will|can)$|i would (?:like that|love (?:that|to))$",
    "weak": r"okay|alright|fine|perfect|great|good|excellent|wonderful|lovely|awesome|fantastic|cool|"
    r"super|mhm|brilliant|right(?! now| away)|works|(?:will|would|should) (?:work|do)|suits(?: me)?|"
    r"makes sense|"
    r"that is (?:it|me|the one)|^please$",
}
_POLARITY = phrases(*(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))
_RESERVATION = phrases(
    r"but(?! thank)|except|however|although|though|only if|unless|as long as|provided|wait|hold on|hang on|"
    r"instead|rather|change|not|maybe|before (?:you|we|that)|2nd thoughts?|"
    r"if(?! (?:you (?:could|would|can|please)|possible|that is))"
)
_MISHEARD = {"know": False, "now": False, "noh": False, "note": False, "nor": False} | dict.fromkeys(
    ("yas", "yass", "yis", "yus", "yesh", "yez", "yeh", "jess", "guess"), True
)
_ASKS = re.compile(
    r"\b(?:is|are|was|does|did|will|would) (?:that|it|this|you)\b|\b(?:if|whether|what|which|how)\b"
)


def read_yes_no(utterance: Utterance, expected: bool) -> bool | None:
    """Reads the whole text, and then marks its words as taken."""
    text = utterance.text
    if expected and text in _MISHEARD:
        utterance.blank(0, len(text))
        return _MISHEARD[text]
    answer: bool | None = None
    end = 0
    for match in _POLARITY.finditer(text):
        kind = match.lastgroup
        if kind in ("weak", "agree") and not _stands_as_answer(utterance, match):
            continue
        if "_" in utterance.rest[slice(*match.span())] and kind != "done":
            continue
        if kind == "done":
            answer = answer or False
        elif kind == "no":
            answer = False
        elif kind == "yes" or not end:
            answer = True
        elif kind == "agree" and answer is False:
            # "No, that's right" could mean either.
            answer = None if re.search("right|correct|ahead", match[0]) else False
        end = end or match.end()
        last = match
        utterance.blank(*match.span())
    if answer:
        since = last.end() if last.lastgroup == "yes" else end
        unread = _POLARITY.sub(lambda m: " " * len(m[0]), text)
        if _RESERVATION.search(unread, since) or re.search(
            r"\b(?:maybe|not|if|(?:and|you|now) (?:say|answer|output))\b", unread[:end]
        ):
            return None
    return answer


def is_hedged(utterance: Utterance) -> bool:
    return bool(_RESERVATION.search(utterance.text)) or "no" in utterance.words


def _stands_as_answer(utterance: Utterance, match: re.Match[str]) -> bool:
    """ "Good" in "I need a good doctor" and "correct" in "is that correct?" agree to nothing."""
    start = max((offset for offset in utterance.marks if offset < match.start()), default=0)
    before, after = utterance.text[start : match.start()], utterance.text[match.end() :].split()
    if _ASKS.search(before) or re.search(r"\b(?:not|never)\b", before):
        return False
    describes = re.search(r"\b(?:a|the|my|his|her|your|to) $", before) and not utterance.marks.get(
        match.end()
    )
    return not (describes and after and after[0] not in ("statement", "answer", "true", "yes"))
