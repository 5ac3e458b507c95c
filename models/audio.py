"""Mono audio that always knows its sample rate."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import NDArray

from models import ModelError

Samples = NDArray[np.float32]
TELEPHONE_RATE = 8000
LONGEST_FILE_SECONDS = 600


@dataclass(frozen=True, eq=False)
class Audio:
    samples: Samples  # from -1 to 1
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def at_rate(self, rate: int) -> "Audio":
        return self if rate == self.rate else Audio(soxr.resample(self.samples, self.rate, rate), rate)

    def between(self, start: float, end: float) -> "Audio":
        return Audio(self.samples[max(0, round(start * self.rate)) : round(end * self.rate)], self.rate)


def from_pcm(pcm: bytes | bytearray) -> Samples:
    return np.frombuffer(pcm, np.int16).astype(np.float32) / np.float32(32768)


def to_pcm(samples: Samples) -> bytes:
    return (samples * 32768).clip(-32768, 32767).astype(np.int16).tobytes()


def decibels(samples: Samples) -> float:
    """RMS level in dBFS, with silence at -100."""
    return float(10 * np.log10(samples @ samples / max(1, len(samples)) + 1e-10))


def frame_decibels(samples: Samples, size: int) -> Samples:
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    levels: Samples = 10 * np.log10((frames**2).mean(axis=1) + 1e-10)
    return levels


def read_audio(path: Path) -> Audio:
    import av

    parts: list[Samples] = []
    try:
        # An open file, not a name, and no protocols: FFmpeg would follow a URL or a playlist.
        with (
            Path(path).open("rb") as file,
            av.open(file, "r", options={"protocol_whitelist": "none"}) as sound,
        ):
            rate = sound.streams.audio[0].rate
            planar = av.AudioResampler(format="fltp")
            for frame in sound.decode(audio=0):
                if (frame.time or 0) > LONGEST_FILE_SECONDS:
                    raise ModelError(f"{path} is over {LONGEST_FILE_SECONDS} seconds long; cut it shorter.")
                parts += [part.to_ndarray().mean(axis=0, dtype=np.float32) for part in planar.resample(frame)]
    except (OSError, av.FFmpegError, IndexError) as error:
        cause = getattr(error, "strerror", "it has no sound")
        raise ModelError(f"Cannot read {path} ({cause}); name a WAV, FLAC, MP3 or OGG file.") from None
    return Audio(np.concatenate([np.zeros(0, np.float32), *parts]), rate)
