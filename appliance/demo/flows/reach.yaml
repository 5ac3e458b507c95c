intent: reach
title: reach a department or a doctor
key: 5
steps:
  - ask: department
    say: Who would you like to speak to?
    again: Which department or doctor would you like?
    keys: {1: nurse, 2: pharmacy, 3: billing}
  - transfer: "{department}"
