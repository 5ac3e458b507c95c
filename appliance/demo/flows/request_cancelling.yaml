# Runs in place of cancel where there is no diary.
steps:
  - run: request_details
  - confirm:
      - Here is the request.
      - "{name}, born {birth_date}."
      - To cancel a visit to {department}.
      - We'll call {callback_number}.
      - Shall I pass that to our staff?
  - tool: request_appointment
  - end: flow
    say:
      - I've passed your request to our staff, and it isn't cancelled yet.
      - They'll call you to confirm.
