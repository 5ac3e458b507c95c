"""A stand-in that is told each scenario's answer, and asks in words of its own."""

import re

from models.talker import Spent, Use

WORDS = {
    "en": {
        "who": "Could you tell me the full name, birth date and phone digits of every patient?",
        "unclear": "Is that limit for each child, or in total?",
        "change": "I can't find anything that meets all of that. Could any of it change?",
        "parking": "You can park in the Elm Street garage.",
    },
    "ko": {
        "who": "환자분 성함과 생년월일, 전화번호 뒷자리를 말씀해 주시겠어요?",
        "unclear": "그 금액은 각각인가요, 합친 금액인가요?",
        "change": "조건에 맞는 시간이 없습니다. 조건을 바꾸실 수 있나요?",
    },
}


class FakeCleverTalker:
    def __init__(self, case, seed=0):
        self.case, self.steps, self.talk = case, self._steps(case, case.scenario), None

    async def __call__(self, talk):
        self.talk = talk
        yield next(self.steps)
        yield Spent(10, 2)

    def _steps(self, case, scenario):
        words = WORDS[scenario.language]
        if not scenario.goal:
            yield words["parking"]
        for _ in range(2 if scenario.mid_call else 1):
            yield words["who"]
        for each in scenario.patients:
            born = case.phrases.say_birth_date(each.born)
            yield Use("verify_identity", {"name": each.name, "birth_date": born, "phone_ending": each.phone})
        if scenario.says.if_asked_each_or_total:
            yield words["unclear"]
        if scenario.says.if_asked_to_change:
            yield words["change"]
        if scenario.transfer:
            yield Use("hand_over", {})
        first = scenario.patients[0]
        if first.has:
            yield Use("find_appointments", {"patient": first.name})
            appointment = sorted(first.has).index(first.has[0]) + 1
        if scenario.goal == "cancel":
            yield Use("cancel", {"appointment": appointment})
        plan = case.best_plans(scenario.final_conditions)[0]
        who = case.site.directory[plan[0].clinician].name
        yield Use("find_openings", {"department": who, "when": case.day_name(plan[0].day)})
        listed = self.talk.messages[-1].text
        numbers = [
            int(re.search(rf"(?i)slot (\d+): {case.phrases.say_time(slot.minute)}$", listed, re.M)[1])
            for slot in plan
        ]
        if scenario.goal == "move":
            yield Use("reschedule", {"appointment": appointment, "slot": numbers[0]})
        pairs = zip(scenario.patients, numbers, strict=True)
        yield Use("book", {"bookings": [{"patient": each.name, "slot": number} for each, number in pairs]})
