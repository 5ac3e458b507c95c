steps:
  - name: when
    ask: when
    say: 언제가 좋으신가요?
  - tool: find_openings
    outcomes: {others: nearest, none: nothing}
  - ask: slot
    say: ["{openings.day}에 {openings.times} 가능합니다.", "어느 시간이 좋으신가요?"]
    if_no: another_time
  - end: flow

  - name: nearest
    say: 그때는 빈 시간이 없습니다.
  - ask: slot
    say: ["{openings.day}에 {openings.times} 가능합니다.", "어느 시간이 좋으신가요?"]
    if_no: another_time
  - end: flow

  - name: another_time
    say: 다른 시간을 찾아보겠습니다.
    forget: when
    then: when

  - name: nothing
    say: 예약할 수 있는 시간이 없습니다.
  - transfer: "{department}"
