# Runs in place of reschedule where there is no diary.
steps:
  - run: request_details
  - ask: when
    say: What new day and time would suit you?
  - confirm:
      - Here is the request.
      - "{name}, born {birth_date}."
      - To move a visit to {department}.
      - "The time you mentioned is {when}."
      - We'll call {callback_number}.
      - Shall I pass that to our staff?
  - tool: request_appointment
  - end: flow
    say:
      - I've passed your request to our staff, and nothing has been moved yet.
      - They'll call you to arrange a time.
