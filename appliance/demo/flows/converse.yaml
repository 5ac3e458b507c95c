# The LLM holds the conversation. On a live line this needs a model that has passed `wardphone evaluate`.
without_diary: main
steps:
  - run: greeting
  - converse:
      - Help the caller to book, move or cancel appointments.
      - Verify each patient first. Then find openings, and book the ones that meet all their conditions.
    say: How can I help you?
    tools: [verify_identity, find_openings, find_appointments, book, reschedule, cancel]
    tool_call_sound: typing
