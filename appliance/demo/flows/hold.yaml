# Plays a hold sound over a tool that only takes its time.
steps:
  - tool: wait
    tool_call_sound: elevator_1
  - say: Thank you for holding.
  - run: main
