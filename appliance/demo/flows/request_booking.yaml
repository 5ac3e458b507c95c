# Runs in place of book where there is no diary.
steps:
  - run: request_details
  - ask: when
    say: What day and time would suit you?
  - confirm:
      - Here is the request.
      - "{name}, born {birth_date}."
      - A visit to {department}.
      - "Preferably {when}."
      - We'll call {callback_number}.
      - Shall I pass that to our staff?
  - tool: request_appointment
  - end: flow
    say:
      - I've passed your request to our staff, and nothing is booked yet.
      - They'll call you to arrange a time.
