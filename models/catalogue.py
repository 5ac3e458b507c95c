"""Every model that `wardphone setup` can fetch, pinned by source, revision and hash."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["vad", "turn", "stt", "llm", "tts", "caller_voice"]
Profile = Literal["small", "large", "gpu"]


@dataclass(frozen=True)
class Model:
    name: str
    host: Literal["huggingface", "wheel"]
    source: str  # a repository, or the package in whose wheel the model's makers ship it
    revision: str
    licence: str
    megabytes: int  # to download
    files: dict[str, str]  # path at the source -> SHA-256
    conversion: Literal["whisper", "llama"] | None = None


def _piper(voice: str, weights: str, config: str) -> Model:
    path = f"en/en_US/{voice}/medium/en_US-{voice}-medium.onnx"
    return Model(
        name=f"piper-{voice}-medium",
        host="huggingface",
        source="rhasspy/piper-voices",
        revision="787e2bde51f316fdd6727dbe37b765f37c766413",
        licence="MIT, trained on public-domain recordings",
        megabytes=64,
        files={path: weights, f"{path}.json": config},
    )


DEFAULT_PROFILE: dict[Role, Model] = {
    "vad": Model(
        name="silero-vad-6.3",
        host="wheel",
        source="silero-vad",
        revision="6.3",
        licence="MIT",
        megabytes=7,
        files={
            "silero_vad/data/silero_vad.onnx": (
                "f6f4407b41e05e277e7f5cfd9b9ae957b1dfe763c6076a934734c0b448e09b31"
            )
        },
    ),
    "turn": Model(
        name="smart-turn-3.2",
        host="wheel",
        source="pipecat-ai",
        revision="1.19.0",
        licence="BSD-2-Clause",
        megabytes=13,
        files={
            "pipecat/audio/turn/smart_turn/data/smart-turn-v3.2-cpu.onnx": (
                "2bb026316b14a660486a75b1733cd3fbab8c2fd0314dc9af7be49f8cca967e4f"
            )
        },
    ),
    "stt": Model(
        name="whisper-base.en-int8",
        host="huggingface",
        source="openai/whisper-base.en",
        revision="911407f4214e0e1d82085af863093ec0b66f9cd6",
        licence="Apache-2.0",
        megabytes=293,
        files={
            "model.safetensors": "d4dd5542fd6a1d35639e21384238f3bfe6c557c849d392b5905d33ee29e71db5",
            "config.json": "160c1df40a60d4ef5a6014d536fd845c33aabfd1f318458ac7f87cfe91ebbe76",
            "generation_config.json": "c5750f05d94777579e00ce26ef65e5d87c108439f90e3ac519df2587b9d5d41f",
            "tokenizer.json": "5eb60cec1e77aeeb6869a2bb5a8e01a84c3fe5d072d75369343021fe6f5310d0",
        },
        conversion="whisper",
    ),
    "llm": Model(
        name="smollm2-1.7b-instruct-q4_0",
        host="huggingface",
        source="HuggingFaceTB/SmolLM2-1.7B-Instruct",
        revision="31b70e2e869a7173562077fd711b654946d38674",
        licence="Apache-2.0",
        megabytes=3425,
        files={
            "model.safetensors": "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
            "config.json": "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea",
            "tokenizer.json": "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
            "tokenizer_config.json": "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df",
        },
        conversion="llama",
    ),
    "tts": _piper(
        "ljspeech",
        "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
        "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
    ),
    "caller_voice": _piper(
        "john",
        "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
        "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a",
    ),
}
