"""Plain words for what a call's record holds as codes. A code with none is shown as it is."""

from appliance.admin.translation import _
from appliance.review.flags import Finding, Flag
from appliance.review.timeline import Entry

WHO_PAUSES = ", from a caller who pauses"
RESUME_OFF = ", and resume is off"


def flag_names() -> dict[str, str]:
    return {
        "cut_off": _("Caller cut off"),
        "speech_missed": _("Speech missed"),
        "yes_ignored": _('"Yes" ignored'),
        "false_stops": _("Repeated false stops"),
        "no_resume": _("No resume"),
        "stutter": _("Stutter"),
        "tool_interrupted": _("Tool interrupted"),
        "slow_reply": _("Slow reply"),
    }


def outcome_names() -> dict[str, str]:
    return {
        "booked": _("Booked"),
        "rescheduled": _("Rescheduled"),
        "cancelled": _("Cancelled"),
        "callback": _("Callback requested"),
        "transfer": _("Sent to staff"),
        "unreached": _("Staff not reached"),
        "hangup": _("Ended with a goodbye"),
        "left": _("Caller hung up"),
        "unknown_write": _("Change unconfirmed"),
        "fault": _("Fault"),
    }


def stage_names() -> dict[str, str]:
    return {
        "recognition": _("Recognising"),
        "waiting": _("Waiting for more"),
        "understanding": _("Understanding"),
        "tool": _("Tool"),
        "synthesis": _("Making the voice"),
        "playout": _("Starting"),
    }


def reason(code: str) -> str:
    """The turn machine's, as a clause."""
    if code.endswith(WHO_PAUSES):
        return _("{reason}, after this caller's usual pause").format(
            reason=reason(code.removesuffix(WHO_PAUSES))
        )
    if code.endswith(RESUME_OFF):
        return _("{reason}, but going on is switched off").format(
            reason=reason(code.removesuffix(RESUME_OFF))
        )
    return {
        "whole answer": _("it was a whole answer"),
        "finished request": _("the request seemed finished"),
        "finished sentence": _("the sentence seemed finished"),
        "unsure": _("it may have been finished"),
        "unfinished": _("it was unfinished, but the longest wait ran out"),
        "asked us to wait": _("the moment that they asked for had passed"),
        "silence": _("the caller was silent"),
        "no words": _("there was sound, but no words"),
        "no # was pressed": _("no # was pressed in time"),
        "# key": _("the caller pressed #"),
        "keyed": _("the keys were complete"),
        "key": _("the caller pressed a key"),
        "longest turn": _("the turn had gone on too long"),
        "urgent": _("it may be an emergency"),
        "the caller went on": _("the caller went on"),
        "words": _("the caller spoke"),
        "stop word": _("the caller said to stop"),
        "answer": _("the caller had answered"),
        "noise": _("it was only a noise"),
        "nothing to wait for": _("the sound had ended"),
        "backchannel": _("it sounded like mere agreement"),
        "filler": _('no words followed the "um"'),
        "background speech": _("it seemed to be talk in the background"),
        "below the minimums": _("it was too short to interrupt"),
        "said over a notice": _("it was said over a notice"),
        "eager": _("the line is calm, so any voice stops the agent again"),
        "wary": _("after several false stops, only clear speech stops the agent"),
        "deaf": _("the line is noisy, so only recognised words stop the agent"),
        "echo": _("The agent's voice is coming back as an echo, and is now filtered out"),
        "held": _("The caller put the call on hold"),
        "unheld": _("The caller came back from hold"),
        "advice": _("it was medical advice"),
        "claim": _("it claimed a change that had not been made"),
        "figure": _("it gave a number or a name that is not in the site's files"),
        "write": _("only a flow may make a change"),
        "tool": _("it may not use the tool like that"),
        "limit": _("it had reached a limit"),
        "identified": _("The patient's identity was verified"),
    }.get(code, code)


