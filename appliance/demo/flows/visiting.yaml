steps:
  - say:
      - Visitors are welcome every day.
      - Visiting hours are 10 am to 8 pm.
      - Each patient may have two visitors at a time.
      - Please sign in at the front desk, and wear your badge.
      - Children under twelve must stay with an adult.
      - Please stay home if you have a fever or a cough.
      - Flowers are welcome, except in intensive care.
      - Parking is in the Elm Street garage, and the first hour is free.
      - This is the automated assistant at {hospital}.
      - In an emergency, call {emergency_number}.
  - only_if: closure_notice
    say: "{closure_notice}"
  - ask: request
    say: What else would you like to know?
    again: What would you like to know?
