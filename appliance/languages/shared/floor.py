"""How finished a turn is, as far as its meaning tells."""

from appliance.dialogue.meaning import Expectation, Intent, Meaning
from appliance.turns.evidence import Completeness

COMMANDS = frozenset(
    (
        *(Intent.OPERATOR, Intent.INTERPRETER, Intent.REPEAT, Intent.SLOWER, Intent.FASTER, Intent.LOUDER),
        *(Intent.GO_BACK, Intent.START_AGAIN, Intent.STOP, Intent.GOODBYE),
    )
)


def of_value(meaning: Meaning, expectation: Expectation) -> Completeness | None:
    """For the answers whose shape is the same everywhere: all but names and digits."""
    match expectation.kind:
        case "yes_no" if meaning.yes is not None:
            return Completeness.WHOLE
        case "birth_date" if meaning.birth_dates:
            return Completeness.WHOLE
        case "department" if meaning.entries:
            return Completeness.WHOLE
        case "when" | "choice" if meaning.choice is not None:
            return Completeness.WHOLE
        case "when" | "choice" if meaning.when:
            return (
                Completeness.WHOLE if meaning.when.names_day and meaning.when.hours else Completeness.FINISHED
            )
    return None


def of_digits(digits: str, lengths: tuple[int, ...]) -> Completeness:
    if len(digits) == max(lengths):
        return Completeness.WHOLE
    return (
        Completeness.FINISHED
        if len(digits) > max(lengths) or len(digits) in lengths
        else Completeness.PARTIAL
    )


def of_command(meaning: Meaning) -> Completeness | None:
    if meaning.intent is Intent.GOODBYE:
        return Completeness.FINISHED  # a hang-up cannot be undone, so the turn model has its say
    return Completeness.WHOLE if meaning.intent in COMMANDS else None


def tempered(found: Completeness, meaning: Meaning, trails_off: bool) -> Completeness:
    if trails_off:
        return Completeness.UNSURE if found is Completeness.WHOLE else Completeness.PARTIAL
    return Completeness.FINISHED if found is Completeness.WHOLE and not meaning.settled else found
