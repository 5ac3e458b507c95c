"""What the caller asks for, where the wording leaves no doubt."""

import re

from appliance.dialogue.meaning import Intent, Kind
from appliance.languages.en.utterance import Utterance, phrases
from appliance.languages.shared.settling import DECLINABLE, TASKS

_VISIT = (
    r"(?:app\w{2,5}ments?|appt|booking|reservations?|visit|check ?up|consult(?:ation)?|physical|follow ?up|"
    r"exam)"
)
_DOCTOR = (
    r"(?:doctors?|physician|specialist|gp|practitioner|surgeon|"
    r"\w+(?:ologist|iatrist|ician|opedist|therapist))"
)
_PERSON = (
    r"(?:person|human(?: being)?|some ?one|some ?body|any ?one|any ?body|staff|agent|manager|supervisor|"
    r"people)"
)
_MACHINE = r"(?:(?:ro|chat ?)?bot|machine|computer|recording|ai|a i|artificial|automated|program)"
_TALK = r"(?:speak|talk)(?:ing)?"
_LANGUAGES = (
    "spanish|espanol|french|chinese|mandarin|cantonese|korean|vietnamese|russian|arabic|portuguese|italian|"
    "german|japanese|polish|hindi|urdu|punjabi|bengali|tagalog|creole|somali|"
    "farsi|greek|turkish|ukrainian|dutch"
)
_MEDICINE = (
    r"(?:medicines?|medications?|meds|pills?|tablets?|antibiotics?|painkillers?|ibuprofen|tylenol|advil|"
    r"aspirin|"
    r"paracetamol|acetaminophen|insulin|warfarin|inhaler|steroids?|blood thinners?)"
)

HOLD = (
    r"(?:hold|hang) on|hold (?:please|the line)|please hold|bear with me|stand by|"
    r"(?<!not )(?<!the )(?<!long )wait(?! (?:time|list|for|until|till|that long)\b)|"
    r"(?:just|give me|gimme|wait|hold on|hang on|need)(?: for)? (?:a|one|1|2|a few) "
    r"(?:sec(?:ond)?s?|moments?|minutes?|min|mo|bit|tick)|(?<!in )(?:one|^a) (?:sec(?:ond)?|moment|minute)|"
    r"(?:let me|lemme|i (?:need|have) to|i will)(?: just| go(?: and)?)? "
    r"(?:see$|think(?: about (?:it|that))?|check(?: that| on that)?$|look(?: (?:it|that) up)?$|"
    r"ask (?:my \w+|him|her)|"
    r"(?:check|find|get|grab|look at|look for|look up|pull up) "
    r"(?:it|that|(?:my|a|his|her) (?!app|\w+ing\b)\w+)"
    r"(?: card| number)?)|let us see$|i am (?:still )?(?:looking|checking|thinking)$|be right back"
)

