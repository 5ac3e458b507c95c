"""Puts a question again, or an earlier one: after a failure, a silence, or at the caller's wish."""

from appliance.dialogue import keypad, steps, transfers
from appliance.dialogue.draft import Draft, Next
from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.site.flows import Ask

KEYPAD_AFTER = 2  # failures in a row; one more goes to staff
MOST_SILENCES = 2
PACE_STEP, SLOWEST, FASTEST = 0.15, 0.7, 1.3
GAIN_STEP, LOUDEST = 0.5, 2.0


def failed(draft: Draft, meaning: Meaning) -> Next:
    failures = draft.state.failures + 1
    draft.update(failures=failures)
    if failures > KEYPAD_AFTER:
        return transfers.give_up(draft, "handing_over")
    draft.preface("out_of_scope" if meaning.intent is Intent.OUT_OF_SCOPE else "not_understood")
    if failures == KEYPAD_AFTER:
        keypad.offer(draft)
    elif draft.between_tasks and not draft.state.aside:
        draft.say("abilities")
    return how_can_i_help(draft) if draft.between_tasks and not draft.state.aside else ask_again(draft)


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
    return ask_again(draft)


def ask_again(draft: Draft) -> Next:
    aside = draft.state.aside
    if aside is None:
        return steps.ask_again(draft)
    question = draft.question(aside.guesses[0]) if aside.guesses else draft.script.stock("what_to_change")
    return draft.ask(question, draft.state.reply.expect)


def say_again(draft: Draft, intent: Intent) -> Next:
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


def how_can_i_help(draft: Draft) -> Next:
    draft.update(aside=None)
    if draft.step:
        return steps.ask_again(draft)
    return draft.ask(draft.script.stock("how_can_i_help"), Expectation("open"))


def explain(draft: Draft) -> bool:
    """Says why the question is asked, if its step gives a reason."""
    step = draft.step
    why = step.why if isinstance(step, Ask) and not draft.state.aside else ()
    draft.add(draft.script.lines(why, draft.state.facts))
    return bool(why)


def go_back(draft: Draft) -> Next:
    if draft.state.aside or draft.between_tasks:
        return steps.ask_again(draft)
    if not draft.state.answered:
        transfers.leave_task(draft)
        return how_can_i_help(draft)
    draft.forget(draft.state.answered[-1])
    return steps.replay(draft)


def abandon(draft: Draft) -> Next:
    transfers.leave_task(draft)
    draft.say("unfinished")
    return steps.ask_again(draft)
