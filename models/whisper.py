"""Whisper's encoder and decoder in CTranslate2, each over a batch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from models import ModelError
from models.audio import Samples
from models.device import Device, require_cuda_for_whisper
from models.features import log_mel
from models.store import loading

_CAPTION = re.compile(r"\[[^\]]*\]?|\([^)]*\)?|\*[^*]*\*?|♪[^♪]*♪?")
_STUTTER = re.compile(r"\S*?(\w\w?)\1{11,}\S*")  # a loop inside one word, as it makes of a cry in Korean
# The most tokens that a second of speech can take. The vocabulary has English words whole, and cuts those of
# other languages into syllables or bytes.
_RATE_IN_ENGLISH, _RATE_OTHERWISE = 7, 12


@dataclass(frozen=True)
class Reading:
    text: str
    score: float  # mean log probability
    capped: bool
    no_speech: float
    first: Samples  # the chances of the first token


class Network:
    """One copy serves every language that it knows."""

    def __init__(self, folder: Path, threads: int, device: Device) -> None:
        import faster_whisper

        if not (folder / "tokenizer.json").is_file():  # faster-whisper would download one
            raise ModelError(f"{folder} has no tokenizer.json; copy it from where the model came from.")
        if device == "cuda":
            require_cuda_for_whisper()
        with loading(folder, "CTranslate2 Whisper model"):
            whisper = faster_whisper.WhisperModel(
                str(folder),
                device=device,
                compute_type="float16" if device == "cuda" else "int8",
                cpu_threads=threads,
                local_files_only=True,
            )
        self._folder, self._model, self._tokenizer = folder, whisper.model, whisper.hf_tokenizer
        vocabulary: dict[str, int] = self._tokenizer.get_vocab()
        end = vocabulary["<|endoftext|>"]
        self.captions = [i for token, i in vocabulary.items() if re.match(r"Ġ?[(\[*]", token)]
        self.numerals = [i for token, i in vocabulary.items() if re.search(r"\d", token) and i < end]

    def tokens_of(self, language: str) -> Any:
        from faster_whisper.tokenizer import Tokenizer

        if language != "en" and not self._model.is_multilingual:
            raise ModelError(
                f"{self._folder} knows only English; set models.stt.{language} to a multilingual Whisper."
            )
        with loading(self._folder, f"Whisper for {language}"):
            return Tokenizer(self._tokenizer, self._model.is_multilingual, "transcribe", language)

    def encode(self, clips: Sequence[Samples], window: int) -> Any:
        """The result stays on the model's device."""
        from ctranslate2 import StorageView

        features = np.concatenate([log_mel(samples, window, self._model.n_mels) for samples in clips])
        return self._model.encode(StorageView.from_array(features))

    def decode(
        self,
        encoded: Any,
        clips: Sequence[tuple[Any, float]],
        prompt: str = "",
        banned: list[int] | None = None,
    ) -> list[Reading]:
        """Each clip is the tokens of its language and its length in seconds."""
        starts = [_start(tokens, prompt) for tokens, _ in clips]
        caps = [min(_most_tokens(tokens, seconds), 224 - len(starts[0])) for tokens, seconds in clips]
        results = self._model.generate(
            encoded,
            starts,
            beam_size=1,
            max_length=max(caps) + max(*caps, len(starts[0])),  # CTranslate2 writes half of this at most
            suppress_tokens=banned or [],
            return_scores=True,
            return_no_speech_prob=True,
            return_logits_vocab=True,
        )
        return [_reading(*parts) for parts in zip(results, (t for t, _ in clips), caps, strict=True)]


def _start(tokens: Any, prompt: str) -> list[int]:
    context = [tokens.sot_prev, *tokens.encode(f" {prompt}")[-120:]] if prompt else []
    return [*context, *tokens.sot_sequence, tokens.no_timestamps]


def _most_tokens(tokens: Any, seconds: float) -> int:
    return int(8 + seconds * (_RATE_IN_ENGLISH if tokens.language_code == "en" else _RATE_OTHERWISE))


def _reading(result: Any, tokens: Any, cap: int) -> Reading:
    from ctranslate2 import DataType
    from ctranslate2 import Device as Place

    ids = result.sequences_ids[0][:cap]  # a longer clip in the batch lets a loop run on
    # On a GPU the logits are float16, in memory that numpy cannot read.
    logits = np.array(result.logits[0][0].to_device(Place.cpu).to(DataType.float32)).ravel()
    first = np.exp(logits - logits.max())
    written = _STUTTER.sub("", tokens.decode(ids)).replace("\ufffd", "")  # the cap can split a character
    text = " ".join(_CAPTION.sub("", written).replace(">>", "").split()).lstrip("- ")
    return Reading(text, result.scores[0], len(ids) >= cap - 1, result.no_speech_prob, first / first.sum())
