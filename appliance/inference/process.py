"""The inference process: one copy of each model for all calls, each on its own thread."""

from functools import cache
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np

from appliance.inference import jobs
from appliance.inference.loading import THREADS, load_llm, load_recogniser, model_store
from appliance.inference.talking import load_talker
from appliance.inference.worker import Model, Worker
from appliance.languages import load_language
from appliance.site.loading import load_site
from appliance.site.settings import Settings
from appliance.wire import LinkToCore
from models.audio import TELEPHONE_RATE, Audio
from models.llm import Question
from models.stt import Bias
from models.talker import Talk
from models.tts import Voice
from models.turn import TurnModel


def run(settings: Settings, sockets: Path, stopping: Event) -> None:
    language, store = load_language(load_site(settings.site_folder).language), model_store(settings)

    def recogniser() -> Model:
        whisper = load_recogniser(settings, language)
        whisper.transcribe(Audio(np.full(800, 0.01, np.float32), TELEPHONE_RATE), Bias())  # the first is slow
        return lambda job: whisper.transcribe(job.work.audio, job.work.bias, job.work.surely_speech)

    def turn_model() -> Model:
        model = TurnModel(store.folder("turn"))
        return lambda job: model.finished(job.work.audio)

    def llm() -> Model:
        model = load_llm(settings, language)
        return lambda job: model.answer(job.work, lambda: job.aborted)

    def talker() -> Model:
        load = cache(lambda: load_talker(settings))  # most sites never need its memory
        return lambda job: load().reply(job.work, lambda: job.aborted)

    def voice() -> Model:
        model = Voice(store.folder("tts"), THREADS)
        return lambda job: model.say(job.work.text, job.work.pace)

    def deliver(result: jobs.Result) -> None:
        core.send(result)

    # Recognition decides every turn and every interruption, so it yields least.
    workers: dict[type, Worker] = {
        jobs.Transcribe: Worker(recogniser, 2, deliver),
        jobs.Score: Worker(turn_model, 4, deliver),
        Question: Worker(llm, 8, deliver),
        Talk: Worker(talker, 12, deliver),
        jobs.Synthesise: Worker(voice, 10, deliver),
    }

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
    core = LinkToCore(sockets / "inference", obey, lambda: obey(None))
    stopping.wait()
