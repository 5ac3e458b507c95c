"""How callers word an emergency. The patterns match an `Utterance`: contractions are written out."""

from appliance.languages.en.utterance import phrases

_THEM = r"(?:him|her|them|(?:my|the|our) \w+)"
_CANNOT = (
    r"(?:can not|could not|unable to|not able to|can (?:barely|hardly|scarcely)|"
    r"(?:struggling|fighting|battling) to|"
    r"(?:hard|difficult|impossible) (?:for \w+ )?to)(?: (?:seem to|even|really|properly))?"
)
_NOT = r"(?:not|stopped|barely|hardly|no longer|quit)(?: (?:even|really|be|been|seem to be|think \w+ is))?"
_RELATIVE = r"(?:dad|m[ou]m|father|mother|grand\w+|wife|husband|partner|son|daughter|child|friend)"
_TURNED = (
    r"(?:gone|going|goes|went|turn\w+|looks?|looking|is|are)"
    r"(?: (?:all|very|really|a bit|kind of|so|completely|quite))*"
)
_CHEST_FEELING = (
    r"(?:pains?|painful|hurt\w*|ach(?:e|es|ing)|tight\w*|pressure|press\w+|crush\w+|squeez\w+|"
    r"heav(?:y|iness)|"
    r"weight|elephant|vi[cs]e|band|discomfort|burning|stabbing|clutch\w+|grabb\w+|gripp\w+|holding|explod\w+|"
    r"killing me|on fire|agony)"
)
_AIRWAY = r"(?:throat|tongue|airway|windpipe|lips?|mouth)"
_POISON = (
    r"(?:bleach|poison|antifreeze|detergent|cleaner|cleaning \w+|chemicals?|batter(?:y|ies)|magnets?|pods?|"
    r"weed ?killer|pesticide|gasoline|petrol|kerosene|lighter fluid|paint thinner|acid|lye|wild mushrooms?)"
)
_DRUGS = (
    r"(?:pills|tablets|meds|medicines?|medications?|painkillers|insulin|tylenol|paracetamol|aspirin|opioids|"
    r"\w+ pills)"
)
_LIMB = r"(?:arms?|legs?|face|side|body|feet)"
_EXPECTING = r"(?:pregnant|expecting|gave birth|given birth|weeks along)"
_ANYWHERE = r"(?: \S+){0,12}? "

