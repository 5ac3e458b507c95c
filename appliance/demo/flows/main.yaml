# The main line. The answer to `request` starts the flow whose intent it matches.
steps:
  - run: greeting
  - ask: request
    say: How can I help you?
