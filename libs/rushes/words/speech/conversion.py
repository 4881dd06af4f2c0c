"""Rewrites a Whisper checkpoint, as transformers saves it, for CTranslate2.

CTranslate2's own converter is not used: it needs torch and transformers, which a machine with no GPU does not have.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer


def convert(source: Path, target: Path) -> None:
    import ctranslate2

    config = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    weights = load_file(source / "model.safetensors")

    def linear(spec: Any, *names: str) -> None:
        """Fill one layer from all those that share its input. The keys' projection has no bias, so it gets zeros."""
        parts = [weights[f"model.{name}.weight"] for name in names]
        biases = (weights.get(f"model.{name}.bias", np.zeros(len(parts[0]), parts[0].dtype)) for name in names)
        spec.weight, spec.bias = np.concatenate(parts), np.concatenate(list(biases))

    def norm(spec: Any, name: str) -> None:
        spec.layer_norm.gamma, spec.layer_norm.beta = weights[f"model.{name}.weight"], weights[f"model.{name}.bias"]

    def attention(spec: Any, name: str, *groups: str) -> None:
        norm(spec, f"{name}_layer_norm")
        for layer, group in zip(spec.linear, groups, strict=True):
            linear(layer, *(f"{name}.{part}_proj" for part in group.split()))

    spec = ctranslate2.specs.WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["model.decoder.embed_tokens.weight"]
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"model.{side}.embed_positions.weight"]
        norm(stack, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v", "out")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v", "out")
            norm(layer.ffn, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")

    numbers = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(numbers, key=numbers.__getitem__)
    spec.register_vocabulary(tokens + [f"<|{step / 50:.2f}|>" for step in range(config["vocab_size"] - len(tokens))])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize()
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, target / name)


if __name__ == "__main__":
    sys.modules["torch"] = None  # type: ignore[assignment] # It would be imported, slowly, and not used.
    convert(*map(Path, sys.argv[1:]))
