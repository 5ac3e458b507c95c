# Run before any patient detail. A failure never says which detail was wrong.
steps:
  - name: birth_date
    ask: birth_date
    say: What is your date of birth?
    for_someone_else: What is the patient's date of birth?
    why: &why
      - I ask to keep the record private.
      - For our staff instead, press 0.
  - ask: name
    say: And your full name?
    again: What is your first and last name?
    for_someone_else: What is the patient's full name?
    why: *why
  - ask: phone_ending
    say:
      - Now your phone number.
      - What are the last four digits?
    again: What are the last four digits of your phone number?
    for_someone_else:
      - Now the patient's phone number.
      - What are the last four digits?
    why: *why
  - ask: caller_name
    only_if: relation
    say: And what is your own name?
  - tool: verify_identity
    outcomes:
      no_match: try_again
      out_of_tries: staff
  - end: flow

  - name: try_again
    say:
      - I couldn't verify those details.
      - Let's try once more, and you can spell the name.
    forget: [birth_date, name, phone_ending]
    then: birth_date

  - name: staff
    transfer: operator
    say:
      - I couldn't verify those details.
      - I'm putting you through to our staff.
