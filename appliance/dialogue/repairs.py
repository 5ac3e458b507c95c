"""What any caller may do at any step, written once: safety first, then repairs, then the answer."""

from dataclasses import replace

from appliance.dialogue import keypad, requests, steps, transfers, values
from appliance.dialogue.draft import Draft, Next
from appliance.dialogue.facts import CHOSEN_FROM
from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.dialogue.script import as_question
from appliance.dialogue.state import Aside, Guess
from appliance.dialogue.values import gives_something
from appliance.site.flows import Ask, Confirm

KEYPAD_AFTER = 2  # failures in a row; one more goes to staff
MOST_SILENCES = 2
MOST_STALLS = 12  # turns in a row that moved nothing forward
MOST_GUESSES = 3
PACE_STEP, SLOWEST, FASTEST = 0.15, 0.7, 1.3
GAIN_STEP, LOUDEST = 0.5, 2.0

_AGAIN = (Intent.REPEAT, Intent.SLOWER, Intent.FASTER, Intent.LOUDER)
_CHECKED_WHEN_UNSURE = {
    Intent.OPERATOR: "check_operator",
    Intent.INTERPRETER: "check_interpreter",
    Intent.CLINICAL: "check_nurse",
    Intent.START_AGAIN: "check_start_again",
    Intent.GOODBYE: "check_goodbye",
}


def hear(draft: Draft, meaning: Meaning, lines_heard: int | None) -> Next:
    state, intent = draft.state, meaning.intent
    must_hear = state.reply.must_hear
    heard = must_hear is not None and (lines_heard is None or lines_heard >= must_hear)
    draft.update(silences=0, stalls=state.stalls + 1)

    if intent is Intent.EMERGENCY:
        return transfers.to_urgent(draft, "emergency")
    if intent is Intent.SELF_HARM:
        return transfers.to_urgent(draft, "crisis")
    if state.aside and state.aside.kind == "urgent":
        return _after_urgent_question(draft, meaning, state.aside)
    if intent is Intent.MAYBE_URGENT:
        question = draft.script.stock("check_urgent")
        rest = Guess(question, replace(meaning, intent=None, yes=None, choice=None))
        return draft.ask_aside(Aside("urgent", (rest,)), question)

    if state.stalls >= MOST_STALLS and intent is not Intent.OPERATOR:
        return transfers.give_up(draft, "handing_over")
    if _only_answers(draft, meaning):
        meaning, intent = replace(meaning, intent=None, confident=True), None
    if intent in _AGAIN:
        return _say_again(draft, intent)
    if intent is Intent.WAIT and not gives_something(meaning):
        reply = replace(state.reply, must_hear=None)  # "okay" may now mean only "I'm back"
        return draft.wait(as_question(draft.script.stock("waiting")), reply)
    if state.aside and state.aside.kind == "guess":
        return _after_guess(draft, meaning, state.aside)
    return _act(draft, meaning, heard)


def silence(draft: Draft, held: bool) -> Next:
    state = draft.state
    if state.aside and state.aside.kind == "urgent":
        return transfers.to_urgent(draft, "emergency")  # they may be unable to answer
    draft.update(silences=state.silences + 1)
    if draft.state.silences >= MOST_SILENCES + held:
        if state.last_action and not state.stack:
            draft.say("goodbye")
            return draft.hang_up()
        return transfers.give_up(draft, "silent_handing_over", silent=True)
    draft.preface("still_waiting" if held else "still_there")
    return _ask_again(draft)


