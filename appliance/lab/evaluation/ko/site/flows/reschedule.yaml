intent: reschedule
title: 예약 변경
key: 2
steps:
  - run: identify
  - tool: find_appointments
    outcomes: {none: nothing}
  - ask: appointment
    say: ["{appointments}", "어느 예약을 바꿔 드릴까요?"]
  - name: choose
    run: choose_time
  - confirm:
      - 변경 내용입니다.
      - "{appointment.day} {appointment.time}에서 {slot.day} {slot.time}(으)로 옮깁니다."
      - "{slot.who}입니다."
      - 이대로 변경할까요?
  - tool: reschedule
    outcomes: {taken: taken, gone: nothing}
  - end: flow
    say: 예약이 변경되었습니다.

  - name: taken
    say: 죄송합니다, 그 시간은 방금 마감됐습니다.
    then: choose

  - name: nothing
    end: flow
    say: 바꿀 예약이 없습니다.
