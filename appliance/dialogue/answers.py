"""Takes a turn as the answer to the flow's question, as a correction, or as a side question."""

from dataclasses import replace

from appliance.dialogue import reprompts, requests, steps, transfers, values
from appliance.dialogue.draft import Draft, Next
from appliance.dialogue.facts import CHOSEN_FROM
from appliance.dialogue.meaning import Intent, Meaning
from appliance.dialogue.script import Phrase
from appliance.dialogue.state import Aside, Guess
from appliance.dialogue.values import gives_something
from appliance.site.flows import Ask, Confirm
from appliance.turns.evidence import Completeness


def answer(draft: Draft, meaning: Meaning, heard: bool) -> Next:
    step, offers = draft.step, steps.offers(draft)
    asked = step.ask if isinstance(step, Ask) and not draft.between_tasks else None
    if asked and not gives_something(meaning):
        unsure = meaning.intent is Intent.DONT_KNOW
        if asked == "slot" and (unsure or meaning.yes):
            meaning = replace(meaning, choice=0)  # the read-back names the time
        elif asked == "when" and unsure:
            meaning = replace(meaning, when=values.soonest(draft.now))
        elif unsure:
            return transfers.give_up(draft, "staff_can_help")
    found = values.find(draft, meaning, offers)
    half_a_name = found.keys() == {asked} == {"name"} and meaning.completeness is Completeness.PARTIAL
    if half_a_name and draft.state.stalls == 1:
        return steps.ask_again(draft)  # once, as it would use up an identity try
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
            return reprompts.abandon(draft)
        return steps.ask_again(draft) if found or meaning.yes else reprompts.failed(draft, meaning)
    if isinstance(step, Confirm) and meaning.yes is not None:
        return _after_read_back(draft, step, meaning, heard)
    if isinstance(step, Ask) and meaning.yes is False and step.if_no:
        if step.ask in CHOSEN_FROM:
            draft.learn("declined", (draft.fact("declined") or ()) + offers)
        draft.update(failures=0)
        steps.go(draft, step.if_no)
        return steps.run(draft)
    harmless = meaning.intent in (Intent.GREETING, Intent.THANKS) or requests.is_current(draft, meaning)
    early = draft.state.stalls <= reprompts.KEYPAD_AFTER
    if early and (found or harmless or (meaning.yes is False and reprompts.explain(draft))):
        return steps.ask_again(draft)
    return reprompts.failed(draft, meaning)


def side_question(draft: Draft, meaning: Meaning, heard: bool) -> Next:
    approved, topic = draft.site.answer_for(meaning), meaning.topic or ""
    if approved is None:
        draft.say("no_answer")
        return draft.check(Guess("check_operator", Meaning(intent=Intent.OPERATOR)))
    if not meaning.confident:
        subject = Phrase((approved.asked_as or (topic,))[0])
        return draft.check(Guess("check_topic", meaning, {"topic": subject}))
    draft.add(draft.script.verbatim(approved.text))
    draft.update(failures=0, stalls=0)
    # A day or a department in a question belongs to the question, and a yes beside one is not final.
    rest = replace(meaning, intent=None, topic=None, yes=None, when=None, entries=(), disputed=())
    if draft.between_tasks:
        values.take(draft, values.find(draft, rest, ()))
        draft.update(stack=(), anchor=())
    elif values.find(draft, rest, steps.offers(draft)):
        return answer(draft, rest, heard)
    return steps.ask_again(draft)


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
        return reprompts.failed(draft, meaning)
    return reprompts.how_can_i_help(draft)
