"""Converts a model from safetensors to a 16-bit GGUF file.

Usage: python3 convert.py FOLDER OUTPUT

Packaged builds of llama.cpp leave out its own converter. This one covers SmolLM2, SmolLM3 and
Granite 3.3, needs no PyTorch, and refuses other models rather than give them the wrong tokenizer.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  Importing it lets NumPy, and so safetensors, read bfloat16.
import numpy as np
from safetensors import safe_open

# By a model's type and its steps of splitting text: llama.cpp's name for those steps, and our chat template.
# The models' own templates leave earlier tool calls out.
FAMILIES = {
    ("llama", "Digits", "ByteLevel"): ("smollm", "smollm2.jinja"),
    ("smollm3", "Split", "ByteLevel"): ("llama-bpe", "smollm3.jinja"),
    ("granite", "ByteLevel"): ("gpt-2", "granite.jinja"),
}


def main(folder: Path, output: Path) -> None:
    config = json.loads((folder / "config.json").read_text())
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    splitting = tokenizer["pre_tokenizer"] or {}
    steps = [each.get("type") for each in splitting.get("pretokenizers", [splitting])]
    family = FAMILIES.get((config["model_type"], *steps))
    if not family or config.get("rope_scaling"):
        sys.exit(
            "Only SmolLM2, SmolLM3 and Granite 3.3 are converted here. "
            "Give a GGUF file, or make one with convert_hf_to_gguf.py from llama.cpp's source."
        )
    writer = gguf.GGUFWriter(output, config["model_type"])
    add_shape(writer, config)
    add_tokenizer(writer, config, tokenizer, *family)
    add_weights(writer, config, folder)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def add_tokenizer(writer: gguf.GGUFWriter, config: dict, tokenizer: dict, splitter: str, template: str) -> None:
    vocabulary = tokenizer["model"]["vocab"] | {each["content"]: each["id"] for each in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    kind = gguf.TokenType
    added = {each["content"]: kind.CONTROL if each["special"] else kind.USER_DEFINED for each in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    writer.add_token_types([added.get(token, kind.NORMAL) for token in tokens])
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(Path(__file__).with_name(template).read_text())


def add_weights(writer: gguf.GGUFWriter, config: dict, folder: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for file in sorted(folder.glob("*.safetensors")):
        with safe_open(file, "numpy") as tensors:
            for name in tensors.keys():
                weights = tensors.get_tensor(name)
                if name.endswith("q_proj.weight"):
                    weights = pair_rotary_rows(weights, config["num_attention_heads"])
                if name.endswith("k_proj.weight"):
                    weights = pair_rotary_rows(weights, config["num_key_value_heads"])
                precision = np.float32 if weights.ndim == 1 else np.float16
                writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights.astype(precision))


def pair_rotary_rows(weights: np.ndarray, heads: int) -> np.ndarray:
    """Transformers rotates row i of a head with row i of its second half. llama.cpp rotates neighbours."""
    first_half, second_half = np.split(weights.reshape(heads, -1, weights.shape[1]), 2, axis=1)
    return np.stack([first_half, second_half], axis=2).reshape(weights.shape)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
