"""Endings, particles and common words: left over after the rules have read a turn, they change nothing."""

# 안, 못, 않 and 없 are kept out, since they turn a sentence round.
_SYLLABLES = frozenset(
    "은는이가을를에엔의도만요로으과와랑고구서해하한할합함했니다까게께데좀그저제전거것건걸수있싶어아야여죠지네예"
    "나면주줘줄세셔시실신십오될되돼된됩려러래랍라란입인일습겠었였던든더또뭐음응님쯤경날때분중데요자봐볼보잖군"
    "같좋낫받드릴릴립려번쪽걸로용임난날냥들"
)
_WORDS = frozenset(
    """
    혹시 지금 그냥 그럼 그러면 그리고 그런데 근데 그래서 그러니까 그니까 일단 우선 먼저 다시 한번
    조금 정도 무렵 아마 역시 정말 진짜 너무 많이 제발 빨리 얼른 바로 직접 따로 대신 말고 차라리
    되도록 가급적 가능 부탁 죄송 미안 실례 수고 말씀 문의 여쭤 여쭙 물어 궁금 알려 알고 알아 필요
    원해 원합 원하 생각 관련 때문 대해 부터 까지 한테 에게 으로 같은 편해 편하 편할 편한 병원 진료
    진찰 외래 예약 접수 시간 날짜 시간대 자리 방문 전화 번호 연락처 휴대폰 핸드폰 뒷자리 끝자리
    뒷번호 자리 마지막 생년월일 생일 생신 태어났 출생 년생 주민 등록 양력 음력 호적 이름 성함 성명
    본인 환자 선생 교수 원장 의사 담당 부서 진료과 우리 저희 여기 거기 저기 어디 언제 어떻게 어떤
    무슨 얼마 몇 층 처음 새로 사이 이후 이전 잡아 잡고 잡을 잡혀 잡힌 넣어 갈 갑 왔 올 뵙 뵈
    싶은 바랍 드렸 걸었 아이고 아유 아휴 참 잘 꼭 각 생 내 앞 뒤 쪽 아니 요일
    """.split()  # noqa: SIM905
)
_LONGEST = max(map(len, _WORDS))


def unexplained(text: str) -> int:
    """The fewest syllables that must be left out for the rest to be common. Taken ones are blanks."""
    fewest = [0]
    for end, syllable in enumerate(text, 1):
        best = fewest[-1] + (syllable not in _SYLLABLES and syllable not in "_ ")
        starts = range(max(end - _LONGEST, 0), end)
        fewest.append(min([best, *(fewest[start] for start in starts if text[start:end] in _WORDS)]))
    return fewest[-1]


BODY = (
    "(?:머리|얼굴|눈|귀|코|입|입술|혀|잇몸|이빨|치아|목|어깨|팔|손|손목|가슴|배|옆구리|허리|등|골반|"
    "엉덩이|다리|무릎|발|발목|피부|온?몸|소변|대변)"
)


def is_common(word: str) -> bool:
    """A common word, perhaps with one particle: never a name."""
    return word in _WORDS or (word[:-1] in _WORDS and word[1:-1] != "" and word[-1] in "은는이가을를에도요")
