"""Mono audio that always knows its sample rate."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import soxr
from numpy.typing import NDArray

from models import ModelError

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

Samples = NDArray[np.float32]
TELEPHONE_RATE = 8000
LONGEST_FILE_SECONDS = 600
# Only formats that hold their own sound, and no protocols: FFmpeg would follow a playlist or a URL.
_SELF_CONTAINED = {
    "format_whitelist": "wav,w64,aiff,au,nistsphere,caf,mp3,aac,flac,ogg,mov,matroska",
    "protocol_whitelist": "none",
}


class UnreadableAudio(Exception):
    """The message can follow the file's name."""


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
    try:
        with Path(path).open("rb") as file:
            audio = decode(file, LONGEST_FILE_SECONDS + 1)
    except (OSError, UnreadableAudio) as error:
        cause = getattr(error, "strerror", f"it {error}")
        raise ModelError(f"Cannot read {path} ({cause}); name a WAV, FLAC, MP3 or OGG file.") from None
    if audio.seconds > LONGEST_FILE_SECONDS:
        raise ModelError(f"{path} is over {LONGEST_FILE_SECONDS} seconds long; cut it shorter.")
    return audio


def decode(file: BinaryIO, seconds: float, rate: int | None = None) -> Audio:
    """The first `seconds` of a file, at its own rate unless one is given."""
    import av

    parts = [np.zeros(0, np.float32)]
    try:
        with av.open(file, "r", options=_SELF_CONTAINED, metadata_errors="ignore") as container:
            if not container.streams.audio:
                raise UnreadableAudio("has no sound in it")
            if not container.streams.audio[0].codec_context:
                raise UnreadableAudio("is in a coding that cannot be read")
            rate = rate or container.streams.audio[0].rate or TELEPHONE_RATE
            # Files that were joined end to end may change shape part of the way through.
            shapes = groupby(
                _frames(container, seconds),
                lambda frame: (frame.layout.nb_channels, frame.rate, frame.format.name),
            )
            for (channels, *_), frames in shapes:
                resampler = av.AudioResampler(format="flt", rate=rate)
                run = [
                    part.to_ndarray()[0]
                    for frame in chain(frames, [None])
                    for part in resampler.resample(frame)
                ]
                parts.append(_mono(np.concatenate([parts[0], *run], dtype=np.float32).reshape(-1, channels)))
    except (av.FFmpegError, ValueError):
        raise UnreadableAudio("is damaged, or is not a sound file") from None
    return Audio(np.concatenate(parts), rate)


def _frames(container: "InputContainer", seconds: float) -> Iterator["AudioFrame"]:
    """Skips a few bad packets, as players do: a stray tag in an MP3 looks like one."""
    import av

    good = bad = 0
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            frames, bad = [], bad + 1
        for frame in frames:
            good, seconds = good + 1, seconds - frame.samples / frame.rate
            yield frame
        if seconds <= 0:
            break
    if bad > good / 10:
        raise UnreadableAudio("is damaged")


def _mono(channels: Samples) -> Samples:
    """A channel that opposes the loudest one is turned over, or the two would cancel."""
    channels = np.nan_to_num(channels, posinf=0, neginf=0).clip(-8, 8)
    products = channels.T @ channels
    signs = np.where(products[products.diagonal().argmax()] < 0, -1, 1)
    mixed: Samples = channels @ (signs / len(signs)).astype(np.float32)
    return mixed