# In order of precedence: each takes its words before the next is tried, and the first found is the intent.
_WORDINGS = {
    Intent.ROBOT: (
        rf"(?:are your?|is (?:this|that)|am i {_TALK} (?:to|with)|(?:if|that|know) you are|you (?:are|sound))"
        rf"(?: (?:a|an|just|really|actually|not|like|some|kind|of|real|actual|live))* "
        rf"(?:{_MACHINE}|real|human(?: being)?|person|alive)"
        rf"(?: or~(?:{_MACHINE}|person|human|real|fake|not))?",
        rf"(?:who|what) (?:are you|is this|am i {_TALK} (?:to|with))$|you~a {_MACHINE}",
    ),
    Intent.INTERPRETER: (
        rf"interpret[eo]r|translat\w+|relay (?:service|call|operator)|tty|tdd|sign language|asl|i am deaf|"
        rf"(?:no|not~(?:speak|understand)(?: \w+)?|little|bad) english|english is not|{_LANGUAGES}|"
        r"(?:change|switch|set|another|different|other)~language|language setting|habl[ao]",
    ),
    Intent.FASTER: (
        rf"(?:{_TALK}|go|speech|voice|say)~(?:faster|quicker|more quickly)|^faster|speed(?: it| \w+ \w+)? up|"
        rf"too slow(?:ly)?|not {_TALK} so slow(?:ly)?|increase~(?:speed|pace|rate)|hurry up$|"
        r"pick up the pace",
    ),
    Intent.SLOWER: (
        rf"slower|(?:more|{_TALK}|say \w+|go|again|^)(?: \w+)? ?slowly|slow~down|slow your \w+|"
        rf"(?:^|(?:{_TALK}|going|you are|that (?:is|was))~)too (?:fast|quick(?:ly)?)|"
        rf"not(?: {_TALK})?(?: so| as)? fast|"
        r"(?:decrease|reduce|lower)~(?:speed|pace|rate)|^slow$",
    ),
    Intent.LOUDER: (
        r"louder|loudly|speak up|(?:turn|bring)~(?:it|volume|sound) up|turn up the \w+|"
        r"too (?:quiet|soft|faint)|"
        r"(?<!lower the )(?<!down the )volume(?! down)|(?:can not|barely|hardly) hear you|sound is too low",
    ),
    Intent.REPEAT: (
        r"repeat(?:ed)?(?! (?:prescription|visit|app\w+|test))|replay|"
        r"(?:say|hear|read|ask|tell|go over)~again|"
        r"come again|(?:one|1) more time|once more|pardon(?: me)?|say (?:that|it) over|say what|"
        r"what (?:did|was it) you~(?:say|said|ask)|what was (?:that|the (?:question|last \w+))(?: again)?|"
        r"(?:not(?: quite)? (?:hear|catch|get|understand)|missed) (?:that|you|it|what you~sa(?:id|y))|"
        r"(?:what|which) \w+ (?:did you say|was that)|what (?:were|are) (?:the|those|my) "
        r"(?:times|choices) again|did not (?:hear|understand)$|"
        r"^(?:i am )?(?:sorry|what|huh|excuse me|again|sorry what)(?: please)?$",
    ),
    Intent.START_AGAIN: (
        r"(?:start|begin)(?: it)?(?: all)? (?:again|over|from \w+(?: \w+)?)|restart|main menu",
    ),
    Intent.GO_BACK: (
        r"go back(?! to (?:see|work|school))|back up|(?:previous|last) (?:question|step)|^(?:back|undo)$",
    ),
    Intent.CALLBACK: (
        r"(?:call|ring|phone) (?:me |us )back|(?:a|for|request) call ?back|callback|(?:leave|take) a message|"
        rf"(?:{_PERSON}|nurse|doctor|them|they|you)(?: to| could| can| please)? (?:call|ring|phone) me"
        r"(?: back)?|"
        r"return my call|get back to me|give me a (?:call|ring)",
    ),
    Intent.CLINICAL: (
        r"(?:tests?|labs?|blood(?: ?work)?|scan|biopsy|x ray|mri|my|his|her|the) results?|"
        r"results? (?:of|from|back)|"
        rf"refills?|dos(?:e|es|age|ing)|side effects?|medical advice|(?:renew|repeat)~prescription|"
        r"(?:should|can|could|may|safe to|okay to|much|many|often)~"
        rf"(?:take|give|stop|mix|skip|double)~{_MEDICINE}|"
        # The recogniser garbles most drugs' names, but the question's shape is enough.
        r"how (?:much|many)(?! time| notice| (?:people|visitors|guests|children|kids))"
        r"(?: \S+){0,4} (?:should|can|may) (?:i|he|she|we) (?:take|give)|"
        rf"how (?:much|many) {_MEDICINE}|(?:ran|run|running) out of~{_MEDICINE}|what (?:should|can) i take|"
        r"is (?:it|that|this) (?:normal|contagious|infected|serious|cancer)|should i (?:be )?worr\w+",
    ),
    Intent.RESCHEDULE: (
        r"re ?schedul\w+|re ?book|re ?arrange|postpone|"
        rf"(?:move|change|switch|shift|push|delay)~{_VISIT}(?! time to)|"
        rf"{_VISIT}~(?:moved|changed)|{_VISIT}(?: \S+){{0,9}} (?:move|change) it|bring~forward|"
        r"(?:to|you|i) move it|"
        rf"(?:different|another) (?:day|time|date) for my {_VISIT}|(?:time|date|day) of my {_VISIT} changed",
    ),
    Intent.STOP: (
        r"cancel (?:that|this|what you|(?:\w+ ){0,3}(?:action|task|command|process|request|input))"
        r"(?! app| visit| book)",
        r"(?<!not )(?<!bus )(?<!to )stop(?: it| that| talking| speaking)?(?! \w+ing| by)|you to stop|"
        r"never ?mind|"
        r"forget (?:it|that|about it)|be quiet|shut(?: \w+ \w+)? up|that is enough|abort|halt|quit talking|"
        r"^(?:enough|quiet|silence|pause|quit|terminate)$",
        r"^(?:stopped|stops|stomp|stock|stuff|start|star|top|dot)$",  # "stop" with its hiss lost on the line
    ),
    Intent.CANCEL: (
        r"cancel\w*(?! (?:policy|fee|list))|call(?: it)? off|"
        rf"(?:get rid of|remove|delete|drop|undo|annul)~{_VISIT}|"
        r"(?:not|no longer)(?: be| going to)?(?: able to)? "
        rf"(?:make|keep|attend|need|come to|coming to)~{_VISIT}|"
        rf"{_VISIT}~(?:no longer|not) (?:needed|necessary|required)",
    ),
    Intent.LOOK_UP: (
        rf"(?:when|what time|what day|what date|where) (?:is|was|are) (?:my|his|her|our|the)~{_VISIT}|"
        rf"(?:when|what time|what day) (?:my|his|her|our)~{_VISIT} (?:is|was)|"
        r"(?:check(?! in| up)|confirm|verify|look up|forgot(?:ten)?|remind me)~"
        rf"(?:my|his|her|our|the|an?)~{_VISIT}|"
        rf"(?:do|if|whether|that) i (?:still )?have~{_VISIT}|"
        rf"is my~{_VISIT}~(?:confirmed|still|today|tomorrow)|"
        r"when am i (?:due|booked|scheduled|supposed to|seeing|coming)|am i (?:still )?(?:booked|scheduled)",
    ),
    Intent.BOOK: (
        rf"(?:book|make|schedule|set up|arrange|get|needs?|wants?|like|fix|request|new|for an?|can i have)"
        rf"(?: (?:me|him|her|us|an?|another|new|the|to|have|doctor'?s?|\w+ology|yearly|annual|routine))* "
        rf"(?!visit (?:my|a p|some|him|her)){_VISIT}|"
        r"(?:see|visit|consult|find(?: me)?|needs?|looking for)(?: (?:an?|the|my|that|good))*"
        rf"(?=(?: \w+)? {_DOCTOR})|"
        r"(?:to|please|can you|could you|can i) (?:book|schedule)(?! (?:it|that)\b)|"
        r"^(?:book|schedule)(?! (?:it|that)\b)|"
        r"be seen|(?:book|fit|squeeze) (?:me|him|her|us) in|"
        rf"^(?:an? )?(?:new )?{_VISIT}(?= please|$| with| for)",
    ),
    Intent.OPERATOR: (
        r"operator|receptionist|switchboard|representative|front desk|customer service|"
        rf"(?:real|live|actual) {_PERSON}|"
        rf"(?:{_TALK} (?:to|with)|(?:transfer|connect|put)(?: me)?(?: through)? (?:to|with)|get me|give me)"
        rf"(?: (?:an?|the|your|real|live|actual|member of))* (?:{_PERSON}|reception)(?! (?:in|at|from)\b)|"
        r"(?:want|need|like) a (?:person|human)|^(?:an? )?(?:agent|human|person|staff|reception)"
        r"(?: please)?$",
    ),
    Intent.REACH: (
        rf"{_TALK} (?:to|with)(?! (?:you|ya|me)\b)(?: {_PERSON} (?:in|at|from))?|transfer(?:red)?|"
        r"connect(?:ed)?|put(?: me)? through|"
        r"(?<!can )reach(?! me)|get (?:a ?)?hold of|get through to|extension for",
    ),
    Intent.HELP: (
        r"what(?: \S+){0,5} (?:can|could|may|should|do) (?:i (?:ask|say)|you (?:do|help|answer|assist))|"
        r"what(?: \S+){0,5} (?:you can|are you able to|you are able to|you capable of|you are capable of)|"
        r"(?:what are|list|tell me) (?:my|the) (?:options|choices)|how does this work|"
        r"^(?:help|menu|options)$",
    ),
    Intent.DONT_KNOW: (
        r"(?:do|would) not(?: really| even| actually)? "
        r"(?:know|remember|recall|have (?:a clue|any idea|that|it|one))|"
        r"not(?: \w+)? (?:sure|certain|confident)|unsure|uncertain|no(?: \w+)? (?:idea|clue)|not a clue|"
        r"who knows|"
        r"can not(?: really)? (?:remember|recall|decide|say|tell)|(?:it|that) depends|"
        r"^i (?:have )?forg[eo]t(?:ten)?$|"
        r"^(?:well |i guess )*(?:maybe|perhaps|possibly)(?: yes| so)?(?: maybe not?)?$|"
        r"(?:could|might|may) be (?:either|both)",
    ),
    Intent.WAIT: (HOLD,),
    Intent.GOODBYE: (
        r"(?:good ?)?bye(?: bye)?|good ?night|see (?:you|ya)(?: later| soon| then| around)?$|"
        r"talk to you later|"
        r"take (?:care|it easy)$|have a (?:good|nice|great|lovely) (?:day|one|night|evening|weekend)|"
        r"hang up|farewell|adios|"
        r"(?:that|it) (?:is|was|will be|would be) (?:all|everything)"
        r"(?: for (?:now|today)| i (?:need|want)(?:ed)?)?"
        r"(?= thank| bye|$)|nothing else|(?:nice|good|great|pleasure|enjoyed)(?: to)? (?:talk|chat|speak)\w*",
    ),
    Intent.THANKS: (
        r"(?:thanks?(?: you)?|appreciated?(?: it| that)?|grateful|cheers|much obliged)"
        r"(?: (?:so|very) much| a (?:lot|bunch)| again)?"
        r"(?:(?: for)? (?:your|the|all your) (?:help|time|assistance))?",
    ),
    Intent.GREETING: (
        r"(?:hello|hi|hey|hiya|howdy|greetings)(?: there)?|good (?:morning|afternoon|evening|day)|"
        r"^morning(?= i | my )|"
        r"how (?:are you|is it going|have you been)(?: doing)?(?: today)?|"
        r"(?:are you|is any\w+) (?:still )?there$",
    ),
}
_PATTERNS = [(intent, phrases(*wordings)) for intent, wordings in _WORDINGS.items()]
_DEPARTMENT = re.compile(r"\w+ology\b")
_DECLINED = re.compile(
    r"\b(?:not|no need|never|instead of|rather than)(?: (?:want|need|calling|trying|like|to|a|an))* $"
)
_CORRECTION = phrases("no|sorry|i mean|actually|instead|rather|wait")
_CHANGE_OF_MIND = phrases(r"(?:changed?|make up) my mind|scratch that|my (?:mistake|bad)|correction")

