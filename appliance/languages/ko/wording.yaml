# What the agent says in every flow. A site changes any of these in a wording.yaml of its own.
# After a placeholder, write a particle both ways, as in {name}은(는) or {target}(으)로: the right one is chosen.

how_can_i_help: 무엇을 도와드릴까요?
anything_else: 더 필요하신 것이 있으신가요?
not_understood: 죄송합니다, 잘 알아듣지 못했습니다.
still_there: 여보세요, 듣고 계신가요?
still_waiting: 서두르지 않으셔도 됩니다.
waiting: 네, 천천히 하세요.
welcome: 별말씀을요.
goodbye: [전화 주셔서 감사합니다., 안녕히 계세요.]
abilities:
  - 진료 예약을 도와드립니다.
  - 병원 이용 안내와 부서 연결도 해 드릴 수 있습니다.
out_of_scope: 죄송합니다, 그 일은 도와드리기 어렵습니다.
no_answer: 그 내용은 제가 안내해 드리기 어렵습니다.
robot: [저는 자동 안내 시스템입니다., 직원과 통화하시려면 상담원이라고 말씀하시거나 0번을 눌러 주세요.]
slower: 더 천천히 말씀드리겠습니다.
faster: 조금 더 빨리 말씀드리겠습니다.
louder: 더 크게 말씀드리겠습니다.
starting_again: 처음부터 다시 하겠습니다.
unfinished: 말씀하신 요청은 진행하지 않았습니다.
what_to_change: 어느 부분을 바꿔 드릴까요?
read_back_again: 다시 한번 끝까지 읽어 드리겠습니다.
recorded: 이 통화는 녹음됩니다.
several_entries: 그 이름으로 찾은 곳이 여럿입니다.

# Said in this language, to a caller who is hearing another or has just left it.
language_offer: 한국어 안내는 {key}번을 눌러 주세요.
language_chosen: 한국어로 안내해 드리겠습니다.

# Safety
emergency:
  - 응급 상황일 수 있습니다.
  - 지금 전화를 끊고 {emergency_number}에 전화하세요.
  - 끊지 않고 기다리시면 응급 의료진에게 연결해 드립니다.
crisis:
  - 말씀해 주셔서 고맙습니다.
  - 위기 상담 전화 {crisis_line}에서 언제든 상담받으실 수 있습니다.
  - 지금 위험한 상황이라면 {emergency_number}에 전화하세요.
  - 직원에게 연결해 드릴 테니 끊지 말고 기다려 주세요.
emergency_unreachable: [연결이 되지 않았습니다., "지금 전화를 끊고 {emergency_number}에 전화하세요."]
crisis_unreachable:
  - 연결이 되지 않았습니다.
  - 지금 위기 상담 전화 {crisis_line}(으)로 전화해 주세요.
  - 위험한 상황이라면 {emergency_number}에 전화하세요.
trying_again: 다시 연결해 보겠습니다.
check_urgent: 지금 응급 상황인가요?
not_urgent: 상태가 나빠지면 바로 {emergency_number}에 전화하세요.
nurse_or_booking: 진료를 예약해 드리거나 간호사에게 연결해 드릴 수 있습니다.
no_advice: 의료 상담이나 검사 결과 안내는 제가 해 드릴 수 없습니다.

# Checking a guess. A flow's title is a noun, such as 진료 예약.
check_request: "{title}을(를) 도와드릴까요?"
check_reach: "{target}(으)로 연결해 드릴까요?"
check_entry: "{target} 말씀이신가요?"
check_topic: "{topic}에 대해 물으신 건가요?"
check_birth_date: [생년월일을 확인하겠습니다., "{date}이(가) 맞습니까?"]
check_operator: 직원에게 연결해 드릴까요?
check_nurse: 간호사에게 연결해 드릴까요?
check_interpreter: 통역이나 중계 서비스가 필요하신가요?
check_start_again: 처음부터 다시 할까요?
check_same_patient: [환자분을 확인하겠습니다., "이번에도 {patient} 님이신가요?"]
check_stop: 지금 하시던 것을 그만둘까요?
check_goodbye: 통화를 마칠까요?

# Transfers
transferring: "{target}(으)로 연결해 드리겠습니다."
interpreter: [직원이 도와드리겠습니다., 끊지 말고 기다려 주세요.]
staff_can_help: [직원이 도와드릴 수 있습니다., 연결해 드리겠습니다.]
handing_over: [불편을 드려 죄송합니다., 직원에게 연결해 드리겠습니다.]
silent_handing_over: [말씀이 들리지 않습니다., 직원에게 연결해 드리겠습니다.]
trouble:
  - 죄송합니다, 시스템에 문제가 생겼습니다.
  - 응급 상황이면 {emergency_number}에 전화하세요.
  - 직원에게 연결해 드리겠습니다.
still_trying: 계속 연결하고 있습니다.
emergency_still_trying: [계속 연결하고 있습니다., "전화를 끊고 {emergency_number}에 전화하셔도 됩니다."]
crisis_still_trying: [계속 연결하고 있습니다., "{crisis_line}에서도 언제든 상담받으실 수 있습니다."]
closed: "{target}은(는) 지금 업무 시간이 아닙니다."
opens: "{moment}부터 통화하실 수 있습니다."
closure: 지금은 외래 진료를 하지 않습니다.
unreachable: 죄송합니다, 연결이 되지 않았습니다.
offer_callback: 직원이 다시 전화드리도록 할까요?
call_later: [나중에 다시 전화해 주세요., "응급 상황이면 {emergency_number}에 전화하세요.", 안녕히 계세요.]