def result(code: str) -> str:
    """Of a tool, or of ringing someone."""
    return {
        "": _("still running when the call ended"),
        "dropped": _("given up"),
        "joined": _("took the call"),
        "unreached": _("nobody took the call"),
        "unconfirmed": _("answered, but nobody accepted the call"),
        "accepted": _("accepted the call"),
        "declined": _("declined the call"),
        "voicemail": _("voicemail answered"),
        "busy": _("busy"),
        "no_answer": _("no answer"),
        "unknown_number": _("there is no such number"),
        "unavailable": _("unavailable"),
        "verified": _("verified"),
        "no_match": _("no patient matched"),
        "out_of_tries": _("too many wrong tries"),
        "found": _("found"),
        "others": _("found other times"),
        "none": _("found nothing"),
        "booked": _("booked"),
        "rescheduled": _("rescheduled"),
        "cancelled": _("cancelled"),
        "taken": _("the time had been taken"),
        "gone": _("the appointment no longer existed"),
        "filed": _("left for staff"),
        "requested": _("left for staff"),
        "done": _("done"),
        "failed": _("failed"),
        "timed_out": _("it took too long"),
        "too_late": _("it was too late"),
        "unknown": _("the result is unknown"),
    }.get(code, code.replace("_", " "))


def describe(entry: Entry) -> str:
    seconds = entry.end - entry.start
    sentence = {
        "turn": _("Turn ended: {reason}"),
        "prompt": _("Asked again: {reason}"),
        "paused": _("Paused for {seconds:.1f}\u00a0s"),
        "resumed": _("Went on: {reason}"),
        "ignored": _("Did not stop: {reason}"),
        "dropped": _("Reply given up: {reason}"),
        "guard": _("Listening changed: {reason}"),
        "line": "{reason}",
        "sound": _("A sound of {seconds:.1f}\u00a0s, with no words"),
        "key": _("Pressed {text}"),
        "delay": _("Replied after {seconds:.2f}\u00a0s"),
        "tool": _("Tool {text}, {seconds:.1f}\u00a0s: {result}"),
        "hold_sound": _("Hold sound {text}, {seconds:.1f}\u00a0s"),
        "target": _("Rang {text}: {result}"),
        "wrote": _("The language model wrote {text} tokens"),
        "refused": _("Language model stopped: {reason}") + (" ({text})" if entry.text else ""),
        "step": _("Step {text}"),
        "acted": "{outcome}",
    }.get(entry.kind, "{text}")
    if entry.kind == "tool" and entry.text == "transfer":
        sentence = _("Transfer, {seconds:.1f}\u00a0s: {result}")
    code = entry.reason
    outcome = outcome_names().get(code, code)
    return sentence.format(
        text=entry.text, seconds=seconds, reason=reason(code), result=result(code), outcome=outcome
    )


def explain(finding: Finding) -> tuple[str, str]:
    """What happened, and what may help."""
    match finding.flag:
        case Flag.cut_off:
            what = _(
                "After “{text}” the caller paused for {amount:.1f}\u00a0s. "
                "The agent spoke after {waited:.1f}\u00a0s, because {reason}."
            )
            cure = _("Try the patient preset, or longer waits.")
        case Flag.speech_missed if finding.text:
            what = _("“{text}” was recognised but never answered") + (
                _(": {reason}.") if finding.reason else "."
            )
            cure = _("Look at the settings for interruptions, and for words said over a notice.")
        case Flag.speech_missed:
            what = _("There was a voice for {amount:.1f}\u00a0s, but no words were made of it.")
            cure = _("The line may be too quiet. If not, try a lower speech threshold.")
        case Flag.yes_ignored:
            what = _(
                "“{text}” came before half of the question had been heard, so it did not count as the answer."
            )
            cure = _("Shorten the question, or put its details in a sentence before it.")
        case Flag.false_stops:
            what = _("The agent stopped {amount:.0f} times for sounds that were not a turn.")
            cure = _("Try a higher stop threshold.")
        case Flag.no_resume:
            what = _("The agent stopped, and the line then stayed silent for {amount:.1f}\u00a0s.")
            cure = _('Check that it may go on after a false stop, and shorten the wait after "um".')
        case Flag.stutter:
            what = _(
                "{amount:.0f} times in one reply, the agent went on and was stopped again within a second."
            )
            cure = _("Try a higher stop threshold.")
        case Flag.tool_interrupted:
            spoke = _("The caller broke in while “{text}” was running.")
            what = spoke if finding.reason else _("The call ended while “{text}” was running.")
            cure = _("A hold sound, or a few words first, tells callers that work is under way.")
        case _:
            what = _("The reply to “{text}” took {amount:.1f}\u00a0s. The turn was ended because {reason}.")
            cure = _("The conversation below shows where the time went.")
    return what.format(**vars(finding) | {"reason": reason(finding.reason)}), cure
