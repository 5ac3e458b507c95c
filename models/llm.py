"""A chat model used as a classifier: one forward pass after a saved prefix, read by a linear probe.

A small model knows more than its next token shows, so the probe reads its hidden states. `prepare` fits the
probe to the prompt's examples, on whichever model is in the folder.
"""

import ctypes
import hashlib
import logging
import tempfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models import ModelError, probe

CONTEXT = 1024
TEXT_TOKENS = 96  # a longer text keeps its start and its end
_CLOSING = '" ='
_STATES_READ = 2  # those of the closing quote and of the sign before the label
_FORMAT = 1  # of the saved file and of what it is made from

Examples = tuple[tuple[str, str], ...]  # each a text and its label


@dataclass(frozen=True)
class Prompt:
    instructions: str
    shown: Examples  # in the prefix, to set the model its task
    taught: Examples  # for the probe; an answer has these labels
    foremost: tuple[str, ...] = ()  # labels that are decided first, whatever else a text also is


@dataclass(frozen=True)
class Question:
    prompt: Prompt
    text: str


@dataclass(frozen=True)
class Answer:
    chances: Mapping[str, float]  # for each label; they sum to 1


@dataclass(frozen=True)
class _Prepared:
    prompt: Prompt
    length: int  # of the prefix, in tokens
    labels: list[str]
    weights: probe.Matrix


