# Run by book and reschedule.
steps:
  - name: when
    ask: when
    say: What day and time would suit you?
  - tool: find_openings
    outcomes:
      others: nearest
      none: nothing
  - ask: slot
    say:
      - I have these openings.
      - "{openings.day}, at {openings.times}."
      - Which would you like?
    if_no: another_time
  - end: flow

  - name: nearest
    say: I have nothing free then.
  - ask: slot
    say:
      - I can offer {openings.day}.
      - At {openings.times}.
      - Which would you like?
    if_no: another_time
  - end: flow

  - name: another_time
    say: Let's try another time.
    forget: when
    then: when

  - name: nothing
    say: I have no openings to offer there.
  - transfer: "{department}"
