"""Common words, by what may be assumed of them."""


def listed(words: str) -> tuple[str, ...]:
    return tuple(words.split())


# Left over after the rules have read a turn, these change nothing, so the LLM need not see them.
# "Not", "he" and "she" are kept out: "he is not with us" is made of little else.
GLUE = frozenset(
    listed("""
    a an the this that these those it i me my we us our you your his her is are am was be would will can could
    may might should shall do does did have has had like love want wanted wish need needs to for of on at in
    by with from about around between after before through until till than as and or so but then well oh just
    please kindly maybe perhaps possibly probably actually really sorry mean meant rather instead also too
    again there here if possible say said think believe guess suppose hope hoping wondering calling trying
    looking going let get make take try go come put give tell know see prefer works work suit suits fine good
    great best better okay alright right now one some any time day date slot appointment visit number phone
    cell mobile last digits ending ends area code zip birth birthday born name what when where how which who
    up sir ma'am madam available free open something anything sometime ideally preferably ish doctor
    department clinic yes yeah no mhm
    """)
)

# No name holds one of these.
COMMON = GLUE.difference(listed("may will day best love hope good do so an")).union(
    listed("""
    not he she him they them their its why because since very much more less still already ever never always
    been being were having getting got went gone feel feels feeling felt help pain hurts hurt sick ill unwell
    bad worse afraid worried scared sure new patient patients hospital out off over down into back all both
    other another speaking spelled spelt spell spelling first middle surname family today tomorrow tonight
    week month year morning afternoon evening monday tuesday wednesday thursday friday saturday sunday next
    late early busy hello hi thanks thank bye someone somebody anyone nobody nothing everything people thing
    things question problem ask asking told tried keep keeps use used only even ready done urgent correct
    wrong pregnant allergic due able unable interested supposed running currently booked scheduled
    """)
)
