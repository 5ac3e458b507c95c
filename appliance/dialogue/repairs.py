"""What any caller may do at any step, written once: safety first, then repairs, then the answer."""

from dataclasses import replace

from appliance.dialogue import answers, briefing, keypad, reprompts, requests, steps, transfers, values
from appliance.dialogue.converse import step as converse
from appliance.dialogue.draft import Draft, Next
from appliance.dialogue.meaning import Intent, Meaning
from appliance.dialogue.script import as_question
from appliance.dialogue.state import Aside, Guess
from appliance.dialogue.values import gives_something
from appliance.site.flows import Ask, Converse

MOST_STALLS = 12  # turns in a row that moved nothing forward
MOST_GUESSES = 3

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
    draft.update(silences=0, stalls=state.stalls + 1, greeted=None)
    briefing.note_words(draft, meaning)

    if intent is Intent.EMERGENCY:
        return transfers.to_urgent(draft, "emergency")
    if intent is Intent.SELF_HARM:
        return transfers.to_urgent(draft, "crisis")
    if state.aside and state.aside.kind == "urgent":
        return _after_urgent_question(draft, meaning, state.aside)
    if intent is Intent.MAYBE_URGENT:
        rest = Guess("check_urgent", replace(meaning, intent=None, yes=None, choice=None))
        return draft.ask_aside(Aside("urgent", (rest,)), draft.question(rest))

    if state.stalls >= MOST_STALLS and intent is not Intent.OPERATOR:
        return transfers.give_up(draft, "handing_over")
    if _only_answers(draft, meaning):
        meaning, intent = replace(meaning, intent=None, confident=True), None
    if intent in _AGAIN:
        return reprompts.say_again(draft, intent)
    if intent is Intent.WAIT and not gives_something(meaning):
        reply = replace(state.reply, must_hear=None)  # "okay" may now mean only "I'm back"
        return draft.wait(as_question(draft.script.stock("waiting")), reply)
    if state.aside and state.aside.kind == "guess":
        return _after_guess(draft, meaning, state.aside)
    return _act(draft, meaning, heard)


def _act(draft: Draft, meaning: Meaning, heard: bool, checked: bool = False) -> Next:
    """`checked` means that the caller has just said yes to this reading of their words."""
    intent, targets = meaning.intent, draft.site.profile.targets
    # Symptoms are also how people say which clinic they need.
    may_be_answer = intent is Intent.CLINICAL and not checked and _fills_question(draft, meaning)
    if intent in _CHECKED_WHEN_UNSURE and (may_be_answer or not meaning.confident):
        rest = replace(meaning, intent=None, yes=None) if gives_something(meaning) else None
        return draft.check(Guess(_CHECKED_WHEN_UNSURE[intent], meaning), otherwise=rest)
    match intent:
        case Intent.OPERATOR:
            return transfers.to_staff(draft, "transferring")
        case Intent.INTERPRETER:
            return transfers.to_staff(draft, "interpreter", targets.interpreter)
        case Intent.CLINICAL if not _wants_free_text(draft):
            draft.say("no_advice")
            return transfers.to_staff(draft, "transferring", targets.nurse, reason="briefing_clinical")
        case Intent.START_AGAIN:
            transfers.leave_task(draft)
            draft.forget(*(name for name in draft.state.facts if name not in ("caller_id", "office")))
            draft.update(own_words="")
            draft.say("starting_again")
            return reprompts.how_can_i_help(draft)
        case Intent.GO_BACK:
            return reprompts.go_back(draft)
        case Intent.STOP if draft.between_tasks:
            return reprompts.how_can_i_help(draft)
        case Intent.STOP if checked:
            return reprompts.abandon(draft)
        case Intent.STOP if not gives_something(meaning):
            return draft.check(Guess("check_stop", Meaning(intent=Intent.STOP)))
        case Intent.GOODBYE if draft.between_tasks or not meaning.yes:
            if not draft.between_tasks:
                draft.say("unfinished")
            draft.say("goodbye")
            return draft.hang_up()
        case Intent.ROBOT:
            draft.say("robot")
            return reprompts.ask_again(draft)
        case Intent.HELP if draft.between_tasks:
            draft.say("abilities")
            return reprompts.how_can_i_help(draft)
        case Intent.HELP:
            if not reprompts.explain(draft):
                keypad.offer(draft)
            return reprompts.ask_again(draft)
    if isinstance(draft.step, Converse):
        return converse.hear(draft, meaning, heard)
    if _wants_free_text(draft):
        return answers.answer(draft, replace(meaning, intent=None), heard)
    if move := _settle_readings(draft, meaning):
        return move
    if intent is Intent.QUESTION:
        return answers.side_question(draft, meaning, heard)
    if move := requests.route(draft, meaning, checked):
        return move
    return answers.answer(draft, meaning, heard)


def _settle_readings(draft: Draft, meaning: Meaning) -> Next | None:
    """Asks which was meant when the words fit several birth dates or directory entries."""
    directory = draft.site.directory
    if len(meaning.birth_dates) > 1:
        return draft.check(
            *(
                Guess("check_birth_date", replace(meaning, birth_dates=(born,)), {"date": born})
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
                Guess("check_entry", replace(meaning, entries=(entry,)), {"target": directory[entry]})
                for entry in meaning.entries
            )
        )
    return None


def _after_guess(draft: Draft, meaning: Meaning, aside: Aside) -> Next:
    guesses, guessed = aside.guesses, aside.guesses[0].meaning
    brings_more = gives_something(meaning)
    polite = meaning.intent in (None, Intent.THANKS, Intent.GREETING, Intent.DONT_KNOW)
    if meaning.yes is None and polite and not brings_more:
        return reprompts.failed(draft, meaning)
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
        return reprompts.how_can_i_help(draft)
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
        return reprompts.say_again(draft, intent)
    ordinary = intent in (*draft.site.services, Intent.OPERATOR, Intent.INTERPRETER) and meaning.confident
    if meaning.yes or not (meaning.yes is False or ordinary):
        return transfers.to_urgent(draft, "emergency")
    draft.update(aside=None)
    earlier = aside.guesses[0].meaning
    if ordinary or (intent is Intent.CLINICAL and meaning.confident):
        return _act(draft, replace(_joined(earlier, meaning), intent=intent, yes=None), heard=False)
    draft.say("not_urgent")
    if earlier.unless_urgent is Intent.CLINICAL:  # the question that raised the doubt still needs a nurse
        return _act(draft, replace(earlier, intent=Intent.CLINICAL), heard=False, checked=True)
    if gives_something(earlier):
        return _act(draft, earlier, heard=False)
    if draft.between_tasks:
        draft.say("nurse_or_booking")
        return reprompts.how_can_i_help(draft)
    return steps.ask_again(draft)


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
