"""The inference process: one copy of each model for all calls and languages, each kind on its own thread."""

import logging
import os
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np

from appliance.inference import jobs, loading
from appliance.inference.talking import load_talker
from appliance.inference.worker import Duty, Model, Worker
from appliance.languages import load_language
from appliance.site.loading import load_site
from appliance.site.settings import Settings
from appliance.wire import LinkToCore
from models.audio import TELEPHONE_RATE, Audio
from models.llm import Question
from models.stt import Bias, Whisper
from models.talker import Talk
from models.turn import TurnModel

BATCH = {"cpu": 1, "cuda": 8}  # on the CPU a batch saves little, and its first clip waits for its last
LLM_LONGEST = 1800  # seconds; one may have to be prepared for a language that the site has just gained

log = logging.getLogger(__name__)


def run(settings: Settings, sockets: Path, stopping: Event) -> None:
    loading.require_device(settings)
    languages = load_site(settings.site_folder).languages
    for warning in loading.unfit_voices(settings, languages):
        log.warning(warning)
    serve(duties(settings, languages), sockets / "inference", stopping)


def duties(settings: Settings, languages: Sequence[str]) -> dict[type, Duty]:
    """The models of `languages` load at once, and those of any other when a job first needs them."""

    def recogniser() -> Model:
        loaded: dict[Path, Whisper] = {}

        @cache
        def whisper_for(code: str) -> Whisper:
            if (folder := loading.model_store(settings, code).folder("stt")) not in loaded:
                loaded[folder] = loading.load_recogniser(settings, load_language(code))
            return loaded[folder]

        def hear(batch: Sequence[jobs.Job]) -> list[str]:
            shares, texts = defaultdict[Whisper, list[jobs.Job]](list), dict[int, str]()
            for job in batch:
                shares[whisper_for(job.work.language)].append(job)
            for whisper, share in shares.items():
                heard = whisper.transcribe_all([job.work for job in share])
                texts.update(zip((job.id for job in share), heard, strict=True))
            return [texts[job.id] for job in batch]

        hum = Audio(np.full(800, 0.01, np.float32), TELEPHONE_RATE)
        for code in languages:  # the first run is slow
            whisper_for(code).transcribe_all([jobs.Transcribe(hum, Bias(), False, code)])
        return hear

    def turn_model() -> Model:
        model = TurnModel(loading.model_store(settings).folder("turn"))
        return _each(lambda job: model.finished(job.work.audio))

    def llm() -> Model:
        model = loading.Llms(settings)
        for code in languages:
            model.prepare(load_language(code))
        return _each(lambda job: model.answer(job.work, lambda: job.aborted))

    def talker() -> Model:
        load = cache(lambda: load_talker(settings))  # most sites never need its memory
        return _each(lambda job: load().reply(job.work, lambda: job.aborted))

    def voice() -> Model:
        voice_for = cache(lambda code: loading.load_voice(settings, code))
        for code in languages:
            voice_for(code)
        return _each(lambda job: voice_for(job.work.language).say(job.work.text, job.work.pace))

    # Recognition decides every turn and every interruption, so it yields least.
    return {
        jobs.Transcribe: Duty("recogniser", 2, recogniser, batch=BATCH[settings.models.device]),
        jobs.Score: Duty("turn-model", 4, turn_model),
        Question: Duty("llm", 8, llm, LLM_LONGEST),
        Talk: Duty("talker", 12, talker, LLM_LONGEST),
        jobs.Synthesise: Duty("voice", 10, voice),
    }


def serve(duties: Mapping[type, Duty], socket: Path, stopping: Event) -> None:
    """Returns if a worker wedges: a thread cannot be ended, so the cure is a new process."""
    workers = {kind: Worker(duty, lambda result: core.send(result)) for kind, duty in duties.items()}

    def obey(message: Any) -> None:
        if isinstance(message, jobs.Job):
            return workers[type(message.work)].add(message)
        for worker in workers.values():
            if isinstance(message, jobs.Promote):
                worker.promote(message.call)
            else:
                worker.abort(message and message.id)
        return None

    for worker in workers.values():
        worker.loaded.result()
    core: LinkToCore = LinkToCore(socket, obey, lambda: obey(None))
    while not stopping.is_set():
        core.send(jobs.Pulse(os.getpid()))
        time.sleep(jobs.PULSE)
        for worker in workers.values():
            if worker.is_wedged(jobs.PULSE):
                return log.error("The %s thread has stopped making progress.", worker.duty.name)
    return None


def _each(answer: Callable[[jobs.Job], object]) -> Model:
    return lambda batch: [answer(job) for job in batch]
