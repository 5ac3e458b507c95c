"""The site's files and the models."""

from typing import get_args

from appliance.doctor.findings import Finding, Findings
from appliance.doctor.subject import Subject
from appliance.inference.loading import model_store
from appliance.tools.http_tools import check_connections
from appliance.tools.outbound import Outbound
from models import ModelError
from models.catalogue import Role
from models.store import only_file
from models.turn import TurnModel
from models.vad import Vad


def site(subject: Subject) -> Findings:
    settings, hospital = subject.settings, subject.site
    check_connections(hospital, settings, Outbound(settings.outbound))
    yield Finding("ok", f"The files of {hospital.profile.name} have no mistakes.")


def models(subject: Subject) -> Findings:
    """Recognition and the voice are loaded later, to be timed. A second LLM might not fit beside a first."""
    own = []
    for code in subject.site.languages:
        store = model_store(subject.settings, code)
        if wanted := ", ".join(store.wanted(thorough=True)):
            raise ModelError(
                f"Missing or damaged in {store.root}: {wanted} for {code}; run `wardphone setup`."
            )
        if store.has("llm"):
            only_file(store.folder("llm"), "*.gguf")
        own += [role for role in get_args(Role) if store.has(role) and role not in store.chosen]
    Vad(store.folder("vad"))
    TurnModel(store.folder("turn"))
    named = ", ".join(dict.fromkeys(own))
    yield Finding("ok", "Each matches its hash" + (f", but for your own: {named}." if own else "."))
