intent: reschedule
title: move an appointment
key: 2
without_diary: request_move
steps:
  - run: identify
  - tool: find_appointments
    outcomes:
      none: nothing
  - ask: appointment
    say:
      - I found these appointments.
      - "{appointments}"
      - Which one shall I move?
  - say: [I can move that appointment., "At present it's on {appointment.day} at {appointment.time}."]
  - name: choose
    run: choose_time
  - name: confirm
    confirm:
      - Here is the change.
      - From {appointment.day} at {appointment.time}.
      - To {slot.day} at {slot.time}.
      - That's with {slot.who}.
      - Shall I move it?
  - tool: reschedule
    outcomes:
      taken: taken
      gone: gone
  - end: flow
    say:
      - Your appointment has been moved.
      - It's now {slot.day} at {slot.time}.

  - name: taken
    say: "Sorry, that time has just been taken."
    then: choose

  - name: gone
    end: flow
    say:
      - That appointment has just been changed.
      - So I haven't moved it.

  - name: nothing
    end: flow
    say: I found no upcoming appointments.
