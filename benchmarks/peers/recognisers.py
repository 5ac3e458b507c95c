"""The two recognisers that a peer may be given. Both read the appliance's own Whisper weights."""

from collections.abc import Callable
from pathlib import Path

from models.audio import Audio
from models.stt import Bias, Whisper

THREADS = 2
NO_SPEECH = 0.4  # as in Pipecat's Whisper service; without it, every noise would be the word "you"

Recogniser = Callable[[Audio], str]


def stock(folder: Path) -> Recogniser:
    from faster_whisper import WhisperModel  # after `models`, which switches telemetry off

    model = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=THREADS)

    def transcribe(audio: Audio) -> str:
        samples = audio.at_rate(16000).samples
        segments, _ = model.transcribe(samples, language="en", beam_size=1, temperature=0.0)
        return "".join(segment.text for segment in segments if segment.no_speech_prob < NO_SPEECH).strip()

    return transcribe


def fast(folder: Path) -> Recogniser:
    model = Whisper(folder, "en", THREADS)
    return lambda audio: model.transcribe(audio, Bias())