def _act(draft: Draft, meaning: Meaning, heard: bool, checked: bool = False) -> Next:
    """`checked` means that the caller has just said yes to this reading of their words."""
    intent, targets = meaning.intent, draft.site.profile.targets
    # Symptoms are also how people say which clinic they need.
    may_be_answer = intent is Intent.CLINICAL and not checked and _fills_question(draft, meaning)
    if intent in _CHECKED_WHEN_UNSURE and (may_be_answer or not meaning.confident):
        rest = replace(meaning, intent=None, yes=None) if gives_something(meaning) else None
        return draft.check(Guess(draft.script.stock(_CHECKED_WHEN_UNSURE[intent]), meaning), otherwise=rest)
    match intent:
        case Intent.OPERATOR:
            return transfers.to_staff(draft, "transferring")
        case Intent.INTERPRETER:
            return transfers.to_staff(draft, "interpreter", targets.interpreter)
        case Intent.CLINICAL if not _wants_free_text(draft):
            draft.say("no_advice")
            return transfers.to_staff(draft, "transferring", targets.nurse)
        case Intent.START_AGAIN:
            transfers.leave_task(draft)
            draft.forget(*(name for name in draft.state.facts if name not in ("caller_id", "office")))
            draft.say("starting_again")
            return _how_can_i_help(draft)
        case Intent.GO_BACK:
            return _go_back(draft)
        case Intent.STOP if draft.between_tasks:
            return _how_can_i_help(draft)
        case Intent.STOP if checked:
            return _abandon(draft)
        case Intent.STOP if not gives_something(meaning):
            return draft.check(Guess(draft.script.stock("check_stop"), Meaning(intent=Intent.STOP)))
        case Intent.GOODBYE if draft.between_tasks or not meaning.yes:
            if not draft.between_tasks:
                draft.say("unfinished")
            draft.say("goodbye")
            return draft.hang_up()
        case Intent.ROBOT:
            draft.say("robot")
            return _ask_again(draft)
        case Intent.HELP if draft.between_tasks:
            draft.say("abilities")
            return _how_can_i_help(draft)
        case Intent.HELP:
            keypad.offer(draft)
            return _ask_again(draft)
    if _wants_free_text(draft):
        return _answer(draft, replace(meaning, intent=None), heard)
    if move := _settle_readings(draft, meaning):
        return move
    if intent is Intent.QUESTION:
        return _side_question(draft, meaning, heard)
    if move := requests.route(draft, meaning, checked):
        return move
    return _answer(draft, meaning, heard)


def _answer(draft: Draft, meaning: Meaning, heard: bool) -> Next:
    step, offers = draft.step, steps.offers(draft)
    if meaning.intent is Intent.DONT_KNOW and isinstance(step, Ask) and not gives_something(meaning):
        if step.kind == "when":
            meaning = replace(meaning, when=values.soonest(draft.now))
        elif step.ask == "slot":
            meaning = replace(meaning, choice=0)
        elif not draft.between_tasks:
            return transfers.give_up(draft, "staff_can_help")
    found = values.find(draft, meaning, offers)
    wrong = values.disputed(draft, meaning, found)
    draft.forget(*wrong)
    before = draft.state.facts
    corrected = values.take(draft, found) or bool(wrong)
    learned = draft.state.facts != before
    if draft.between_tasks:
        return _no_request(draft, meaning, heard, learned)
    if learned or corrected:
        draft.update(failures=0, stalls=0, aside=None)
        if corrected or isinstance(step, Confirm):
            return steps.replay(draft)
        return steps.run(draft)
    if draft.asking_what_to_change:
        if meaning.yes is False and not (found or meaning.disputed):
            return _abandon(draft)
        return steps.ask_again(draft) if found or meaning.yes else _failed(draft, meaning)
    if isinstance(step, Confirm) and meaning.yes is not None:
        return _after_read_back(draft, step, meaning, heard)
    if isinstance(step, Ask) and meaning.yes is False and step.if_no:
        if step.ask in CHOSEN_FROM:
            draft.learn("declined", (draft.fact("declined") or ()) + offers)
        draft.update(failures=0)
        steps.go(draft, step.if_no)
        return steps.run(draft)
    if found or meaning.intent in (Intent.GREETING, Intent.THANKS) or requests.is_current(draft, meaning):
        return steps.ask_again(draft)
    return _failed(draft, meaning)


def _after_read_back(draft: Draft, step: Confirm, meaning: Meaning, heard: bool) -> Next:
    if not meaning.yes:
        draft.update(failures=0)
        if step.if_no:
            steps.go(draft, step.if_no)
            return steps.run(draft)
        expect = replace(draft.state.reply.expect, kind="open")
        return draft.ask_aside(Aside("change"), draft.script.stock("what_to_change"), expect)
    hesitant = meaning.intent in (Intent.WAIT, Intent.STOP, Intent.DONT_KNOW) or meaning.disputed
    if not heard or hesitant or not meaning.confident or values.contradicts(draft, meaning):
        draft.preface("read_back_again")
        return steps.ask_again(draft)
    draft.update(failures=0, stalls=0)
    steps.go(draft)
    return steps.run(draft, agreed=True)


