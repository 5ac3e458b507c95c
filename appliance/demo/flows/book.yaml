intent: book
title: book an appointment
key: 1
without_diary: request_booking
steps:
  - run: identify
  - ask: department
    say: Which department do you need?
    again: Which department or doctor would you like to see?
    keys: {1: primary_care, 2: dermatology, 3: cardiology, 4: pediatrics}
  - name: choose
    run: choose_time
  - name: confirm
    confirm:
      - Here is the booking.
      - "{patient}, with {slot.who}."
      - "{slot.day} at {slot.time}."
      - Shall I book it?
  - tool: book
    outcomes:
      taken: taken
  - end: flow
    say:
      - Your appointment is booked.
      - That's {slot.day} at {slot.time}.

  - name: taken
    say: "Sorry, that time has just been taken."
    then: choose
