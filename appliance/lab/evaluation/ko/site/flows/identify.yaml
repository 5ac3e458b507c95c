steps:
  - name: birth_date
    ask: birth_date
    say: 환자분 생년월일이 어떻게 되시나요?
  - ask: name
    say: 환자분 성함이 어떻게 되시나요?
  - ask: phone_ending
    say: 전화번호 뒤 네 자리는 무엇인가요?
  - ask: caller_name
    only_if: relation
    say: 전화하신 분 성함은 어떻게 되시나요?
  - tool: verify_identity
    outcomes: {no_match: try_again, out_of_tries: staff}
  - end: flow

  - name: try_again
    say: 말씀하신 정보로는 확인되지 않습니다.
    forget: [birth_date, name, phone_ending]
    then: birth_date

  - name: staff
    transfer: operator
    say: [본인 확인이 되지 않았습니다., 직원에게 연결해 드리겠습니다.]