def _no_request(draft: Draft, meaning: Meaning, heard: bool, learned: bool) -> Next:
    """The open question was answered with something other than a request."""
    if guesses := requests.guess(draft, meaning):
        return draft.check(*guesses)
    if meaning.yes is False and heard and not draft.state.stack:
        draft.say("goodbye")
        return draft.hang_up()
    if meaning.intent is Intent.THANKS or (meaning.yes is False and heard):
        if meaning.intent is Intent.THANKS:
            draft.preface("welcome")
        draft.update(stack=(), anchor=())
        return steps.ask_again(draft)
    if meaning.intent is Intent.DONT_KNOW:
        draft.say("abilities")
    elif not (learned or meaning.yes is not None or meaning.intent is Intent.GREETING):
        return _failed(draft, meaning)
    return _how_can_i_help(draft)


def _side_question(draft: Draft, meaning: Meaning, heard: bool) -> Next:
    answers, topic = draft.site.answers, meaning.topic or ""
    entry = draft.site.directory.get(meaning.entries[0]) if meaning.entries else None
    scopes = (entry.id, entry.department, "") if entry else ("",)
    answer = next((answers[topic, scope] for scope in scopes if (topic, scope) in answers), None)
    if answer is None:
        draft.say("no_answer")
        return draft.check(Guess(draft.script.stock("check_operator"), Meaning(intent=Intent.OPERATOR)))
    if not meaning.confident:
        subject = (answer.asked_as or (topic,))[0]
        return draft.check(Guess(draft.script.stock("check_topic", topic=subject), meaning))
    draft.add(draft.script.verbatim(answer.text))
    draft.update(failures=0, stalls=0)
    # A day or a department in a question belongs to the question, and a yes beside one is not final.
    rest = replace(meaning, intent=None, topic=None, yes=None, when=None, entries=(), disputed=())
    if draft.between_tasks:
        values.take(draft, values.find(draft, rest, ()))
        draft.update(stack=(), anchor=())
    elif values.find(draft, rest, steps.offers(draft)):
        return _answer(draft, rest, heard)
    return steps.ask_again(draft)


def _settle_readings(draft: Draft, meaning: Meaning) -> Next | None:
    """Asks which was meant when the words fit several birth dates or directory entries."""
    script, directory = draft.script, draft.site.directory
    if len(meaning.birth_dates) > 1:
        return draft.check(
            *(
                Guess(script.stock("check_birth_date", date=born), replace(meaning, birth_dates=(born,)))
                for born in meaning.birth_dates[:MOST_GUESSES]
            )
        )
    visit = draft.fact("slot") or draft.fact("appointment")
    if len(meaning.entries) > 1 and visit and visit.clinician in meaning.entries:
        return _act(draft, replace(meaning, entries=(visit.clinician,)), heard=False)
    if len(meaning.entries) > MOST_GUESSES:
        draft.say("several_entries")
        return _act(draft, replace(meaning, entries=()), heard=False)
    if len(meaning.entries) > 1:
        return draft.check(
            *(
                Guess(
                    script.stock("check_entry", target=directory[entry]), replace(meaning, entries=(entry,))
                )
                for entry in meaning.entries
            )
        )
    return None


def _after_guess(draft: Draft, meaning: Meaning, aside: Aside) -> Next:
    guesses, guessed = aside.guesses, aside.guesses[0].meaning
    brings_more = gives_something(meaning)
    polite = meaning.intent in (None, Intent.THANKS, Intent.GREETING, Intent.DONT_KNOW)
    if meaning.yes is None and polite and not brings_more:
        return _failed(draft, meaning)
    draft.update(aside=None, failures=0)
    if meaning.yes and (polite or meaning.intent in (guessed.intent, Intent.GOODBYE)):
        # Never `heard`: this yes is to the guess, and must not stand for a yes to a read-back.
        agreed = replace(_joined(guessed, meaning), confident=True, yes=None)
        return _act(draft, agreed, heard=False, checked=True)
    if polite and brings_more and len(guesses) > 1 and guessed.intent is guesses[1].meaning.intent:
        return _act(draft, replace(_joined(guessed, meaning), yes=None), heard=False)  # "no, Sam Lee"
    if brings_more or not polite:
        return _act(draft, replace(meaning, yes=None), heard=False)
    if guesses[1:]:
        return draft.check(*guesses[1:])
    if aside.otherwise:
        return _act(draft, aside.otherwise, heard=False)
    if draft.between_tasks:
        transfers.leave_task(draft)
        return _how_can_i_help(draft)
    return steps.ask_again(draft)


