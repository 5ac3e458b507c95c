# What the agent says in every flow. A site changes any of these in a wording.yaml of its own.
# The first line of a reply is short, because the caller waits for it to be synthesised.

how_can_i_help: How can I help you?
anything_else: Is there anything else?
not_understood: Sorry, I didn't get that.
still_there: Are you still there?
still_waiting: There's no hurry.
waiting: Take your time.
welcome: You're welcome.
goodbye: [Thank you for calling., Goodbye.]
abilities:
  - I can help with appointments.
  - I can also answer questions, or put you through.
out_of_scope: Sorry, I can't help with that.
no_answer: I don't have that information.
robot: ["I'm an automated assistant.", "For a person, say operator or press 0."]
slower: I'll speak more slowly.
faster: I'll speak faster.
louder: I'll speak up.
starting_again: Let's start again.
unfinished: I've dropped that request.
what_to_change: What should I change?
read_back_again: Let me read that back in full.
recorded: This call is recorded.
several_entries: Several entries fit that name.

# Said in this language, to a caller who is hearing another or has just left it.
language_offer: For English, press {key}.
language_chosen: I'll go on in English.

# Safety
emergency:
  - This may be an emergency.
  - Hang up and call {emergency_number} now.
  - Or stay on the line, I'm connecting you to emergency staff.
crisis:
  - I'm glad you told me.
  - You can call or text the crisis line, {crisis_line}, at any time.
  - If you are in danger now, call {emergency_number}.
  - Please stay on the line, I'm connecting you to a person.
emergency_unreachable: ["I couldn't get through.", "Please hang up and call {emergency_number} now."]
crisis_unreachable:
  - I couldn't get through.
  - Please call the crisis line, {crisis_line}, now.
  - If you are in danger, call {emergency_number}.
trying_again: I'm trying again.
check_urgent: Is this a medical emergency right now?
not_urgent: If that changes, call {emergency_number}.
nurse_or_booking: I can book an appointment, or put you through to a nurse.
no_advice: I can't give medical advice or results.

# Checking a guess
check_request: Would you like to {title}?
check_reach: Shall I put you through to {target}?
check_entry: Do you mean {target}?
check_topic: Are you asking about {topic}?
check_birth_date: ["Let me check that date.", "Is it {date}?"]
check_operator: Would you like to speak to our staff?
check_nurse: Would you like to speak to a nurse?
check_interpreter: Do you need an interpreter or a relay service?
check_start_again: Would you like to start again?
check_same_patient: ["Let me check who it's for.", "Is it {patient} again?"]
check_stop: Would you like to drop this request?
check_goodbye: Would you like to end the call?

# Transfers
transferring: Putting you through to {target}.
interpreter: [Our staff will arrange that., Please stay on the line.]
staff_can_help: [Our staff can help with that., I'm putting you through.]
handing_over: [Let me get someone to help., I'm putting you through to our staff.]
silent_handing_over: [I can't hear you., I'm putting you through to our staff.]
trouble:
  - Sorry, I'm having technical trouble.
  - In an emergency, call {emergency_number}.
  - I'm putting you through to our staff.
still_trying: I'm still trying to reach them.
emergency_still_trying: [I'm still trying., "You can hang up and call {emergency_number}."]
crisis_still_trying: [I'm still trying., "You can call or text {crisis_line} at any time."]
closed: "{target} is closed right now."
opens: You can reach them on {moment}.
closure: Our clinics are closed for now.
unreachable: Sorry, I couldn't get through.
offer_callback: Would you like someone to call you back?
call_later: [Please call us again later., "In an emergency, call {emergency_number}.", Goodbye.]

# To staff, in a warm transfer. The opening names nobody, since a machine may have answered.
briefing_opening: [This is the automated receptionist., I have a caller for you.]
briefing_question: ["Will you take the call?", "Say yes, or press 1.", "To decline, press 2.", "To hear that again, press star."]
briefing_key_only: To take the call, press 1.
briefing_joining: Connecting you.
briefing_verified: It's {name}, and I've verified that.
briefing_unverified: ["They gave the name {name}.", I haven't verified that.]
briefing_unnamed: I don't have their name.
briefing_for_verified: ["They're calling for {name}.", I've verified the patient's details.]
briefing_for_unverified: ["They're calling for {name}.", I haven't verified that.]
briefing_own_name: Their own name is {name}.
briefing_failed_check: Their details didn't pass the identity check.
briefing_task: "The task was: {title}."
briefing_words: "In their words: {words}"
briefing_asked_for: They asked for {target}.
briefing_language: They are speaking {language}.
briefing_wants_person: They asked for a person.
briefing_interpreter: They need an interpreter or a relay service.
briefing_clinical: They have a medical question.
briefing_cannot_help: I couldn't help with that.
briefing_not_understood: I couldn't understand them.
briefing_silent: I couldn't hear them.
briefing_fault: Our system failed, and nothing was changed.
briefing_too_late: The appointment is too soon for me to change.
briefing_unknown_write: I can't tell whether their last change went through, so please check.

# Tools
still_working: I'm still working on it.
timed_out: ["Sorry, our system isn't answering.", I'm putting you through to our staff.]
write_failed:
  - Sorry, that didn't go through.
  - Nothing has been changed.
  - I'm putting you through to our staff.
write_unknown:
  - I can't tell whether that went through.
  - Please don't try it again.
  - Our staff will check, and contact you.
too_late: [That appointment is too soon for me to change., I'm putting you through to our staff.]

# What the LLM proposes in a converse step, read from its data
proposal_opening: Here is what I have.
proposal_book: ["{patient}, with {slot.who}.", "{slot.day} at {slot.time}."]
proposal_reschedule:
  - "{patient}, from {appointment.day} at {appointment.time}."
  - To {slot.day} at {slot.time}, with {slot.who}.
proposal_cancel: ["To cancel, {patient} with {appointment.who}.", "{appointment.day} at {appointment.time}."]
proposal_price: The price is {price}.
proposal_total: The total is {price}.
proposal_question: Shall I go ahead?
proposal_booked: "{patient} is booked for {slot.day} at {slot.time}."
proposal_rescheduled: "{patient} is now booked for {slot.day} at {slot.time}."
proposal_cancelled: The appointment on {appointment.day} is cancelled.
proposal_taken: Sorry, {slot.time} has just been taken, so that is not booked for {patient}.
proposal_gone: That appointment has just been changed, so I have left it.
proposal_rest_dropped: I have not booked the rest.

# The keypad
menu_item: To {title}, press {key}.
keys_entry: For {target}, press {key}.
keys_operator: For our staff, press 0.
keys_yes_no: On the keypad, press 1 for yes or 2 for no.
keys_choice: On the keypad, press 1 for the first, 2 for the second, and so on.
keys_change: To choose another time, press 1. To drop this request, press 2.
keys_digits: You can type the digits on the keypad.
keys_when: For the soonest opening, press 1 on the keypad.
keys_name: You can spell the name, letter by letter.
keys_birth_date: [You can type it on the keypad., "Use two digits for the month, two for the day, and four for the year."]
keys_birth_date_day_first: [You can type it on the keypad., "Use two digits for the day, two for the month, and four for the year."]

# Parts of sentences
moment: "{day} at {time}"
who: "{clinician} in {department}"
visit: "{who}, on {moment}"
visit_in_list: "{visit}."
days_between: "{first} to {last}"
days_from: "any day from {first}"
hours_between: "{days}, between {start} and {end}"
price: "{amount} dollars"
word_yes: "yes"
word_no: "no"
