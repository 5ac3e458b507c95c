steps:
  - run: greeting
  - ask: request
    say: 무엇을 도와드릴까요?