def _joined(earlier: Meaning, later: Meaning) -> Meaning:
    return replace(
        earlier,
        birth_dates=later.birth_dates or earlier.birth_dates,
        entries=later.entries or earlier.entries,
        name=later.name or earlier.name,
        when=later.when or earlier.when,
    )


def _after_urgent_question(draft: Draft, meaning: Meaning, aside: Aside) -> Next:
    """Only a clear no, or an ordinary request, leaves the emergency route."""
    intent = meaning.intent
    if intent in _AGAIN and draft.state.stalls < MOST_STALLS:
        return _say_again(draft, intent)
    ordinary = intent in (*draft.site.services, Intent.OPERATOR, Intent.INTERPRETER) and meaning.confident
    if meaning.yes or not (meaning.yes is False or ordinary):
        return transfers.to_urgent(draft, "emergency")
    draft.update(aside=None)
    earlier = aside.guesses[0].meaning
    if ordinary or (intent is Intent.CLINICAL and meaning.confident):
        return _act(draft, replace(_joined(earlier, meaning), intent=intent, yes=None), heard=False)
    draft.say("not_urgent")
    if gives_something(earlier):
        return _act(draft, earlier, heard=False)
    if draft.between_tasks:
        draft.say("nurse_or_booking")
        return _how_can_i_help(draft)
    return steps.ask_again(draft)


def _failed(draft: Draft, meaning: Meaning) -> Next:
    failures = draft.state.failures + 1
    draft.update(failures=failures)
    if failures > KEYPAD_AFTER:
        return transfers.give_up(draft, "handing_over")
    draft.preface("out_of_scope" if meaning.intent is Intent.OUT_OF_SCOPE else "not_understood")
    if failures == KEYPAD_AFTER:
        keypad.offer(draft)
    elif draft.between_tasks and not draft.state.aside:
        draft.say("abilities")
    return _how_can_i_help(draft) if draft.between_tasks and not draft.state.aside else _ask_again(draft)


def _ask_again(draft: Draft) -> Next:
    aside = draft.state.aside
    if aside is None:
        return steps.ask_again(draft)
    question = aside.guesses[0].question if aside.guesses else draft.script.stock("what_to_change")
    return draft.ask(question, draft.state.reply.expect)


def _say_again(draft: Draft, intent: Intent) -> Next:
    state, reply = draft.state, draft.state.reply
    if intent is Intent.SLOWER:
        draft.update(pace=round(max(SLOWEST, state.pace - PACE_STEP), 2))
    elif intent is Intent.FASTER:
        draft.update(pace=round(min(FASTEST, state.pace + PACE_STEP), 2))
    elif intent is Intent.LOUDER:
        draft.update(gain=min(LOUDEST, state.gain + GAIN_STEP))
    if intent is not Intent.REPEAT:
        draft.preface(intent.value)
    return draft.ask(reply.lines, reply.expect, reply.turn, reply.spare)


def _go_back(draft: Draft) -> Next:
    if draft.state.aside or draft.between_tasks:
        return steps.ask_again(draft)
    if not draft.state.answered:
        transfers.leave_task(draft)
        return _how_can_i_help(draft)
    draft.forget(draft.state.answered[-1])
    return steps.replay(draft)


def _abandon(draft: Draft) -> Next:
    transfers.leave_task(draft)
    draft.say("unfinished")
    return steps.ask_again(draft)


def _how_can_i_help(draft: Draft) -> Next:
    draft.update(aside=None)
    if draft.step:
        return steps.ask_again(draft)
    return draft.ask(draft.script.stock("how_can_i_help"), Expectation("open"))


def _fills_question(draft: Draft, meaning: Meaning) -> bool:
    step = draft.step
    if not isinstance(step, Ask) or draft.between_tasks or draft.state.aside or step.kind == "open":
        return False
    return step.ask in values.find(draft, meaning, steps.offers(draft))


def _only_answers(draft: Draft, meaning: Meaning) -> bool:
    """The value that was asked for outweighs a vague reading of the words around it."""
    vague = not meaning.confident or (meaning.intent is Intent.QUESTION and not meaning.topic)
    return vague and meaning.intent is not Intent.CLINICAL and _fills_question(draft, meaning)


def _wants_free_text(draft: Draft) -> bool:
    step = draft.step
    return isinstance(step, Ask) and step.kind == "open" and not draft.between_tasks
