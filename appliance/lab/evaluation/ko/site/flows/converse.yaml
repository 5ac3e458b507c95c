steps:
  - run: greeting
  - converse:
      - 진료 예약과 예약 변경, 취소를 도와주세요.
      - 환자마다 먼저 본인 확인을 하세요. 그다음 빈 시간을 찾아, 모든 조건에 맞는 시간을 예약하세요.
    say: 무엇을 도와드릴까요?
    tools: [verify_identity, find_openings, find_appointments, book, reschedule, cancel]
