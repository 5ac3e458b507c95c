intent: book
title: 진료 예약
key: 1
steps:
  - run: identify
  - ask: department
    say: 어느 진료과를 원하시나요?
  - name: choose
    run: choose_time
  - confirm: [예약 내용입니다., "{patient} 님, {slot.who}.", "{slot.day} {slot.time}입니다.", "이대로 예약할까요?"]
  - tool: book
    outcomes: {taken: taken}
  - end: flow
    say: 예약되었습니다.

  - name: taken
    say: 죄송합니다, 그 시간은 방금 마감됐습니다.
    then: choose
