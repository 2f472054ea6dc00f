"""Small seeded checkpoints, saved by transformers in the layouts that real ones have."""

import json
import shutil

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForSeq2SeqLM, GenerationConfig

BART_SHAPE = {
    "d_model": 64,
    "encoder_layers": 2,
    "decoder_layers": 3,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 4,
    "encoder_ffn_dim": 96,
    "decoder_ffn_dim": 128,
    "init_std": 0.12,
}
T5_SHAPE = {
    "d_model": 48,
    "d_kv": 10,
    "num_heads": 3,
    "d_ff": 96,
    "num_layers": 3,
    "num_decoder_layers": 2,
}
TOKENS = {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 2}


def save_model(
    folder, tokenizer_file, kind, dtype=torch.float32, shard="1GB", generation=(), **changes
):
    torch.manual_seed(0)
    is_t5 = kind.endswith("t5")
    # More embeddings than pieces, as real checkpoints have.
    settings = {"vocab_size": 912, **TOKENS, **(T5_SHAPE if is_t5 else BART_SHAPE), **changes}
    model = AutoModelForSeq2SeqLM.from_config(AutoConfig.for_model(kind, **settings))
    with torch.no_grad():
        for name, values in model.state_dict().items():
            if "bias" in name or "norm" in name:
                values += (1 if "relative" in name else 0.1) * torch.randn_like(values)
    rules = {"min_length": 12, "max_length": 40, "no_repeat_ngram_size": 3}
    if not is_t5:
        rules |= {"forced_bos_token_id": 0, "forced_eos_token_id": 2}
    model.generation_config = GenerationConfig(**TOKENS, **rules | dict(generation))
    model.to(dtype).save_pretrained(folder, max_shard_size=shard)
    shutil.copy(tokenizer_file, folder / "tokenizer.json")
    if is_t5 and changes.get("tie_word_embeddings") is False:
        untie(folder)
    return folder


def untie(folder):
    """transformers ties a T5's head whatever it is told, unless the file has another."""
    tensors = load_file(folder / "model.safetensors")
    tensors["lm_head.weight"] = 0.3 * torch.randn_like(tensors["shared.weight"])
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    edit_config(folder, tie_word_embeddings=False)


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def remove_tensors(folder, *endings):
    tensors = load_file(folder / "model.safetensors")
    kept = {name: values for name, values in tensors.items() if not name.endswith(endings)}
    assert len(kept) < len(tensors)
    save_file(kept, folder / "model.safetensors", {"format": "pt"})