_FIELDS: dict[Kind, str] = {
    "birth_date": r"birth ?(?:date|day)|date of birth|year",
    "name": r"(?:last |1st |sur)?name|spelling",
    "digits": r"(?:phone )?number|phone|digits",
    "department": r"department|doctor|clinic",
    "when": r"day|date(?! of birth)|time",
}
_DISPUTES = [
    (
        kind,
        phrases(
            rf"(?:{field}) (?:is |was |are )?(?:wrong|incorrect|not (?:right|correct))",
            r"(?:wrong|different|another|change|fix|correct the|not)(?: the| my| his| her| that| right)* "
            r"(?:{field})",
        ),
    )
    for kind, field in _FIELDS.items()
]


def take_intents(utterance: Utterance) -> list[Intent]:
    """Every intent found, the one to act on first."""
    utterance.take(_CHANGE_OF_MIND)
    found: list[tuple[Intent, re.Match[str]]] = []
    for intent, pattern in _PATTERNS:
        for match in pattern.finditer(utterance.rest):
            declined = intent in DECLINABLE and _DECLINED.search(utterance.text, 0, match.start())
            if not declined or utterance.broken(declined.start(), match.start()):
                found.append((intent, match))
                # In "a dermatology appointment", the department is left for the directory.
                kept = _DEPARTMENT.search(utterance.rest, *match.span())
                utterance.blank(match.start(), kept.start() if kept else match.end())
                utterance.blank(kept.end() if kept else match.end(), match.end())
    # "Stop" and "thanks" give way to a request made in the same breath, and a task to its correction.
    tasks = sorted((item for item in found if item[0] in TASKS), key=lambda item: item[1].start())
    intents = sorted(
        (intent for intent, _ in found),
        key=lambda intent: intent is Intent.STOP and len(found) > 1 and bool(tasks),
    )
    if (
        tasks[1:]
        and intents[0] in TASKS
        and _CORRECTION.search(utterance.text, tasks[-2][1].end(), tasks[-1][1].start())
    ):
        intents.insert(0, tasks[-1][0])
    return intents


def take_disputes(utterance: Utterance) -> tuple[Kind, ...]:
    return tuple(kind for kind, pattern in _DISPUTES if utterance.take(pattern))
