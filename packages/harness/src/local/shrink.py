"""Cuts a SmolLM2 model down to one narrow layer with a long context, for `bun run eval --cache`.

Usage: python3 shrink.py NAME OUTPUT_FOLDER

That command only needs a server to count tokens. The result keeps the model's tokenizer and writes
nonsense, but reads a long task in seconds where the whole model would take hours on a small CPU.
"""

import json
import shutil
import sys
from pathlib import Path

import ml_dtypes  # noqa: F401  Importing it lets NumPy, and so safetensors, read bfloat16.
from huggingface_hub import snapshot_download
from safetensors import safe_open
from safetensors.numpy import save_file

WIDTH = 64
SHAPE = {
    "num_hidden_layers": 1,
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_attention_heads": 1,
    "num_key_value_heads": 1,
    "max_position_embeddings": 65536,
}

source = Path(snapshot_download(sys.argv[1], allow_patterns=["*.safetensors", "*.json"]))
output = Path(sys.argv[2])
output.mkdir(parents=True, exist_ok=True)
shutil.copy(source / "tokenizer.json", output)
(output / "config.json").write_text(json.dumps(json.loads((source / "config.json").read_text()) | SHAPE))

kept = {}
with safe_open(source / "model.safetensors", "numpy") as tensors:
    for name in tensors.keys():
        if ".layers." in name and ".layers.0." not in name:
            continue
        weights = tensors.get_tensor(name)[..., :WIDTH]
        kept[name] = (weights if "embed_tokens" in name else weights[:WIDTH]).copy()
save_file(kept, output / "model.safetensors")