EMERGENCY = phrases(
    # Asking for one
    r"(?:(?:this|it) is|(?:i|we) have|having|got|there is) (?:an?|a medical|a real) emergency|"
    r"medical emergency",
    r"^(?:help |please )*emergency(?: help| please| emergency)*$|^ambulance|^9 ?1 ?1$|life (?:or|and) death|"
    r"life threatening",
    r"(?:send|need|needs|call|get|want)(?: me| us)?(?: an?| the)? (?:ambulance|paramedics?|9 ?1 ?1)|"
    r"send help|(?:doing|giving|started|needs) cpr",
    r"(?:i am|he is|she is|they are|(?:baby|child|son|daughter|wife|husband) is)(?: going to| about to)? "
    r"(?:dying|die)|(?:he|she) (?:is|might be|may be) dead",
    # Heart
    rf"{_CHEST_FEELING}(?: \S+){{0,5}}? (?:chest|breastbone)|chest(?: \S+){{0,4}}? {_CHEST_FEELING}",
    r"heart attack|cardiac arrest|heart (?:has |just )*stop\w+|no (?:pulse|heart ?beat)|"
    r"not~(?:pulse|heart ?beat)",
    r"pain~(?:down|into|to|up)~(?:left arm|jaw)|(?:tearing|ripping) (?:pain|feeling)",
    # Breathing
    rf"{_CANNOT} (?:breathe?|(?:catch|get|take|draw)~(?:breath|air))|{_NOT} breath(?:ing|e)|no breath",
    r"(?:trouble|difficulty|problems?|hard time|struggling(?: with)?) breathing|gasp\w+|suffocat\w+|"
    r"(?:fighting|struggling) for (?:air|breath)",
    r"breathing~(?:stopped|shallow|labou?red|very slow|really slow)|"
    r"(?:very|really|so|suddenly) (?:short of breath|breathless)",
    r"chok(?:ing|ed|es)|(?:stuck|lodged|caught) in~(?:throat|windpipe|airway)|asthma attack|"
    r"inhaler~not (?:work|help)\w*",
    rf"(?:lips?|face|skin|he|she|baby|fingers|\w+ and|{_RELATIVE}(?:'s)?)"
    rf"(?: has| have| is| are)? {_TURNED} "
    r"(?:blue|bluish|purple|gr[ae]y|ashen)|turning blue|blue (?:lips|in the face|a?round the)",
    rf"{_AIRWAY}~(?:clos(?:ing|ed)|swell\w+|swollen (?:up|shut)|tighten\w+|puff\w+ up)|"
    r"swollen (?:tongue|airway)|anaphyla\w+|(?:severe|bad|serious) allergic reaction|used~epi ?pen",
    # Brain
    r"(?:having|had|has|have|is|be|like|of)(?: just)?(?: had)? (?:an?|another)(?: \w+)? stroke|^stroke$|"
    r"stroking out",
    r"(?:face|mouth|smile)(?: \S+){0,4}? (?:droop\w*|dropp\w+|sag\w+|lopsided|crooked|twisted|fallen|"
    r"uneven)|droop\w+~(?:face|mouth)|slurr\w+",
    rf"(?:speech|words)~(?:garbled|jumbled|muddled|coming out wrong)|{_CANNOT} (?:move|feel)~{_LIMB}|"
    r"paraly[sz]ed",
    r"(?:numb|weak|dead|limp)\w*~(?:one|1|left|right) side|"
    r"(?:(?:one|1|left|right) side|half (?:of )?(?:my|his|her))(?: \S+){0,5}? "
    r"(?:numb|weak|dead|limp|not work\w*)",
    r"worst (?:headache|pain)|thunderclap|sudden\w*~"
    r"(?:blind|numb|confused|can not (?:see|speak|talk|walk|stand)|"
    r"(?:severe|terrible|blinding) (?:headache|pain))",
    r"(?:lost|losing)~(?:sight|vision|consciousness)|gone blind",
    r"(?:having|had|in|into|has)(?: an?| another)?(?: \w+)? (?:seizure|convulsions?)|"
    r"having (?:a fit|fits|seizures)|seizing|convulsing|is fitting|^seizure",
    r"seizure~not stop\w*|(?:foam|froth)\w+ at|eyes~roll\w+ (?:back|up)",
    # Not responding
    r"unconscious|unresponsive|out cold|collapsed|keeled over|passed out|passing out|"
    r"(?:blacked|knocked) out|lifeless|slumped",
    rf"{_NOT} (?:wak(?:e|ing)|com(?:e|ing) (?:a?round|to$)|conscious|rous\w+|stir(?:ring)?)|"
    rf"{_CANNOT} (?:wake|rouse|get (?:{_THEM}|\w+) to (?:wake|respond|come (?:to$|a?round))|"
    rf"bring {_THEM} a?round$)",
    rf"(?:he|she|baby|and)(?: is| has| will| does)? {_NOT} (?:respond\w*|moving|react\w+|open \w+ eyes)|"
    rf"{_TURNED} (?:limp|floppy)",
    # Bleeding and injury
    r"bleeding (?:\w+ )?(?:heavily|badly|a lot|out|everywhere|profusely|to death|so much|really bad|"
    r"through)|(?:heavy|severe|uncontroll\w+) bleeding",
    r"(?:not|never) stop~(?:bleeding|blood)|(?:bleeding|blood)~not (?:stop|slow)\w*|ha?emorrhag\w+",
    r"blood~(?:everywhere|all over|pouring|gushing|spurting|pumping|squirting|soak\w+)|"
    r"(?:pouring|gushing|spurting|pool|lots?|so much|loads|covered)(?: of| with| in)? blood",
    r"(?:cough|vomit|throw|threw|spit|puk|bring)\w*(?: up)?(?: some| bright| red| dark)* blood|"
    r"coffee grounds",
    r"(?:been|got|was|is|just) (?:shot|stabbed|electrocuted|run over|impaled|crushed|poisoned)|gun ?shot|"
    r"stab wound|(?:hit|struck) by (?:an? )?(?:car|truck|bus|train|van|lightning)",
    r"bone~(?:sticking|poking|through)|(?:cut|chopp?|slic|saw|ripp?|tor)\w*~"
    r"(?:finger|thumb|hand|toe|arm|leg|foot)s? off|severed",
    r"(?:fell|fallen)~(?:roof|ladder|balcony|window|scaffold\w*|down the stairs)|"
    r"(?:bad|severe|serious|major)(?:ly)? (?:burn\w*|injur\w+|scald\w+)|drown(?:ing|ed)",
    # Poison
    r"(?:(?:took|taken) an )?overdos\w+|o ?d(?:'?ed| would)|"
    rf"(?:swallow\w+|drank|drunk|ate|eaten|ingested)~{_POISON}|"
    r"carbon monoxide|snake ?bit\w*|bitten by a \w*snake",
    r"(?:took|taken|swallowed|ate|eaten|had|gave \w+)(?: way| far)? "
    r"(?:too (?:many|much)|an? (?:whole|entire|handful|bunch|bottle)|the (?:whole|entire)|"
    rf"all (?:of )?(?:my|his|her|the))~{_DRUGS}",
    # Childbirth
    rf"{_EXPECTING}{_ANYWHERE}(?:bleeding|severe pain)|bleeding{_ANYWHERE}{_EXPECTING}|baby is coming|"
    r"(?:am|is|gone|going) in(?:to)? labou?r|giving birth|waters?(?: has| have| just)* broke\w*",
)

