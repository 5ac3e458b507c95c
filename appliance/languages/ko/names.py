"""People's names, and who is calling for whom."""

import re
from dataclasses import dataclass

from appliance.languages.ko.hangul import composed, final, sound
from appliance.languages.ko.utterance import Utterance, phrases
from appliance.languages.ko.words import is_common, unexplained

SURNAME = (
    "(?:남궁|황보|제갈|선우|독고|사공|서문|"
    "[김이박최정강조윤장임한오서신권황안송전홍유류고문양손배백허남심노하곽성차주우구민"
    "진지엄채원천방공현함변염여추도소석선설마길연위표명기반왕금옥육인맹제모탁국어은편용예경봉사부가복태목형피두감음빈동온호범라나리림])"
)
# Syllables that are usual in given names. They tell "김영희인데요" from "고혈압인데요".
_GIVEN = (
    "[가갑강건걸겸경계곤관광교구국권귀규균근금기길나난남내녀노늘다단달담대덕도돌동두득라란람래랑려련렬령례로록롱룡루류률름리린림"
    "마만말매명모목무묵문미민배백범별병보복봄봉부분비빈빛사산삼상새샘서석선설섭성세소솔송수숙순술슬승시식신실심아안애양언엄업여연열"
    "엽영예오옥온완왕요용우욱운웅원월유육윤율은을음의이익인일임자장재전점정제조종주준중지진찬창채천철청초춘출충치칠탁태택판평표풍필"
    "하학한해향헌혁현형혜호홍화환회효후훈휘흠흥희]"
)
_USUAL = re.compile(f"{SURNAME}{_GIVEN}{{2}}")
_POSSIBLE = re.compile(f"{SURNAME}[가-힣]{{1,3}}")
_SHORT = re.compile(f"{SURNAME}{_GIVEN}")
_COMMONEST = "김이박최정강조윤장임한오서신권황안송전홍유류고문양손배백허남심노하곽성차"  # nine people in ten
_NOT_NAMES = (
    "임산부",
    "임신부",
    "임신중",
    "장애인",
    "안내원",
    "안내문",
    "정형외",
    "이상해",
    "이상한",
    "장례식",
    "고지서",
    "신청서",
    "한의원",
    "노인정",
    "전문의",
)
_HONORIFIC = re.compile("(?:씨|님|환자분?|어르신)$")
RELATIVE = (
    "(?:시|친정|외|친)?(?:어머[니님]|아버[지님]|할머[니님]|할아버[지님])|엄마|아빠|부모님|장모님|"
    "장인어른|아들|딸(?:아이|애)?|남편|신랑|아내|집사람|"
    "와이프|영감|바깥양반|안사람|손[자녀주]|며느리|사위|동생|언니|오빠|누나|형님|조카|이모|고모|삼촌|"
    "친구|아기|애기|아이(?!고|구)|"
    "(?<=우리)애|(?<=저희)애"
)
_IS_RELATIVE = phrases(
    f"(?:(?:제가|저는|전|나는|내가)(?:그분|환자)?(?:{RELATIVE})|보호자|요양보호사|간병인)"
    "(?=인데|이에요|예요|입니다|되는|됩니다|고요|이고)"
)
_FOR_RELATIVE = phrases(
    f"(?:저희|우리|제|내)?({RELATIVE})(?!_*(?:이?랑|하고|[와과]|한테|에게)|[이가](?:데려|태워|모시|전화하라))"
)
_FOR_ANYONE = phrases("대신(?:전화|_)|대리[로인]|다른(?:사람|분)(?:_|예약|거)|본인@아니")
_UNNAMED_RELATION = "가족이나 지인"
_CUE = (
    "(?P<own>(?:제|내|저의)(?:이름|성명)[은이]?|저는|나는|전(?= )|제가|내가)|"
    "(?P<named>(?:환자분?)?(?:이름|성함|성명)[은이]?)|환자분?[은는]"
)
_LEAD = re.compile(
    "(?:네|예|아니[요오]?|아뇨|그게|그냥|음|저기|그리고|이고|고요|[이고요]+(?= )|저(?= )|나(?= ))? "
    f"?(?:(?:{_CUE}) ?)?"
)
_ENDING = re.compile(
    " ?(?:씨|님|환자분?)? ?(?:(?P<copula>이?라고|이?라는|이?라[하합해]|입니|인데|이에요|이예요|예요|에요|"
    "이고|이거든|이름으로|올시다|되시|됩니)|"
    "(?P<refused>[이가]? ?(?:아니[라고]|말고))|이?요|이?야|이?여|고(?= |요|$)|[이가은는을를의](?= |$)|"
    "(?= |$))"
)
_SENTENCE = re.compile(
    "(?:[어아해세네나까데게고래려]요|니다|니까|[는은]데|[어아해]서|싶|없|있|했|않).?$|^(?:왜|뭐|무슨|안|못) "
)
_LONGEST = 12  # syllables, for a foreign name


@dataclass(frozen=True)
class People:
    patient: str | None = None
    caller: str | None = None
    relation: str | None = None
    doubtful: bool = False  # words that nothing but the question marks as a name


