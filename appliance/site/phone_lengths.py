"""How many digits a country's phone numbers have, as callers give them."""

import phonenumbers

from appliance.site.flows import Ask, Flow

_KINDS = (phonenumbers.PhoneNumberType.FIXED_LINE, phonenumbers.PhoneNumberType.MOBILE)


def phone_lengths(country: str) -> tuple[int, ...]:
    """None is shorter than the country's usual ones, since that would lack its area code."""
    lengths: set[int] = set()
    metadata = phonenumbers.PhoneMetadata.metadata_for_region(country)
    for kind, plan in zip(_KINDS, (metadata.fixed_line, metadata.mobile) if metadata else (), strict=False):
        if plan and (example := phonenumbers.example_number_for_type(country, kind)):
            dialled = phonenumbers.format_number(example, phonenumbers.PhoneNumberFormat.NATIONAL)
            usual = len(phonenumbers.national_significant_number(example))
            prefix = sum(map(str.isdigit, dialled)) - usual
            lengths |= {prefix + length for length in plan.possible_length if length >= usual}
    return tuple(sorted(lengths))


def with_phone_lengths(flow: Flow, country: str) -> Flow:
    """For each question about a callback number that gives no length of its own."""
    steps = tuple(
        step.model_copy(update={"length": phone_lengths(country)})
        if isinstance(step, Ask) and step.ask == "callback_number" and not step.length
        else step
        for step in flow.steps
    )
    return flow.model_copy(update={"steps": steps})
