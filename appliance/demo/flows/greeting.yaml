# Run by the flows that answer a number.
steps:
  - say:
      - "{hospital}, automated assistant."
      - In an emergency, call {emergency_number}.
  - only_if: closure_notice
    say: "{closure_notice}"