class Llm:
    """Not thread-safe. One prefix is in memory at a time; a question with another prompt loads its own."""

    def __init__(self, folder: Path, cache: Path, threads: int) -> None:
        import llama_cpp

        files = sorted(folder.glob("*.gguf"))
        if len(files) != 1:
            raise ModelError(
                f"{folder} holds {len(files)} .gguf files; run `wardphone setup`, or name a folder with one."
            )
        self._file, self._cache = files[0], cache
        self._prepared: _Prepared | None = None
        try:
            self._llama = llama_cpp.Llama(
                str(self._file),
                n_ctx=CONTEXT,
                n_batch=128,
                n_threads=threads,
                n_threads_batch=threads,
                use_mmap=False,  # mapped weights would stay resident beside their repacked copy
                embedding=True,
                verbose=False,
            )
        except ValueError:
            raise ModelError(f"{self._file} is damaged; delete it and run `wardphone setup`.") from None
        # It would print a warning at every abort and every reading of hidden states.
        logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL)
        self._aborted: Callable[[], bool] = _never
        self._on_abort = llama_cpp.ggml_abort_callback(lambda _: self._aborted())
        llama_cpp.llama_set_abort_callback(self._llama.ctx, self._on_abort, None)

    def prepare(self, prompts: Iterable[Prompt], progress: Callable[[float], None] | None = None) -> None:
        """The first time, this runs every taught example; `progress` is told the share of them done."""
        for prompt in prompts:
            self._use(prompt, progress)

    def answer(self, question: Question, aborted: Callable[[], bool] = lambda: False) -> Answer | None:
        """None when `aborted` turned true; it is polled between the model's operations."""
        prepared = self._use(question.prompt)
        self._aborted = aborted
        try:
            state = self._state(prepared.length, question.text)
        except ModelError:
            if aborted():
                return None
            raise
        finally:
            self._aborted = _never
        chances = probe.chances(prepared.weights, state, len(question.prompt.foremost))
        return Answer(dict(zip(prepared.labels, chances, strict=True)))

    def _state(self, prefix_length: int, text: str) -> probe.Matrix:
        import llama_cpp

        tokens = self._tokens(_plain(text))
        if len(tokens) > TEXT_TOKENS:
            tokens = tokens[: TEXT_TOKENS // 2] + tokens[-TEXT_TOKENS // 2 :]
        self._run(prefix_length, [*tokens, *self._tokens(_CLOSING)])
        rows = (llama_cpp.llama_get_embeddings_ith(self._llama.ctx, -1 - at) for at in range(_STATES_READ))
        return np.concatenate([np.ctypeslib.as_array(row, (self._llama.n_embd(),)) for row in rows])

    def _run(self, start: int, tokens: list[int]) -> None:
        self._llama.n_tokens = start  # whatever the last turn left after this is dropped
        try:
            self._llama.eval(tokens)
        except RuntimeError as error:
            raise ModelError(f"{self._file} failed to run ({error}); name another model.") from None

    def _use(self, prompt: Prompt, progress: Callable[[float], None] | None = None) -> _Prepared:
        if self._prepared and self._prepared.prompt == prompt:
            return self._prepared
        self._prepared = None
        prefix = self._prefix(prompt)
        labels = list(dict.fromkeys([*prompt.foremost, *(label for _, label in prompt.taught)]))
        path = self._cache / f"{self._key(prompt)}.prefix"
        weights = self._load(path, columns=len(labels) + 1)
        if weights is None:
            self._run(0, prefix)
            prefix_state = self._snapshot()
            states = []
            for text, _ in prompt.taught:
                states.append(self._state(len(prefix), text))
                if progress:
                    progress(len(states) / len(prompt.taught))
            wanted = [labels.index(label) for _, label in prompt.taught]
            weights = probe.fit(np.array(states), wanted, len(prompt.foremost))
            self._save(path, weights.tobytes() + prefix_state)
        self._prepared = _Prepared(prompt, len(prefix), labels, weights)
        return self._prepared

    def _prefix(self, prompt: Prompt) -> list[int]:
        from llama_cpp.llama_chat_format import Jinja2ChatFormatter

        llama = self._llama
        template = llama.metadata.get("tokenizer.chat_template")
        if not template:
            raise ModelError(f"{self._file} has no chat template; name a chat or instruct model.")
        end, start = (
            llama.detokenize([token], special=True).decode() if token >= 0 else ""
            for token in (llama.token_eos(), llama.token_bos())
        )
        opening = Jinja2ChatFormatter(template, end, start)(
            messages=[{"role": "user", "content": prompt.instructions}]
        ).prompt
        # A list that the model goes on with takes fewer tokens a turn than a message for each example.
        listed = "".join(f'"{_plain(text)}{_CLOSING} {label}\n' for text, label in prompt.shown)
        tokens = llama.tokenize(f'{opening}{listed}"'.encode(), add_bos=False, special=True)
        if len(tokens) + TEXT_TOKENS + len(self._tokens(_CLOSING)) > CONTEXT:
            raise ModelError(f"The prompt takes {len(tokens)} tokens of {self._file}; show fewer examples.")
        return tokens

    def _tokens(self, text: str) -> list[int]:
        """As plain text: a control token written in it stays a string of characters."""
        return self._llama.tokenize(text.encode(errors="replace"), add_bos=False, special=False)

    def _key(self, prompt: Prompt) -> str:
        import llama_cpp

        size = self._file.stat().st_size
        key = hashlib.sha256(repr((_FORMAT, llama_cpp.__version__, size, prompt)).encode())
        with self._file.open("rb") as model:
            for offset in range(0, size, size // 64 + 1):  # a sample: hashing it all takes seconds
                model.seek(offset)
                key.update(model.read(4096))
        return key.hexdigest()[:32]

    def _snapshot(self) -> bytes:
        import llama_cpp

        state = (ctypes.c_uint8 * llama_cpp.llama_state_seq_get_size(self._llama.ctx, 0))()
        llama_cpp.llama_state_seq_get_data(self._llama.ctx, state, len(state), 0)
        return bytes(state)

    def _load(self, path: Path, columns: int) -> probe.Matrix | None:
        """The file is a checksum, the probe's weights and the prefix's state. None if missing or damaged."""
        import llama_cpp

        try:
            saved = np.fromfile(path, np.uint8)
        except OSError:
            return None
        end = 4 + 4 * columns * (_STATES_READ * self._llama.n_embd() + 1)
        if saved.size <= end or zlib.crc32(saved[4:].data).to_bytes(4) != saved[:4].tobytes():
            return None
        state = saved[end:].ctypes.data_as(ctypes.POINTER(ctypes.c_uint8))
        if not llama_cpp.llama_state_seq_set_data(self._llama.ctx, state, saved.size - end, 0):
            return None
        return saved[4:end].view(np.float32).reshape(-1, columns).copy()

    def _save(self, path: Path, contents: bytes) -> None:
        try:
            self._cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._cache) as scratch:
                partial = Path(scratch) / path.name
                with partial.open("wb") as file:
                    file.writelines([zlib.crc32(contents).to_bytes(4), contents])
                partial.replace(path)
        except OSError as error:
            raise ModelError(
                f"{self._cache}: {error.strerror}; make it writable, with 200 MB free."
            ) from None


def _plain(text: str) -> str:
    """One line with no quotes, so that it cannot write its own label; and none of a recogniser's style."""
    return " ".join(text.replace('"', " ").replace("=", " ").lower().split()).strip(" .?!")


def _never() -> bool:
    return False
