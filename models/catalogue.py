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


SILERO = Model(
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
)
SMART_TURN = Model(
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
)
WHISPER_BASE_EN = Model(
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
)
WHISPER_SMALL = Model(
    name="whisper-small-int8",
    host="huggingface",
    source="openai/whisper-small",
    revision="973afd24965f72e36ca33b3055d56a652f456b4d",
    licence="Apache-2.0",
    megabytes=970,
    files={
        "model.safetensors": "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
        "config.json": "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4",
        "generation_config.json": "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53",
        "tokenizer.json": "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
    },
    conversion="whisper",
)
WHISPER_MEDIUM = Model(
    name="whisper-medium-int8",
    host="huggingface",
    source="openai/whisper-medium",
    revision="abdf7c39ab9d0397620ccaea8974cc764cd0953e",
    licence="Apache-2.0",
    megabytes=3059,
    files={
        "model.safetensors": "62f73550fa6db24b0c6f6c5962bd0dae80fa644e93cde9cd9c3792971b47fd28",
        "config.json": "18706810eb740d1dc54d1db181358d5f8578600d0f449e51dfd4798c0223a1f5",
        "generation_config.json": "503290bc2da3923915d96a96ab96ddaa76e7ea18fbd4c5c1822a2947c82c86db",
        "tokenizer.json": "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
    },
    conversion="whisper",
)
SMOLLM = Model(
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
)
GRANITE = Model(
    name="granite-3.3-2b-instruct-q4_0",
    host="huggingface",
    source="ibm-granite/granite-3.3-2b-instruct",
    revision="707f574c62054322f6b5b04b6d075f0a8f05e0f0",
    licence="Apache-2.0",
    megabytes=5071,
    files={
        "model-00001-of-00002.safetensors": (
            "12880d33c0ad4726af5cf8c07406905f9b496253c58ee46f52be8bde8ccf2254"
        ),
        "model-00002-of-00002.safetensors": (
            "a8757c5bf7627933e7fddbd9bab0533491b4dc0962820e0617f356ca1a379ffa"
        ),
        "config.json": "9202d328d8368958aab7dad89a8e6aa35c250b3a2eedd2d8850ee0bcceca65f6",
        "tokenizer.json": "91168e938f05796aa6dcca7e485e4b30ab52785320c7a6391ecef86e6c84681e",
        "tokenizer_config.json": "f65a6a5a911424c85f157c40cfbdf06e025814c755480ba2e998d7fba1178664",
    },
    conversion="llama",
)
LJSPEECH = _piper(
    "ljspeech",
    "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
    "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
)
JOHN = _piper(
    "john",
    "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
    "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a",
)

DEFAULT_LANGUAGE = "en"

# Each layer goes over those before it. A language with no LLM has its rules alone, and one with no voice
# is spoken by espeak-ng. docs/models.md gives the reasons for each choice.
_ALL: dict[Role, Model] = {"vad": SILERO, "turn": SMART_TURN, "stt": WHISPER_SMALL}
_BY_LANGUAGE: dict[str, dict[Role, Model]] = {
    "en": {"stt": WHISPER_BASE_EN, "llm": SMOLLM, "tts": LJSPEECH, "caller_voice": JOHN},
}
_BY_PROFILE: dict[tuple[Profile, str], dict[Role, Model]] = {
    ("large", "ko"): {"llm": GRANITE},
    ("gpu", "en"): {"stt": WHISPER_MEDIUM},
    ("gpu", "ko"): {"stt": WHISPER_MEDIUM, "llm": GRANITE},
}


def models_for(language: str = DEFAULT_LANGUAGE, profile: Profile = "small") -> dict[Role, Model]:
    return _ALL | _BY_LANGUAGE.get(language, {}) | _BY_PROFILE.get((profile, language), {})
