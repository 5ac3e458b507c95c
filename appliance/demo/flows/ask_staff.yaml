# Runs in place of look_up where there is no diary.
steps:
  - transfer: operator
    say: ["I can't see appointments myself.", I'm putting you through to our staff.]
