intent: callback
title: have someone call you back
key: 6
steps:
  - ask: name
    say: What is your name?
    for_someone_else: What is the patient's name?
  - name: number
    ask: callback_number
    suggest: caller_id
    say: What number should we call?
    again: What is your phone number, with the area code?
  - name: confirm
    confirm:
      - Here is the request.
      - We'll call {callback_number}.
      - Is that right?
    if_no: other_number
  - tool: request_callback
  - end: flow
    say:
      - I've passed that to our staff.
      - They'll call you back during office hours.

  - name: other_number
    say: Let's take the number again.
    forget: callback_number
    then: number