def take_people(utterance: Utterance, expected: bool, likely: bool) -> People:
    """`expected` when a name was asked for; `likely` when another of the patient's details was."""
    relation = _take_relation(utterance)
    names: dict[bool, str] = {}  # by whether it is the speaker's own
    doubtful, at = False, 0
    spaced, offsets = _spaced(utterance)
    while at < len(spaced):
        found = (
            _name_at(spaced, at, expected, likely or bool(relation))
            if at == 0 or spaced[at - 1] == " "
            else None
        )
        if not found:
            at += 1
            continue
        name, lead, ending = found
        utterance.blank(offsets[at], offsets[ending.end() - 1] + 1)
        if not ending["refused"]:
            corrects = lead[0].startswith(("아니", "아뇨")) and len(names) == 1 and not lead["named"]
            names[next(iter(names)) if corrects else bool(lead["own"])] = name
        at = ending.end()
    if expected and (not names or unexplained(utterance.rest)) and (foreign := _foreign_name(spaced)):
        names, doubtful = {False: foreign}, True
        utterance.blank(0, len(utterance.text))
    if relation or len(set(names.values())) > 1:
        return People(names.get(False), names.get(True), relation or _UNNAMED_RELATION, doubtful)
    return People(next(iter(names.values()), None), None, None, doubtful)


def is_whole(name: str) -> bool:
    """Two syllables may be all of a name, or only its start."""
    return len(name) > 2


def names_match(heard: str, on_record: str) -> bool:
    """Only by sound: brothers and sisters often differ by one vowel. Records tell namesakes apart by A, B."""
    record = re.sub(r"(?<=[가-힣])[a-z]$", "", "".join(re.findall(r"[^\W\d_]+", composed(on_record).lower())))
    said = "".join(re.findall(r"[^\W\d_]+", composed(heard)))
    forms = {said, _HONORIFIC.sub("", said)}
    if said.endswith("이") and final(said[-2:-1]):
        forms.add(said[:-1])  # "김철이요"
    records = {
        record,
        "".join(reversed(composed(on_record).split())),
    }  # from first-name and last-name columns
    return bool(said and {*map(sound, forms)} & {*map(sound, records)})


def _spaced(utterance: Utterance) -> tuple[str, list[int]]:
    """The free words with spaces between them, and the offset of each character."""
    text, offsets = "", []
    for offset, syllable in enumerate(utterance.rest):
        taken = syllable in "_ " or syllable.isdigit()
        if text[-1:].strip() and (taken or offset in utterance.edges):
            text += " "
            offsets.append(offset - 1)
        if not taken:
            text += syllable
            offsets.append(offset)
    return text, offsets


def _name_at(
    text: str, at: int, expected: bool, likely: bool
) -> tuple[str, re.Match[str], re.Match[str]] | None:
    """The likeliest name that starts here, with what leads up to it and what ends it."""
    found = []
    for lead in filter(None, (_LEAD.match(text, at), _LEAD.match(text, at, at))):
        syllables = list(re.finditer(r"\S", text[lead.end() : lead.end() + 8]))
        for count in range(2, min(len(syllables), 4) + 1):
            written = text[lead.end() : lead.end() + syllables[count - 1].end()]
            name, ending = written.replace(" ", ""), _ENDING.match(text, lead.end() + len(written))
            if not (ending and _POSSIBLE.fullmatch(name)) or is_common(name) or _SENTENCE.search(name):
                continue
            usual = bool(_USUAL.fullmatch(name)) and not name.endswith("요") and name not in _NOT_NAMES
            whole_word = " " not in written
            if expected or lead["named"]:
                alone = len(text) < 3 * _LONGEST and not unexplained(text[:at] + text[ending.end() :])
                rare = (
                    whole_word
                    and name[-1] not in "요을를는"
                    and bool(unexplained(name) or _SHORT.fullmatch(name))
                )
                believed = (usual and (alone or whole_word)) or (rare and (alone or bool(ending["copula"])))
            else:
                introduced = (
                    ending["copula"] or lead["own"] or likely or "씨" in ending[0] or name[0] in "김박최"
                )
                believed = usual and whole_word and name[0] in _COMMONEST and bool(introduced)
            if believed:
                found.append(((usual, count == 3, len(ending[0])), (name, lead, ending)))
    return max(found, key=lambda item: item[0])[1] if found else None


def _foreign_name(text: str) -> str | None:
    lead = _LEAD.match(text)
    name = re.sub(
        "(?:입니다|이에요|예요|이?라고 ?합니다|인데요|(?<![어아해세네나까데게고래려])요)$",
        "",
        text[lead.end() if lead else 0 :].strip(),
    )
    plain = 2 < len(name) <= _LONGEST * (1 + name.isascii()) and not _SENTENCE.search(name)
    return (
        name.strip().title()
        if plain
        and unexplained(name) > 1
        and not re.search("아니|아뇨|맞|괜찮|이름|성함|입니|[이예]에?요|인데", name)
        else None
    )


def _take_relation(utterance: Utterance) -> str | None:
    relation = _UNNAMED_RELATION if utterance.take(_IS_RELATIVE) + utterance.take(_FOR_ANYONE) else None
    for match in _FOR_RELATIVE.finditer(utterance.rest):
        if utterance.is_edge(match.start()) or match[0] != match[1]:
            relation = match[1]
            utterance.blank(*match.span())
    return relation
