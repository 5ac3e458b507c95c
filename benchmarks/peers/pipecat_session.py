"""One call on Pipecat: the pipeline of its own telephony template, on the bridge's audio."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.settings import STTSettings, TTSSettings
from pipecat.services.stt_latency import WHISPER_TTFS_P99
from pipecat.services.stt_service import SegmentedSTTService
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_input import BaseInputTransport
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.utils.time import time_now_iso8601
from pipecat.workers.runner import WorkerRunner

from benchmarks.peers.bridge import Call
from benchmarks.peers.configurations import Peer
from benchmarks.peers.recognisers import Recogniser
from benchmarks.peers.script import Script
from models.audio import TELEPHONE_RATE, Audio, from_pcm


@asynccontextmanager
async def session(_: Peer, recogniser: Recogniser, call: Call, script: Script) -> AsyncIterator[None]:
    listening = LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())  # Smart Turn is the default
    user, assistant = LLMContextAggregatorPair(LLMContext(), user_params=listening)
    stages = [Input(call), Recognition(recogniser), user, Answers(script), Speech(script), Output(call)]
    worker = PipelineWorker(
        Pipeline([*stages, assistant]),
        params=PipelineParams(audio_in_sample_rate=TELEPHONE_RATE, audio_out_sample_rate=TELEPHONE_RATE),
    )
    started = asyncio.Event()
    worker.add_event_handler("on_pipeline_started", lambda *_: started.set())
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    running = asyncio.create_task(runner.run())
    try:
        await started.wait()
        await worker.queue_frame(frames.TTSSpeakFrame(script.opening.text))
        yield
    finally:
        await worker.cancel()
        await running


class Input(BaseInputTransport):
    def __init__(self, call: Call) -> None:
        super().__init__(TransportParams(audio_in_enabled=True))
        self._call = call

    async def start(self, frame: frames.StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)
        self._forwarding = self.create_task(self._forward())

    async def cancel(self, frame: frames.CancelFrame) -> None:
        await self.cancel_task(self._forwarding)
        await super().cancel(frame)

    async def _forward(self) -> None:
        while True:
            pcm = await self._call.incoming.get()
            await self.push_audio_frame(frames.InputAudioRawFrame(pcm, TELEPHONE_RATE, 1))


class Recognition(SegmentedSTTService):
    """Pipecat's Whisper service would load the model for each call, and takes any audio to be 16 kHz."""

    wants_wav_segments = False

    def __init__(self, recogniser: Recogniser) -> None:
        super().__init__(settings=STTSettings(model=None, language=None), ttfs_p99_latency=WHISPER_TTFS_P99)
        self._recogniser = recogniser

    async def run_stt(self, audio: bytes) -> AsyncIterator[frames.Frame]:
        if text := await asyncio.to_thread(self._recogniser, Audio(from_pcm(audio), self.sample_rate)):
            yield frames.TranscriptionFrame(text, "", time_now_iso8601())


class Answers(FrameProcessor):
    def __init__(self, script: Script) -> None:
        super().__init__()
        self._text = script.answer.text

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.LLMContextFrame):
            await self.push_frame(frames.LLMFullResponseStartFrame())
            await self.push_frame(frames.LLMTextFrame(self._text))
            await self.push_frame(frames.LLMFullResponseEndFrame())
        else:
            await self.push_frame(frame, direction)


class Speech(TTSService):
    def __init__(self, script: Script) -> None:
        settings = TTSSettings(model=None, voice=None, language=None)
        super().__init__(push_start_frame=True, push_stop_frames=True, settings=settings)
        self._rendered = {line.text: line.pcm for line in (script.opening, script.answer)}

    async def run_tts(self, text: str, context_id: str) -> AsyncIterator[frames.Frame]:
        yield frames.TTSAudioRawFrame(self._rendered[text.strip()], TELEPHONE_RATE, 1, context_id=context_id)


class Output(BaseOutputTransport):
    def __init__(self, call: Call) -> None:
        # One packet at a time; the default is two.
        super().__init__(TransportParams(audio_out_enabled=True, audio_out_10ms_chunks=2))
        self._call = call

    async def start(self, frame: frames.StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.InterruptionFrame):
            self._call.outgoing.clear()

    async def write_audio_frame(self, frame: frames.OutputAudioRawFrame) -> bool:
        self._call.outgoing += frame.audio
        await self._call.until(lambda: not self._call.outgoing)
        return True
