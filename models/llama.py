"""A GGUF chat model in llama.cpp, with a prefix that can be kept on disk. Not thread-safe."""

import ctypes
import hashlib
import logging
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from models import ModelError
from models.device import Device, require_cuda_for_llama
from models.store import only_file


class Aborted(Exception):
    pass


def fingerprint(file: Path, salt: Callable[[int], object] = str) -> str:
    """From the file's size and a sample of it: hashing it all takes seconds."""
    size = file.stat().st_size
    key = hashlib.sha256(repr(salt(size)).encode())
    with file.open("rb") as model:
        for offset in range(0, size, size // 64 + 1):
            model.seek(offset)
            key.update(model.read(4096))
    return key.hexdigest()[:32]


class ChatModel:
    def __init__(
        self, folder: Path, cache: Path, threads: int, context: int, embedding: bool, device: Device = "cpu"
    ) -> None:
        if cuda := device == "cuda":
            require_cuda_for_llama()
        import llama_cpp
        from llama_cpp.llama_chat_format import Jinja2ChatFormatter

        self.file, self._cache = only_file(folder, "*.gguf"), cache
        try:
            self.llama = llama = llama_cpp.Llama(
                str(self.file),
                n_ctx=context,
                n_batch=128,
                n_threads=threads,
                n_threads_batch=threads,
                use_mmap=False,  # mapped weights would stay resident beside their repacked copy
                embedding=embedding,
                n_gpu_layers=-1 if cuda else 0,  # all or none: a model that does not fit is an error
                split_mode=llama_cpp.LLAMA_SPLIT_MODE_NONE if cuda else llama_cpp.LLAMA_SPLIT_MODE_LAYER,
                op_offload=cuda,  # or a CUDA build would use the GPU unasked
                verbose=False,
            )
        except ValueError:
            if cuda:
                raise ModelError(
                    f"{self.file} does not fit in the GPU's free memory, or is damaged; check `nvidia-smi`."
                ) from None
            raise ModelError(f"{self.file} is damaged; delete it and run `wardphone setup`.") from None
        # It would print a warning at every abort and every reading of hidden states.
        logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL)
        if not (template := llama.metadata.get("tokenizer.chat_template")):
            raise ModelError(f"{self.file} has no chat template; name a chat or instruct model.")
        end, start = (
            llama.detokenize([token], special=True).decode() if token >= 0 else ""
            for token in (llama.token_eos(), llama.token_bos())
        )
        self._formatter = Jinja2ChatFormatter(template, end, start)
        # Some templates write today's date, and a saved prefix would then no longer fit tomorrow's prompt.
        self._formatter.strftime_now = lambda f: ""  # type: ignore[method-assign]
        self._aborted: Callable[[], bool] = bool
        self._on_abort = llama_cpp.ggml_abort_callback(lambda _: self._aborted())
        llama_cpp.llama_set_abort_callback(llama.ctx, self._on_abort, None)

    def render(self, messages: Any, **options: Any) -> str:
        """In the model's own chat template, up to where its answer begins."""
        return self._formatter(messages=messages, **options).prompt

    def tokens(self, text: str, special: bool = False) -> list[int]:
        """Unless `special`, a control token written in the text stays a string of characters."""
        return self.llama.tokenize(text.encode(errors="replace"), add_bos=False, special=special)

    @contextmanager
    def running(self, aborted: Callable[[], bool] = bool) -> Iterator[None]:
        """`aborted` is polled between the model's operations, on the CPU only."""
        self._aborted = aborted
        try:
            yield
        except RuntimeError as error:
            if aborted():
                raise Aborted from None
            raise ModelError(f"{self.file} failed to run ({error}); name another model.") from None
        finally:
            self._aborted = bool

    def run(self, start: int, tokens: list[int]) -> None:
        self.llama.n_tokens = start  # whatever was left after this is dropped
        self.llama.eval(tokens)

    def prefix_file(self, version: int, source: object) -> Path:
        import llama_cpp

        key = fingerprint(self.file, lambda size: (version, llama_cpp.__version__, size, source))
        return self._cache / f"{key}.prefix"

    def snapshot(self) -> bytes:
        import llama_cpp

        state = (ctypes.c_uint8 * llama_cpp.llama_state_seq_get_size(self.llama.ctx, 0))()
        llama_cpp.llama_state_seq_get_data(self.llama.ctx, state, len(state), 0)
        return bytes(state)

    def restore(self, path: Path, header: int = 0) -> bytes | None:
        """The file is a checksum, a header, which is returned, and a snapshot. None if missing or damaged."""
        import llama_cpp

        try:
            saved = np.fromfile(path, np.uint8)
        except OSError:
            return None
        end = 4 + header
        if saved.size <= end or zlib.crc32(saved[4:].data).to_bytes(4) != saved[:4].tobytes():
            return None
        state = saved[end:].ctypes.data_as(ctypes.POINTER(ctypes.c_uint8))
        loaded = llama_cpp.llama_state_seq_set_data(self.llama.ctx, state, saved.size - end, 0)
        return saved[4:end].tobytes() if loaded else None

    def save(self, path: Path, contents: bytes) -> None:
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
