"""A chat model that writes its own replies, and calls tools under a grammar."""

import codecs
import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from rapidfuzz.distance import Prefix

from models import ModelError
from models.device import Device
from models.llama import ChatModel

CONTEXT = 4096
MOST_SAID, MOST_CALLED = 120, 160  # tokens
_FORMAT = 1  # of the saved prefix
_OPENER = r"[<{\[]"  # of a call, in any template
_MARKUP = str.maketrans("<>[]{}", "()()()")  # so that nobody's words can pass for a control token or a call

Schema = Mapping[str, Any]  # a function's name, description and parameters, as JSON Schema


@dataclass(frozen=True)
class Use:
    name: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    use: Use | None = None


@dataclass(frozen=True)
class Talk:
    instructions: str  # with the tools, the same for every caller: they are kept on disk
    tools: tuple[Schema, ...]
    messages: tuple[Message, ...]  # with none, the model only gets ready
    usable: tuple[str, ...] = ()  # the tools that it may call now; with none, it must speak


@dataclass(frozen=True)
class Spent:
    read: int  # tokens, without those that were in the model's memory already
    written: int


@dataclass(frozen=True)
class _Syntax:
    """How a template writes a call: `opening`, its name, `middle`, and its arguments."""

    opening: str
    middle: str
    native: bool = True


_TAGGED = _Syntax('<tool_call>[{"name": "', '", "arguments": ', native=False)
_OFFER = 'To use one, answer with only: <tool_call>[{"name": "...", "arguments": {...}}]</tool_call>'
_GO_ON = "Tell the caller what matters in this, in plain words, unless you need another tool first."


class Talker:
    def __init__(self, folder: Path, cache: Path, threads: int, device: Device = "cpu") -> None:
        self._model = ChatModel(folder, cache, threads, CONTEXT, embedding=False, device=device)
        self._syntax = syntax_of(self._model.render)
        self._read = self._written = 0

    def reply(self, talk: Talk, aborted: Callable[[], bool] = bool) -> Iterator[str | Use | Spent]:
        """Pieces of speech, then at most one use of a tool, and last what it cost. May raise `Aborted`."""
        self._read = self._written = 0
        with self._model.running(aborted):
            self._recall(talk)
            if talk.messages:
                yield from self._answer(talk)
        yield Spent(self._read, self._written)

    def _answer(self, talk: Talk) -> Iterator[str | Use]:
        prompt, said = self._fitting_prompt(talk), ""
        for piece in self._write(
            prompt, MOST_SAID, logits_processor=None if talk.usable else [self._no_call]
        ):
            speech, *call = re.split(_OPENER, piece, maxsplit=1)
            said += speech
            yield speech
            if call:
                break
        else:
            return
        if usable := tuple(tool for tool in talk.tools if tool["name"] in talk.usable):
            yield self._call(prompt + said + self._syntax.opening, usable)

    def _no_call(self, _: object, logits: Any) -> Any:
        logits[self._openers] = -math.inf
        return logits

    @cached_property
    def _openers(self) -> list[int]:
        llama = self._model.llama
        spellings = (llama.detokenize([token]) for token in range(llama.n_vocab()))
        return [token for token, text in enumerate(spellings) if re.search(_OPENER.encode(), text)]

    def _call(self, prompt: str, tools: tuple[Schema, ...]) -> Use:
        from llama_cpp.llama_grammar import LlamaGrammar

        parameters = {tool["name"]: tool["parameters"] for tool in tools}
        names = LlamaGrammar.from_string("root ::= " + " | ".join(map(json.dumps, parameters)))
        name = "".join(self._write(prompt, MOST_CALLED, grammar=names))
        shape = LlamaGrammar.from_json_schema(json.dumps(parameters[name]))
        written = ""
        for piece in self._write(prompt + name + self._syntax.middle.rstrip(), MOST_CALLED, grammar=shape):
            written += piece
            with suppress(ValueError):
                return Use(name, json.loads(written))
        return Use(name, {})  # it ran on past the limit

    def _write(self, prompt: str, limit: int, **constraint: Any) -> Iterator[str]:
        import llama_cpp

        llama, tokens = self._model.llama, self._model.tokens(prompt, special=True)
        self._read += len(tokens) - Prefix.similarity(tokens, self._remembered())
        decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        vocabulary = llama_cpp.llama_model_get_vocab(llama.model)
        assert vocabulary
        for _, token in zip(range(limit), llama.generate(tokens, temp=0, **constraint), strict=False):
            if llama_cpp.llama_vocab_is_eog(vocabulary, token):
                return
            self._written += 1
            yield decoder.decode(llama.detokenize([token], special=True))

    def _remembered(self) -> list[int]:
        llama = self._model.llama
        return [int(token) for token in llama.input_ids[: llama.n_tokens]]

    def _recall(self, talk: Talk) -> None:
        """Puts the instructions into the model's memory, from disk after the first time."""
        model = self._model
        one, other = (self._prompt(talk, (Message("user", word),)) for word in "ab")
        prefix = model.tokens(one[: Prefix.similarity(one, other)], special=True)
        if self._remembered()[: len(prefix)] == prefix:
            return
        if len(prefix) > CONTEXT // 2:
            raise ModelError(f"The instructions and tools take {len(prefix)} tokens; shorten them.")
        path, model.llama.n_tokens = model.prefix_file(_FORMAT, prefix), 0
        if model.restore(path) is None:
            model.run(0, prefix)
            with suppress(ModelError):  # with a read-only cache it is read again at the next start
                model.save(path, model.snapshot())
        model.llama.input_ids[: len(prefix)], model.llama.n_tokens = prefix, len(prefix)

    def _fitting_prompt(self, talk: Talk) -> str:
        """Leaves out the oldest exchanges if need be."""
        for start in (index for index, message in enumerate(talk.messages) if message.role == "user"):
            prompt = self._prompt(talk, talk.messages[start:])
            if len(self._model.tokens(prompt, special=True)) < CONTEXT - MOST_SAID - 2 * MOST_CALLED:
                return prompt
        raise ModelError("One exchange is longer than the model's context.")

    def _prompt(self, talk: Talk, messages: tuple[Message, ...]) -> str:
        return render_talk(self._model.render, self._syntax, talk, messages)


