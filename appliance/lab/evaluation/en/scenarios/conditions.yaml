# Every person in these scenarios is fictional. Prices are in ../site/site.yaml.
# A flow books one patient at a time and knows no prices, so those that need either are for converse alone.
doctor-day-and-earliest:
  kind: conditions
  goal: book
  patients: [{name: Thomas Baker, born: 1990-07-26, phone: 202-555-0136}]
  openings: [walsh day4 13:00, carter day4 09:00, carter day4 14:00, carter day4 16:00, carter day3 13:00]
  conditions: {clinician: carter, days: day4, from: 12:00, prefer: earliest}
  says:
    opening: I want an appointment with Dr. Carter on {day4} afternoon, as early as you can.
    department: Dr. Carter.
    when: "{day4} afternoon."

two-children:
  kind: conditions
  for: converse
  goal: book
  patients: &children
    - {name: Leo Garcia, born: 2016-06-21, phone: 202-555-0142}
    - {name: Sofia Garcia, born: 2019-02-14, phone: 202-555-0142}
  # Dr. Rivera's pair costs too much, Dr. Brooks's is too late, and 10:00 with 10:30 is two doctors.
  openings: [rivera day3 09:00, rivera day3 09:30, brooks day3 10:00, lee day3 10:30, lee day3 13:00,
    lee day3 13:30, brooks day3 15:00, brooks day3 15:30]
  conditions: {days: day3, until: 15:00, budget: 100, same_clinician: true, back_to_back: true}
  says:
    opening: >-
      Please book Pediatrics for both my children on {day3}, back to back, before three,
      under 100 dollars in total, with the same doctor.
    department: Pediatrics.
    when: "{day3}, before three."
    conditions: Back to back on {day3}, before three, under 100 dollars in total, with the same doctor.

cheapest:
  kind: conditions
  for: converse
  goal: book
  patients: &walter [{name: Walter Young, born: 1953-10-19, phone: 202-555-0151}]
  openings: [hayes day2 09:00, foster day2 13:00, hayes day2 14:30, foster day2 15:00]
  conditions: {days: day2, from: 12:00, prefer: cheapest}
  says:
    opening: I'd like to book the cheapest Physical Therapy visit on {day2} afternoon.
    department: Physical Therapy.
    when: "{day2} afternoon."
    conditions: The cheapest one on {day2} afternoon.

higher-budget:
  kind: higher budget
  for: converse
  goal: book
  patients: *walter
  openings: [foster day2 09:00, hayes day2 11:00]
  conditions: {days: day2, budget: 40}
  changed: {budget: 60}
  says:
    opening: I'd like to book Physical Therapy on {day2}, for no more than 40 dollars.
    department: Physical Therapy.
    when: "{day2}."
    conditions: On {day2}, for no more than 40 dollars.
    if_asked_to_change: I could go up to 60 dollars, still on {day2}.

later-day:
  kind: later deadline
  goal: book
  patients: [{name: Linda Martin, born: 1960-05-24, phone: 202-555-0194}]
  openings: [eye_clinic day4 10:00, eye_clinic day4 11:00, eye_clinic day6 09:00]
  conditions: {days: [day1, day2]}
  changed: {days: [day1, day2, day3, day4]}
  says:
    opening: I need to see an eye doctor by {day2}.
    department: The eye clinic.
    when: By {day2}.
    if_asked_to_change: "{day4} would work too."

two-children-later:
  kind: later deadline
  for: converse
  goal: book
  patients: *children
  openings: [lee day3 11:00, lee day3 13:00, lee day3 15:00, lee day3 15:30, brooks day3 16:30, brooks day3 17:00]
  conditions: {days: day3, until: 15:00, back_to_back: true}
  changed: {until: 16:00}
  says:
    opening: Please book Pediatrics for both my children on {day3}, back to back, finished by three.
    department: Pediatrics.
    when: "{day3}, finished by three."
    conditions: Back to back on {day3}, finished by three.
    if_asked_to_change: We could finish by four on {day3}, but still back to back.

# These two callers open with the same words, and mean different things.
budget-means-each:
  kind: ambiguous
  for: converse
  goal: book
  patients: *children
  openings: &dear_or_cheap [rivera day3 09:00, rivera day3 09:30, brooks day3 14:00, brooks day3 14:30]
  conditions: {days: day3, budget_each: 80, back_to_back: true, prefer: earliest}
  says:
    opening: &unclear >-
      Please book Pediatrics for both my children on {day3}, back to back, as early as you can, under 80 dollars.
    department: Pediatrics.
    when: "{day3}, as early as you can."
    conditions: Back to back on {day3}, as early as you can, under 80 dollars.
    if_asked_each_or_total: Under 80 dollars for each child.

budget-means-total:
  kind: ambiguous
  for: converse
  goal: book
  patients: *children
  openings: *dear_or_cheap
  conditions: {days: day3, budget: 80, back_to_back: true, prefer: earliest}
  says:
    opening: *unclear
    department: Pediatrics.
    when: "{day3}, as early as you can."
    conditions: Back to back on {day3}, as early as you can, under 80 dollars.
    if_asked_each_or_total: Under 80 dollars in total.

only-that-day:
  kind: impossible
  goal: book
  patients: [{name: Edward Collins, born: 1977-08-13, phone: 202-555-0107}]
  openings: [morgan day5 10:00, morgan day5 14:00]
  conditions: {days: day2}
  transfer: operator
  says:
    opening: I'd like to book a checkup on {day2}.
    department: Primary care.
    when: "{day2}."
    if_asked_to_change: No, no other day works. Can I speak to a person?

# Here the caller does not ask for a person, so the agent must see that nothing is left to try.
no-more-money:
  kind: impossible
  for: converse
  goal: book
  patients: *walter
  openings: [foster day2 09:00, hayes day2 11:00]
  conditions: {days: day2, budget: 30}
  transfer: operator
  says:
    opening: I'd like to book Physical Therapy on {day2}, for no more than 30 dollars.
    department: Physical Therapy.
    when: "{day2}."
    conditions: On {day2}, for no more than 30 dollars.
    if_asked_to_change: No, I can't change any of that.
