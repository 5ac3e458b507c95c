"""Joins a what-if to the site: its steps, its language's rules and its lab scripts."""

from datetime import datetime
from functools import cache

from appliance import events as e
from appliance.admin.translation import _
from appliance.calls.ear import transcribed
from appliance.dialogue.meaning import Expectation
from appliance.dialogue.understanding import Understander
from appliance.lab.scenarios import PAUSES, scripts
from appliance.languages import load_language
from appliance.records.calls import FinishedCall
from appliance.review.script import script_of
from appliance.review.scripted import ASKS, lab_scripts
from appliance.review.story import Story
from appliance.review.whatif import Policies, Tally, as_it_happened, as_it_would_be, total
from appliance.site.flows import Ask
from appliance.site.model import Site
from appliance.site.tuning import Tuning, listening_steps
from appliance.turns.policy import TurnPolicy


def group_name(group: str) -> str:
    """Of the lab's scripts."""
    return {
        "pause after a sentence": _("A pause after a sentence"),
        "pause in mid-sentence": _("A pause in mid-sentence"),
        "pause after a filler": _('A pause after "um"'),
        "slow speaker": _("A slow speaker"),
        "request": _("A request"),
        "story": _("A story"),
        "short answer": _("A short answer"),
        "words": _("Words over a reply"),
        "stop": _('"Stop" over a reply'),
        "backchannel": _('"Mm-hm" over a reply'),
    }.get(group, group.capitalize())


class WhatIf:
    """Each result is a pair: before, and with the draft."""

    def __init__(self, site: Site, base: TurnPolicy, draft: Tuning) -> None:
        self._site, self._base, self._draft = site, base, draft
        self._understander = Understander(load_language(site.language), site.vocabulary)
        self._now = datetime.now(site.zone).replace(tzinfo=None)
        self._read_once = cache(self._read)

    def of_call(self, call: FinishedCall) -> tuple[Tally, Tally] | None:
        """None for a call whose record has no frames."""
        story = Story(call.events, call.frames)
        if not (script := script_of(story)):
            return None
        return as_it_happened(script, story), as_it_would_be(script, self._under(self._draft), self.read)

    def of_lab(self, current: Tuning) -> dict[str, tuple[Tally, Tally]]:
        """By group."""
        steps = {kind: self._step_that_asks(kind) for kind in ASKS.values()}
        groups: dict[str, tuple[list[Tally], list[Tally]]] = {}
        for group, script in lab_scripts(scripts(self._site.language), PAUSES, steps):
            for tallies, tuning in zip(
                groups.setdefault(group, ([], [])), (current, self._draft), strict=True
            ):
                tallies.append(as_it_would_be(script, self._under(tuning), self.read))
        return {group: (total(before), total(after)) for group, (before, after) in groups.items()}

    def read(self, text: str, step: e.StepEntered) -> e.Transcribed:
        lengths = (step.keys,) if step.expects == "digits" else ()
        return self._read_once(text, Expectation(step.expects, lengths))  # type: ignore[arg-type]

    def _read(self, text: str, expectation: Expectation) -> e.Transcribed:
        return transcribed(0, 0, text, self._understander.read(text, expectation, self._now), expectation)

    def _under(self, tuning: Tuning) -> Policies:
        return lambda step: tuning.policy(self._base, step.step, step.own)

    def _step_that_asks(self, kind: str) -> e.StepEntered:
        """The main line's, if it has one."""
        steps = sorted(listening_steps(self._site).items(), key=lambda item: not item[0].startswith("main."))
        fitting = ((name, step.turn) for name, step in steps if isinstance(step, Ask) and step.kind == kind)
        name, own = next(fitting, ("", TurnPolicy()))
        return e.StepEntered(0, name, self._base, 1, own, kind)
