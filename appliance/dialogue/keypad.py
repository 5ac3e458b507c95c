"""What keys mean at each kind of question, and how to tell the caller."""

from appliance.dialogue.draft import Draft
from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.dialogue.values import soonest
from appliance.site.flows import Ask


def read(draft: Draft, keys: str) -> Meaning:
    site, step, expect = draft.site, draft.step, draft.state.reply.expect
    if keys in site.language_keys and not _may_be_answer(keys, expect):
        return Meaning(intent=Intent.REPEAT, language=site.language_keys[keys])
    if keys == "0":
        return Meaning(intent=Intent.OPERATOR)
    if keys == "*":
        return Meaning(intent=Intent.REPEAT)
    if keys == site.profile.emergency_number and len(keys) not in expect.lengths:
        return Meaning(intent=Intent.EMERGENCY)
    if not (keys.isascii() and keys.isdigit()):
        return Meaning()
    match expect.kind:
        case "yes_no":
            return Meaning(yes={"1": True, "2": False}.get(keys))
        case "choice":
            return Meaning(choice=int(keys) - 1 if len(keys) == 1 else None)
        case "digits":
            return Meaning(digits=keys)
        case "birth_date":
            born = draft.understander.language.keyed_date(keys, site.profile.day_first, draft.now.date())
            return Meaning(birth_dates=(born,) if born else ())
        case "when" if keys == "1":
            return Meaning(when=soonest(draft.now))
        case "department" if isinstance(step, Ask):
            return Meaning(entries=tuple(entry for key, entry in step.keys.items() if key == keys))
        case "open" if draft.asking_what_to_change and keys in ("1", "2"):
            return Meaning(yes=False, disputed=("when",) if keys == "1" else ())
        case "open" if draft.between_tasks:
            for intent, flow in site.services.items():
                if site.flows[flow].key == keys:
                    return Meaning(intent=Intent(intent))
    return Meaning()


def _may_be_answer(key: str, expect: Expectation) -> bool:
    if expect.kind == "digits":
        return 1 in (expect.lengths or (1,))
    return expect.kind == "choice" and int(key) <= len(expect.offers)


def offer(draft: Draft) -> None:
    step, kind = draft.step, draft.state.reply.expect.kind
    if kind == "open" and draft.between_tasks:
        draft.add(draft.script.menu())
    elif draft.asking_what_to_change and draft.fact("slot"):
        draft.say("keys_change")
    elif kind == "department" and isinstance(step, Ask):
        for key, entry in step.keys.items():
            draft.say("keys_entry", target=draft.site.directory[entry], key=key)
    elif kind == "birth_date":
        draft.say("keys_birth_date_day_first" if draft.site.profile.day_first else "keys_birth_date")
    elif kind != "open":
        draft.say(f"keys_{kind}")
    draft.say("keys_operator")