def syntax_of(render: Callable[..., str]) -> _Syntax:
    """Has the template write a call, to see how it does. One that knows no JSON calls gets tagged ones."""
    arguments = {"ARGUMENT": 1}
    asked = [{"role": "user", "content": "?"}]
    tools = [{"type": "function", "function": {"name": "TOOL", "description": "", "parameters": {}}}]
    try:
        before = render(asked, tools=tools)
        after = render([*asked, _native_call(Use("TOOL", arguments)), _native_result("RESULT")], tools=tools)
    except Exception:  # noqa: BLE001 (a template may raise anything at a role that it does not know)
        return _TAGGED
    written = after[Prefix.similarity(before, after) :]
    found = re.match(rf"(?s)\s*([<{{\[].*?)TOOL(.*?){re.escape(json.dumps(arguments))}", written)
    return _Syntax(found[1], found[2]) if found and "TOOL" in before else _TAGGED


def render_talk(
    render: Callable[..., str], syntax: _Syntax, talk: Talk, messages: tuple[Message, ...]
) -> str:
    instructions = talk.instructions
    if talk.tools and not syntax.native:
        instructions += "\n".join(["\n\nTools:", *map(_signature, talk.tools), _OFFER])
    chat: list[dict[str, Any]] = [{"role": "system", "content": instructions}]
    for message in messages:
        role, text, use = message.role, message.text.translate(_MARKUP), message.use
        if syntax.native and (use or role == "tool"):
            chat.append(_native_call(use, text) if use else _native_result(text))
            continue
        if use:
            arguments = json.dumps(use.arguments, ensure_ascii=False)
            text += f"{syntax.opening}{use.name}{syntax.middle}{arguments}}}]</tool_call>"
        if role == "tool":
            role, text = "user", f"<tool_response>\n{text}\n</tool_response>\n{_GO_ON}"
        if chat[-1]["role"] == role:  # many templates insist that roles alternate
            text = f"{chat.pop()['content']}\n{text}"
        chat.append({"role": role, "content": text})
    offered = [{"type": "function", "function": tool} for tool in talk.tools] if syntax.native else None
    return render(chat, tools=offered or None, enable_thinking=False)


def _signature(tool: Schema) -> str:
    return f"- {tool['name']}({', '.join(tool['parameters']['properties'])}): {tool['description']}"


def _native_call(use: Use, text: str = "") -> dict[str, Any]:
    function = {"name": use.name, "arguments": dict(use.arguments)}
    call = {"id": "call00001", "type": "function", "function": function}
    return {"role": "assistant", "content": text, "tool_calls": [call]}


def _native_result(text: str) -> dict[str, Any]:
    return {"role": "tool", "tool_call_id": "call00001", "content": text}
