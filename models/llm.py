"""A chat model used as a classifier: one forward pass after a saved prefix, read by a linear probe.

A small model knows more than its next token shows, so the probe reads its hidden states. `prepare` fits the
probe to the prompt's examples, on whichever model is in the folder.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from models import ModelError, probe
from models.device import Device
from models.llama import Aborted, ChatModel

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
    chances: Mapping[str, float]  # for each label; they sum to 1. Empty from a language with no LLM


@dataclass(frozen=True)
class _Prepared:
    prompt: Prompt
    length: int  # of the prefix, in tokens
    labels: list[str]
    weights: probe.Matrix


class Llm(Protocol):
    def answer(self, question: Question, aborted: Callable[[], bool] = bool) -> Answer | None:
        """None when `aborted` turned true."""


class Classifier:
    """Not thread-safe. One prefix is in memory at a time; a question with another prompt loads its own."""

    def __init__(self, folder: Path, cache: Path, threads: int, device: Device = "cpu") -> None:
        self._model = ChatModel(folder, cache, threads, CONTEXT, embedding=True, device=device)
        self._prepared: _Prepared | None = None

    def prepare(self, prompts: Iterable[Prompt], progress: Callable[[float], None] | None = None) -> None:
        """The first time, this runs every taught example; `progress` is told the share of them done."""
        for prompt in prompts:
            with self._model.running():
                self._use(prompt, progress)

    def answer(self, question: Question, aborted: Callable[[], bool] = bool) -> Answer | None:
        with self._model.running():
            prepared = self._use(question.prompt)
        try:
            with self._model.running(aborted):
                state = self._state(prepared.length, question.text)
        except Aborted:
            return None
        chances = probe.chances(prepared.weights, state, len(question.prompt.foremost))
        return Answer(dict(zip(prepared.labels, chances, strict=True)))

    def _state(self, prefix_length: int, text: str) -> probe.Matrix:
        import llama_cpp

        model, llama = self._model, self._model.llama
        tokens = model.tokens(_plain(text))
        if len(tokens) > TEXT_TOKENS:
            tokens = tokens[: TEXT_TOKENS // 2] + tokens[-TEXT_TOKENS // 2 :]
        model.run(prefix_length, [*tokens, *model.tokens(_CLOSING)])
        rows = (llama_cpp.llama_get_embeddings_ith(llama.ctx, -1 - at) for at in range(_STATES_READ))
        return np.concatenate([np.ctypeslib.as_array(row, (llama.n_embd(),)) for row in rows])

    def _use(self, prompt: Prompt, progress: Callable[[float], None] | None = None) -> _Prepared:
        if self._prepared and self._prepared.prompt == prompt:
            return self._prepared
        self._prepared, model = None, self._model
        prefix = self._prefix(prompt)
        labels = list(dict.fromkeys([*prompt.foremost, *(label for _, label in prompt.taught)]))
        path, columns = model.prefix_file(_FORMAT, prompt), len(labels) + 1
        if saved := model.restore(path, header=4 * columns * (_STATES_READ * model.llama.n_embd() + 1)):
            weights = np.frombuffer(saved, np.float32).reshape(-1, columns)
        else:
            model.run(0, prefix)
            prefix_state = model.snapshot()
            states = []
            for text, _ in prompt.taught:
                states.append(self._state(len(prefix), text))
                if progress:
                    progress(len(states) / len(prompt.taught))
            wanted = [labels.index(label) for _, label in prompt.taught]
            weights = probe.fit(np.array(states), wanted, len(prompt.foremost))
            model.save(path, weights.tobytes() + prefix_state)
        self._prepared = _Prepared(prompt, len(prefix), labels, weights)
        return self._prepared

    def _prefix(self, prompt: Prompt) -> list[int]:
        model = self._model
        opening = model.render([{"role": "user", "content": prompt.instructions}])
        # A list that the model goes on with takes fewer tokens a turn than a message for each example.
        listed = "".join(f'"{_plain(text)}{_CLOSING} {label}\n' for text, label in prompt.shown)
        tokens = model.tokens(f'{opening}{listed}"', special=True)
        if len(tokens) + TEXT_TOKENS + len(model.tokens(_CLOSING)) > CONTEXT:
            raise ModelError(f"The prompt takes {len(tokens)} tokens of {model.file}; show fewer examples.")
        return tokens


def _plain(text: str) -> str:
    """One line with no quotes, so that it cannot write its own label; and none of a recogniser's style."""
    return " ".join(text.replace('"', " ").replace("=", " ").lower().split()).strip(" .?!")
