"""Where the models run, and what callers will hear."""

from appliance.calls.recorded import read_recordings
from appliance.doctor.findings import Finding, Findings
from appliance.doctor.subject import Subject
from appliance.inference.loading import THREADS, require_device, unfit_voices
from models.device import gpu_name


def device(subject: Subject) -> Findings:
    models = subject.settings.models
    require_device(subject.settings)
    place = f"the GPU ({gpu_name()})" if models.device == "cuda" else f"the CPU, with {THREADS} threads each"
    yield Finding("ok", f"Recognition and the LLM run on {place}; the profile is {models.profile_in_use}.")


def voices(subject: Subject) -> Findings:
    settings = subject.settings
    for code in subject.site.languages:
        recordings, unfit = read_recordings(settings.site_folder, code), unfit_voices(settings, [code])
        yield from (Finding("warning", warning) for warning in unfit)
        yield from (Finding("fault", fault) for fault in recordings.faults)
        if not unfit:
            yield Finding("ok", f"{code} has a Piper voice, and {len(recordings.files)} recorded lines.")
