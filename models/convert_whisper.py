"""Whisper safetensors to CTranslate2 int8, without PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file


def convert_whisper(source: Path, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    config = json.loads((source / "config.json").read_text())
    generation = json.loads((source / "generation_config.json").read_text())
    weights = {name.removeprefix("model."): w for name, w in load_file(source / "model.safetensors").items()}

    def fill(spec: Any, *names: str) -> None:
        """Several names are fused into one layer. Key projections have no bias."""
        parts = [weights[f"{name}.weight"] for name in names]
        spec.weight = np.concatenate(parts)
        spec.bias = np.concatenate(
            [weights.get(f"{n}.bias", np.zeros(len(p), p.dtype)) for n, p in zip(names, parts, strict=True)]
        )

    def fill_norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def fill_attention(spec: Any, name: str, *groups: str) -> None:
        for linear, group in zip(spec.linear, (*groups, "out"), strict=True):
            fill(linear, *(f"{name}.{part}_proj" for part in group.split()))
        fill_norm(spec.layer_norm, f"{name}_layer_norm")

    model = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    for side, stack in (("encoder", model.encoder), ("decoder", model.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        fill_norm(stack.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{side}.layers.{index}"
            fill_attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if side == "decoder":
                fill_attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            fill(layer.ffn.linear_0, f"{name}.fc1")
            fill(layer.ffn.linear_1, f"{name}.fc2")
            fill_norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    fill(model.encoder.conv1, "encoder.conv1")
    fill(model.encoder.conv2, "encoder.conv2")
    model.decoder.embeddings.weight = model.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    model.register_vocabulary([tokenizer.id_to_token(i) for i in range(config["vocab_size"])])
    model.config.suppress_ids = generation["suppress_tokens"]
    model.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    model.config.alignment_heads = generation["alignment_heads"]
    model.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(target))
    shutil.copy(source / "tokenizer.json", target)
