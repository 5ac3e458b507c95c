intent: cancel
title: 예약 취소
key: 3
steps:
  - run: identify
  - tool: find_appointments
    outcomes: {none: nothing}
  - ask: appointment
    say: ["{appointments}", "어느 예약을 취소해 드릴까요?"]
    if_no: kept
  - confirm:
      - 취소할 내용입니다.
      - "{patient} 님, {appointment.who}."
      - "{appointment.day} {appointment.time}입니다."
      - 이대로 취소할까요?
    if_no: kept
  - tool: cancel
    outcomes: {gone: nothing}
  - end: flow
    say: 예약이 취소되었습니다.

  - name: kept
    end: flow
    say: 예약은 그대로 두었습니다.

  - name: nothing
    end: flow
    say: 취소할 예약이 없습니다.