SELF_HARM = phrases(
    r"suicid\w+|self ?harm\w*|(?:kill|hang|shoot|top|off|drown|poison|unaliv)\w* (?:my|him|her|them)sel"
    r"(?:f|ves)",
    r"(?:to|might|will|about|of|been|keep|keeps|like|is|am|started)(?: \w+)? (?:hurt|harm|cut|burn)"
    r"(?:t?ing)? (?:my|him|her|them)sel(?:f|ves)",
    r"(?:my|him|her)self (?:on purpose|deliberately)|(?:slit|slash|cut|cutting)\w* (?:my|his|her) wrists?|"
    r"do (?:something )?to myself",
    r"(?:end|ending|take|taking) (?:my|his|her|their)(?: own)? life|end(?:ing)? (?:it all|everything)|"
    r"(?:to|about|of) end(?:ing)? (?:it|things)(?! with| at| early)",
    r"(?:wants?|wanted|wanting|ready|deserve|like|rather|planning) (?:to )?(?:die|be dead)|"
    r"wish~(?:dead|never (?:been )?born|not (?:alive|exist|wake))",
    r"not want to (?:live(?! in| with| at| there| near)|be alive|exist|wake up(?! early| at| so)|"
    r"(?:be (?:here|around)|go on|carry on)(?= any ?more| any longer|$))",
    r"better off (?:dead|without me)|(?:no|not~any|nothing|what is the) (?:reason|point|left)?~"
    r"(?:to live|living|being alive|keep going|going on$)",
    r"nothing to live for|(?:life|living) is not worth|not worth living|"
    r"(?:tired|sick|enough) of (?:living|life|being alive)|done with (?:life|living)",
    r"sleep and (?:never|not) wake|(?:jump|throw\w* myself|step)\w* (?:off|from|in front of|under)~"
    r"(?:bridge|roof|building|train|bus|cliff|balcony|truck)",
    r"(?:going to|want to|thinking (?:of|about)|plan\w* (?:to|on))(?: tak\w+ an)? overdos\w+",
    r"not~keep myself safe|no(?:body| one)~miss me|not be alive",
)

# These may be nothing or may be grave, so the caller is asked.
DOUBTFUL = phrases(
    r"(?:short(?:ness)? of|out of) breath|breathless|wheezing|allergic reaction|"
    r"(?:am|is|are|keeps?|still|started) bleeding",
    r"(?:he|she|and)(?: is| will| does)? not (?:answer|talk|speak)(?:ing)?(?: to)? me|"
    r"bought (?:a |some )?rope|"
    r"fainted|(?:going|about) to (?:faint|pass out|collapse)|(?:feel\w*|very) faint|"
    r"heart~(?:racing|pounding)|cold sweat|clammy",
    r"(?:hit|banged|bumped|cracked|smashed) (?:my|his|her) head|head injury|"
    r"(?:has|have|just) (?:fallen|fell)|can not get up(?! early| that)",
    r"(?:severe|unbearable|excruciating|terrible|agoni[sz]ing|extreme|intense)(?: \w+)? (?:pain|headache)|"
    r"in agony|pain is unbearable",
    r"(?:car|road|bad|terrible|motorcycle) (?:crash|accident|wreck)|been an accident|"
    r"not making (?:any )?sense(?<!you are not making sense)|stiff neck|(?:very|really) (?:drowsy|lethargic)",
    r"(?:fever|temperature)~10[4-9]|(?:sugar|glucose)~(?:very|really|dangerously|too) (?:low|high)|"
    r"baby~not (?:moved|kick\w+)|not felt~(?:move|kick)\w*",
    r"can not (?:go on|carry on|take (?:it|this)|do this|cope)(?= any ?more| any longer| like this|$)|"
    r"hopeless|dark thoughts|(?:am|is|having a) (?:in )?(?:crisis|breakdown)",
    r"^(?:please |somebody |someone |oh god )*help(?: me| us)?(?: help(?: me)?)+|"
    r"(?:somebody|someone|oh god) help|^(?:please )?help (?:me|us)$|"
    r"^(?:it is |this is )(?:very |really )?urgent$",
)
