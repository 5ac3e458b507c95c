"""The site's files and the models."""

from appliance.doctor.findings import Finding, Findings
from appliance.doctor.subject import Subject
from appliance.inference.loading import model_store
from appliance.tools.http_tools import check_connections
from appliance.tools.outbound import Outbound
from models import ModelError
from models.catalogue import DEFAULT_PROFILE
from models.store import only_file
from models.turn import TurnModel
from models.vad import Vad


def site(subject: Subject) -> Findings:
    settings, hospital = subject.settings, subject.site
    check_connections(hospital, settings, Outbound(settings.outbound))
    yield Finding("ok", f"The files of {hospital.profile.name} have no mistakes.")


def models(subject: Subject) -> Findings:
    """Recognition and the voice are loaded later, to be timed. A second LLM might not fit beside a first."""
    store = model_store(subject.settings)
    if wanted := store.wanted(thorough=True):
        raise ModelError(f"Missing or damaged in {store.root}: {', '.join(wanted)}; run `wardphone setup`.")
    Vad(store.folder("vad"))
    TurnModel(store.folder("turn"))
    only_file(store.folder("llm"), "*.gguf")
    own = [role for role in DEFAULT_PROFILE if store.folder(role) != store.place(role)]
    yield Finding("ok", "Each matches its hash" + (f", but for your own: {', '.join(own)}." if own else "."))
