"""A chat model used as a classifier: one forward pass after a saved prefix, read from the logits."""

import ctypes
import hashlib
import tempfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from models import ModelError

CONTEXT = 2048
TEXT_TOKENS = 96  # a longer text keeps its start and its end


@dataclass(frozen=True)
class Prompt:
    instructions: str
    examples: tuple[tuple[str, str], ...]  # a text and its label
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Question:
    prompt: Prompt
    text: str


@dataclass(frozen=True)
class Answer:
    chances: Mapping[str, float]  # for each label; they sum to 1


@dataclass(frozen=True)
class _Prefix:
    prompt: Prompt
    tokens: list[int]
    closing: list[int]  # what follows the text
    labels: list[int]  # each label's first token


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
        self._prefix: _Prefix | None = None
        try:
            # Mapped weights would stay resident beside the copy that is repacked for this processor.
            self._llama = llama_cpp.Llama(
                str(self._file),
                n_ctx=CONTEXT,
                n_batch=128,
                n_threads=threads,
                n_threads_batch=threads,
                use_mmap=False,
                verbose=False,
            )
        except ValueError:
            raise ModelError(f"{self._file} is damaged; delete it and run `wardphone setup`.") from None
        self._aborted: Callable[[], bool] = lambda: False
        self._on_abort = llama_cpp.ggml_abort_callback(lambda _: self._aborted())
        llama_cpp.llama_set_abort_callback(self._llama.ctx, self._on_abort, None)

    def prepare(self, prompts: Iterable[Prompt]) -> None:
        for prompt in prompts:
            self._use(prompt)

    def answer(self, question: Question, aborted: Callable[[], bool] = lambda: False) -> Answer | None:
        """None when `aborted` turned true; it is polled between the model's operations."""
        import llama_cpp
        import numpy as np

        prefix = self._use(question.prompt)
        text = self._tokens(_quotable(question.text))
        if len(text) > TEXT_TOKENS:
            text = text[: TEXT_TOKENS // 2] + text[-TEXT_TOKENS // 2 :]
        self._llama.n_tokens = len(prefix.tokens)
        self._aborted = aborted
        try:
            self._llama.eval(text + prefix.closing)
        except RuntimeError as error:
            if aborted():
                return None
            raise ModelError(f"{self._file} failed to run ({error}); name another model.") from None
        finally:
            self._aborted = lambda: False
        logits = llama_cpp.llama_get_logits_ith(self._llama.ctx, -1)
        scores = np.array([logits[token] for token in prefix.labels])
        weights = np.exp(scores - scores.max())
        return Answer(dict(zip(question.prompt.labels, (weights / weights.sum()).tolist(), strict=True)))

    def _use(self, prompt: Prompt) -> _Prefix:
        if self._prefix is None or self._prefix.prompt != prompt:
            self._prefix = None
            prefix = self._render(prompt)
            path = self._cache / f"{self._key(prefix.tokens)}.prefix"
            if not self._load(path):
                self._llama.reset()
                self._llama.eval(prefix.tokens)
                self._save(path)
            self._prefix = prefix
        return self._prefix

    def _render(self, prompt: Prompt) -> _Prefix:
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
        # The examples are a list that the model goes on with: fewer tokens a turn than a message each.
        listed = "".join(f'"{_quotable(text)}" = {label}\n' for text, label in prompt.examples)
        tokens = llama.tokenize(f'{opening}{listed}"'.encode(), add_bos=False, special=True)
        labels = [self._tokens(f" {label}")[0] for label in prompt.labels]
        closing = self._tokens('" =')
        if len(set(labels)) < len(labels):
            raise ModelError(f"{self._file} starts two labels with the same token; name another model.")
        if len(tokens) + TEXT_TOKENS + len(closing) > CONTEXT:
            raise ModelError(f"The prompt takes {len(tokens)} tokens of {self._file}; use fewer examples.")
        return _Prefix(prompt, tokens, closing, labels)

    def _tokens(self, text: str) -> list[int]:
        """As plain text: a control token written in it stays a string of characters."""
        return self._llama.tokenize(text.encode(errors="replace"), add_bos=False, special=False)

    def _key(self, tokens: list[int]) -> str:
        import llama_cpp

        size = self._file.stat().st_size
        key = hashlib.sha256(repr((llama_cpp.__version__, size, tokens)).encode())
        with self._file.open("rb") as weights:
            for offset in range(0, size, size // 64 + 1):  # a sample: hashing it all takes seconds
                weights.seek(offset)
                key.update(weights.read(4096))
        return key.hexdigest()[:32]

    def _load(self, path: Path) -> bool:
        import llama_cpp
        import numpy as np

        try:
            saved = np.fromfile(path, np.uint8)
        except OSError:
            return False
        state = saved[4:]
        if not state.size or zlib.crc32(state.data).to_bytes(4) != saved[:4].tobytes():
            return False
        pointer = state.ctypes.data_as(ctypes.POINTER(ctypes.c_uint8))
        return bool(llama_cpp.llama_state_seq_set_data(self._llama.ctx, pointer, state.size, 0))

    def _save(self, path: Path) -> None:
        import llama_cpp

        size = llama_cpp.llama_state_seq_get_size(self._llama.ctx, 0)
        state = (ctypes.c_uint8 * size)()
        llama_cpp.llama_state_seq_get_data(self._llama.ctx, state, size, 0)
        try:
            self._cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._cache) as scratch:
                partial = Path(scratch) / path.name
                with partial.open("wb") as file:
                    file.write(zlib.crc32(state).to_bytes(4))
                    file.write(state)
                partial.replace(path)
        except OSError as error:
            raise ModelError(
                f"{self._cache}: {error.strerror}; make it writable, with 400 MB free."
            ) from None


def _quotable(text: str) -> str:
    """On one line and without quotes, so that a text cannot end itself and write its own label."""
    return " ".join(text.replace('"', " ").replace("=", " ").split())
