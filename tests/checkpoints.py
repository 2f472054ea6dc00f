"""Small seeded checkpoints, saved by transformers in the layouts that real ones have."""

import shutil

import torch
from transformers import BartConfig, BartForConditionalGeneration, GenerationConfig


def save_bart(folder, tokenizer_file, dtype=torch.float32, shard="1GB", **changes):
    torch.manual_seed(0)
    shape = {
        "vocab_size": 904,  # more embeddings than pieces
        "d_model": 64,
        "encoder_layers": 2,
        "decoder_layers": 3,
        "encoder_attention_heads": 2,
        "decoder_attention_heads": 4,
        "encoder_ffn_dim": 96,
        "decoder_ffn_dim": 128,
        "max_position_embeddings": 1024,
        "init_std": 0.12,
    }
    model = BartForConditionalGeneration(BartConfig(**shape | changes))
    with torch.no_grad():
        for name, values in [*model.named_parameters(), ("bias", model.final_logits_bias)]:
            if name.endswith("bias") or "norm" in name:
                values += 0.1 * torch.randn_like(values)
    model.generation_config = GenerationConfig(
        bos_token_id=0,
        pad_token_id=1,
        eos_token_id=2,
        decoder_start_token_id=2,
        forced_bos_token_id=0,
        forced_eos_token_id=2,
        min_length=12,
        max_length=40,
        no_repeat_ngram_size=3,
    )
    model.to(dtype).save_pretrained(folder, max_shard_size=shard)
    shutil.copy(tokenizer_file, folder / "tokenizer.json")
    return folder
