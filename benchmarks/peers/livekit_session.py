"""One call on LiveKit Agents: an AgentSession with no room, on the bridge's audio."""

import asyncio
import time
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager

from livekit import rtc
from livekit.agents import Agent, AgentSession, inference, llm, stt
from livekit.agents.voice import io

from benchmarks.peers.bridge import Call
from benchmarks.peers.configurations import Peer
from benchmarks.peers.recognisers import Recogniser
from benchmarks.peers.script import Line, Script
from models.audio import TELEPHONE_RATE, Audio, from_pcm


@asynccontextmanager
async def session(peer: Peer, recogniser: Recogniser, call: Call, script: Script) -> AsyncIterator[None]:
    agent_session = AgentSession(
        vad=inference.VAD(),
        stt=Recognition(recogniser),
        llm=UnusedModel(),
        turn_handling={
            # What it chooses by itself when self-hosted, named so that it can never choose the cloud.
            "turn_detection": inference.TurnDetector(version="v1-mini"),
            "interruption": {"mode": "vad", **peer.interruption},
            "endpointing": peer.endpointing,
        },
        # By default it ignores the caller for its first 3 s of speech, which would count as slow stops.
        aec_warmup_duration=None,
    )
    agent_session.input.audio, agent_session.output.audio = Input(call), Output(call)
    await agent_session.start(Receptionist(script.answer), record=False)
    agent_session.say(script.opening.text, audio=_spoken(script.opening))
    try:
        yield
    finally:
        await agent_session.aclose()


class Receptionist(Agent):
    def __init__(self, answer: Line) -> None:
        super().__init__(instructions="")
        self._answer = answer

    async def llm_node(self, *_: object) -> AsyncIterator[str]:
        yield self._answer.text

    async def tts_node(self, text: AsyncIterable[str], _: object) -> AsyncIterator[rtc.AudioFrame]:
        async for _ in text:
            pass
        yield _frame(self._answer.pcm)


class UnusedModel(llm.LLM):
    """A session replies only if it has an LLM, even when `llm_node` does the work."""

    def chat(self, **_: object) -> llm.LLMStream:
        raise AssertionError("Receptionist.llm_node answers instead")


class Recognition(stt.STT):
    def __init__(self, recogniser: Recogniser) -> None:
        super().__init__(capabilities=stt.STTCapabilities(streaming=False, interim_results=False))
        self._recogniser = recogniser

    async def _recognize_impl(self, buffer: rtc.AudioFrame, **_: object) -> stt.SpeechEvent:
        frame = rtc.combine_audio_frames(buffer)
        audio = Audio(from_pcm(bytes(frame.data)), frame.sample_rate)
        heard = stt.SpeechData(language="en", text=await asyncio.to_thread(self._recogniser, audio))
        return stt.SpeechEvent(stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[heard])


class Input(io.AudioInput):
    def __init__(self, call: Call) -> None:
        super().__init__(label="RTP")
        self._call = call

    async def __anext__(self) -> rtc.AudioFrame:
        return _frame(await self._call.incoming.get())


class Output(io.AudioOutput):
    """Like LiveKit's room output, it takes a reply at any speed, and reports when it starts and ends."""

    def __init__(self, call: Call) -> None:
        # Without `pause`, LiveKit never resumes after a false interruption.
        capabilities = io.AudioOutputCapabilities(pause=True)
        super().__init__(label="RTP", capabilities=capabilities, sample_rate=TELEPHONE_RATE)
        self._call = call
        self._reporting: asyncio.Task[None] | None = None
        self._flushed = self._cleared = False

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        if self._reporting and self._flushed:
            await asyncio.shield(self._reporting)
        await super().capture_frame(frame)
        if not self._reporting:
            self._flushed = self._cleared = False
            self._reporting = asyncio.create_task(self._report(self._call.played))
        if not self._cleared:
            self._call.outgoing += bytes(frame.data)

    def flush(self) -> None:
        super().flush()
        self._flushed = True

    def clear_buffer(self) -> None:
        self._call.outgoing.clear()
        self._cleared = True

    def pause(self) -> None:
        self._call.paused = True

    def resume(self) -> None:
        self._call.paused = False

    async def _report(self, start: float) -> None:
        call = self._call
        await call.until(lambda: call.played > start or self._cleared)
        if call.played > start:
            self.on_playback_started(created_at=time.time())
        await call.until(lambda: self._flushed and not call.outgoing)
        self._reporting = None
        self.on_playback_finished(playback_position=call.played - start, interrupted=self._cleared)


async def _spoken(line: Line) -> AsyncIterator[rtc.AudioFrame]:
    yield _frame(line.pcm)


def _frame(pcm: bytes) -> rtc.AudioFrame:
    return rtc.AudioFrame(pcm, TELEPHONE_RATE, num_channels=1, samples_per_channel=len(pcm) // 2)
