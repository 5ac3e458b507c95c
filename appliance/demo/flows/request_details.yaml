# Run by the flows that pass a request to staff. Nothing is verified, so nothing is revealed.
steps:
  - ask: birth_date
    say: What is your date of birth?
    for_someone_else: What is the patient's date of birth?
  - ask: name
    say: And your full name?
    again: What is your first and last name?
    for_someone_else: What is the patient's full name?
  - ask: callback_number
    suggest: caller_id
    say: What number should our staff call?
    again: What is your phone number, with the area code?
  - ask: department
    say: Which department is it for?
    again: Which department or doctor is it for?
