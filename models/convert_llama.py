"""SmolLM2 or Granite safetensors to a Q4_0 GGUF file, without PyTorch and one tensor at a time."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

_SPLITTERS = {"llama": "smollm", "granite": "refact"}  # llama.cpp's names for how each cuts text into words


def convert_llama(source: Path, target: Path) -> None:
    import gguf

    config = json.loads((source / "config.json").read_text())
    writer = gguf.GGUFWriter(target / "model.gguf", config["model_type"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    _describe_network(writer, config)
    _describe_tokenizer(writer, source, config)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in _tensors(source):
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs, where the source rotates halves.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        kinds = gguf.GGMLQuantizationType
        # The embeddings also produce the logits, which 4 bits would blur.
        kind = kinds.F32 if tensor.ndim == 1 else kinds.Q8_0 if "embed" in name else kinds.Q4_0
        stored_as = names.get_name(name, try_suffixes=(".weight",))
        assert stored_as is not None
        writer.add_tensor(stored_as, gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _tensors(source: Path) -> Iterator[tuple[str, Any]]:
    import ml_dtypes  # noqa: F401 (teaches numpy bfloat16)
    from safetensors import safe_open

    for shard in sorted(source.glob("*.safetensors")):
        with safe_open(shard, "numpy") as tensors:
            for name in tensors.offset_keys():
                yield name, tensors.get_tensor(name).astype(np.float32)


def _describe_network(writer: Any, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _describe_tokenizer(writer: Any, source: Path, config: dict[str, Any]) -> None:
    from gguf import TokenType

    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    vocabulary = tokenizer["model"]["vocab"] | special
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_SPLITTERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([TokenType.CONTROL if token in special else TokenType.NORMAL for token in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((source / "tokenizer_config.json").read_bytes())["chat_template"])
