intent: cancel
title: cancel an appointment on record
key: 3
without_diary: request_cancelling
steps:
  - run: identify
  - tool: find_appointments
    outcomes:
      none: nothing
  - ask: appointment
    say:
      - I found these appointments.
      - "{appointments}"
      - Which one shall I cancel?
    if_no: kept
  - name: confirm
    confirm:
      - Here is the appointment.
      - "{patient}, with {appointment.who}."
      - "{appointment.day} at {appointment.time}."
      - Shall I cancel it?
    if_no: kept
  - tool: cancel
    outcomes:
      gone: gone
  - end: flow
    say: Your appointment is cancelled.

  - name: kept
    end: flow
    say: I haven't cancelled anything.

  - name: gone
    end: flow
    say:
      - That appointment has just been changed.
      - So I haven't cancelled it.

  - name: nothing
    end: flow
    say: I found no upcoming appointments.