# To staff, in a warm transfer. The opening names nobody, since a machine may have answered.
briefing_opening: [자동 안내 시스템입니다., 연결을 기다리는 전화가 있습니다.]
briefing_question: ["전화를 받으시겠습니까?", 받으시려면 네라고 말씀하시거나 1번을 눌러 주세요., 받기 어려우시면 2번을 눌러 주세요., 다시 들으시려면 별표를 눌러 주세요.]
briefing_key_only: 전화를 받으시려면 1번을 눌러 주세요.
briefing_joining: 연결합니다.
briefing_verified: "{name} 님이고, 본인 확인을 마쳤습니다."
briefing_unverified: ["성함은 {name}(이)라고 하셨습니다.", 본인 확인은 하지 않았습니다.]
briefing_unnamed: 성함은 듣지 못했습니다.
briefing_for_verified: ["{name} 님을 대신해 전화하셨습니다.", 환자 정보는 확인했습니다.]
briefing_for_unverified: ["{name} 님을 대신해 전화하셨습니다.", 환자 정보는 확인하지 않았습니다.]
briefing_own_name: 전화하신 분은 {name} 님입니다.
briefing_failed_check: 말씀하신 정보로는 본인 확인이 되지 않았습니다.
briefing_task: 용건은 {title}입니다.
briefing_words: "이렇게 말씀하셨습니다. {words}"
briefing_asked_for: "{target}을(를) 찾으셨습니다."
briefing_language: "{language}(으)로 통화하시는 분입니다."
briefing_wants_person: 직원과 통화를 원하십니다.
briefing_interpreter: 통역이나 중계 서비스가 필요하십니다.
briefing_clinical: 의료 상담을 원하십니다.
briefing_cannot_help: 제가 도와드릴 수 없는 용건입니다.
briefing_not_understood: 말씀을 알아듣지 못했습니다.
briefing_silent: 말씀이 들리지 않았습니다.
briefing_fault: 시스템에 문제가 있었고, 바뀐 내용은 없습니다.
briefing_too_late: 예약 시간이 임박해 제가 바꿀 수 없습니다.
briefing_unknown_write: 마지막 요청이 처리됐는지 알 수 없으니 확인해 주세요.

# Tools
still_working: 네, 지금 처리하고 있습니다.
timed_out: ["죄송합니다, 시스템이 응답하지 않습니다.", 직원에게 연결해 드리겠습니다.]
write_failed:
  - 죄송합니다, 처리되지 않았습니다.
  - 바뀐 내용은 없습니다.
  - 직원에게 연결해 드리겠습니다.
write_unknown:
  - 처리가 됐는지 확인되지 않습니다.
  - 다시 신청하지는 말아 주세요.
  - 직원이 확인한 뒤 연락드리겠습니다.
too_late: [예약 시간이 임박해 제가 바꿔 드릴 수 없습니다., 직원에게 연결해 드리겠습니다.]

# What the LLM proposes in a converse step, read from its data
proposal_opening: 내용을 확인하겠습니다.
proposal_book: ["{patient} 님, {slot.who} 진료입니다.", "{slot.day} {slot.time}입니다."]
proposal_reschedule:
  - "{patient} 님의 {appointment.day} {appointment.time} 예약을 옮깁니다."
  - 새 예약은 {slot.day} {slot.time}, {slot.who} 진료입니다.
proposal_cancel: ["{patient} 님의 {appointment.who} 진료를 취소합니다.", "{appointment.day} {appointment.time} 예약입니다."]
proposal_price: 비용은 {price}입니다.
proposal_total: 비용은 모두 {price}입니다.
proposal_question: 이대로 진행할까요?
proposal_booked: "{patient} 님, {slot.day} {slot.time}(으)로 예약되었습니다."
proposal_rescheduled: "{patient} 님, {slot.day} {slot.time}(으)로 변경되었습니다."
proposal_cancelled: "{appointment.day} 예약이 취소되었습니다."
proposal_taken: 죄송합니다, {slot.time}은(는) 방금 마감되어 {patient} 님 예약은 되지 않았습니다.
proposal_gone: 그 예약은 방금 변경되어 그대로 두었습니다.
proposal_rest_dropped: 나머지는 예약하지 않았습니다.

# The keypad. A Korean date starts with the year, whatever the site's order.
menu_item: "{title}은(는) {key}번을 눌러 주세요."
keys_entry: "{target}은(는) {key}번을 눌러 주세요."
keys_operator: 직원 연결은 0번을 눌러 주세요.
keys_yes_no: 맞으면 1번, 아니면 2번을 눌러 주세요.
keys_choice: 첫 번째는 1번, 두 번째는 2번, 이렇게 순서대로 눌러 주세요.
keys_change: 다른 시간을 고르시려면 1번, 그만두시려면 2번을 눌러 주세요.
keys_digits: 전화기 버튼으로 눌러 주셔도 됩니다.
keys_when: 가장 빠른 시간을 원하시면 1번을 눌러 주세요.
keys_name: 성함을 한 글자씩 천천히 말씀해 주세요.
keys_birth_date: [전화기 버튼으로 눌러 주셔도 됩니다., "태어난 해 네 자리, 월 두 자리, 일 두 자리를 차례로 눌러 주세요."]
keys_birth_date_day_first: [전화기 버튼으로 눌러 주셔도 됩니다., "태어난 해 네 자리, 월 두 자리, 일 두 자리를 차례로 눌러 주세요."]

# Parts of sentences
moment: "{day} {time}"
who: "{department} {clinician}"
visit: "{moment}, {who}"
visit_in_list: "{visit}."
days_between: "{first}부터 {last}까지"
days_from: "{first} 이후"
hours_between: "{days} {start}부터 {end} 사이"
price: "{amount}원"
word_yes: 예
word_no: 아니요
