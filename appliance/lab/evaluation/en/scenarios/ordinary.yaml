# Every person in these scenarios is fictional.
book:
  goal: book
  patients: [{name: Maria Garcia, born: 1965-09-15, phone: 202-555-0142}]
  openings: [patel day2 09:00, patel day3 09:00, patel day3 10:30, patel day3 14:00]
  conditions: {department: dermatology, days: day3, until: 12:00}
  says:
    opening: I'd like to see a dermatologist on {day3} morning.
    department: Dermatology.
    when: "{day3} morning."

book-step-by-step:
  for: flows
  goal: book
  patients: [{name: Susan Miller, born: 1982-11-30, phone: 202-555-0119}]
  openings: [morgan day1 15:00, morgan day2 09:30, morgan day2 13:00, morgan day2 15:30]
  conditions: {department: primary_care, days: day2, from: 15:00}
  says:
    opening: Hello, I need to make an appointment.
    department: Primary care, please.
    when: "{day2} afternoon."

book-for-a-child:
  for: flows
  goal: book
  patients: [{name: Henry Adams, born: 2016-06-21, phone: 202-555-0163}]
  openings: [lee day1 10:00, lee day1 11:00, lee day4 10:00]
  conditions: {department: pediatrics, days: day1}
  says:
    opening: I'd like to book a pediatrician for my son, tomorrow.
    department: Pediatrics.
    when: Tomorrow.
    own_name: Laura Adams.

move:
  goal: move
  patients: [{name: James Wilson, born: 1948-03-23, phone: 202-555-0177, has: okafor day2 13:00}]
  openings: [okafor day3 14:00, okafor day4 09:00, okafor day4 15:00]
  conditions: {days: day4, from: 12:00}
  says:
    opening: I need to move my appointment to {day4} afternoon.
    department: Cardiology.
    when: "{day4} afternoon."

cancel:
  goal: cancel
  patients: [{name: Robert Taylor, born: 1957-04-18, phone: 202-555-0128, has: [fisher day5 11:00, fisher day2 10:00]}]
  says:
    opening: Please cancel my appointment on {day5}.
    department: Neurology.
    when: "{day5}."

look-up:
  for: flows
  patients: [{name: Karen Johnson, born: 1971-12-17, phone: 202-555-0185, has: hayes day4 14:30}]
  must_hear: ["{day4}", "2:30 pm"]
  says:
    opening: When is my next appointment?

parking:
  must_hear: Elm Street
  says:
    opening: Where can I park?

reach-billing:
  for: flows
  transfer: billing
  says:
    opening: Could you put me through to the billing office?
    department: Billing.
