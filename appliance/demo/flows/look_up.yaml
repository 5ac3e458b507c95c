intent: look_up
title: check when an appointment is
key: 4
without_diary: ask_staff
steps:
  - run: identify
  - tool: find_appointments
    outcomes:
      none: nothing
  - end: flow
    say:
      - Here is what's booked.
      - "{appointments}"

  - name: nothing
    end: flow
    say: I found no upcoming appointments.
