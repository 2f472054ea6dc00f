"""A real llama.cpp server on loopback. Its model is too small to summarize well."""

import json
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
import urllib3
from samples import CONTRACT, REPORT

import tuum
from tuum.engines.chat import Chat, PromptTooLongError

pytestmark = [
    pytest.mark.download,
    pytest.mark.skipif(not shutil.which("llama-server"), reason="llama-server is not on PATH"),
]

PARTS = {
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.o_proj": "attn_output",
    **{f"self_attn.{part}_proj": f"attn_{part}" for part in "qkv"},
    **{f"mlp.{part}_proj": f"ffn_{part}" for part in ("gate", "up", "down")},
}


def write_gguf(path):
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    files = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    folder = Path(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=files))
    config, tokenizer, chat = (json.loads((folder / name).read_bytes()) for name in files[:3])
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    pieces = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(pieces)
    writer.add_token_types([3 if piece in special else 1 for piece in pieces])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    tensors = {name: t.float().numpy() for name, t in load_file(folder / files[3]).items()}
    names = {"model.embed_tokens": "token_embd", "model.norm": "output_norm"}
    for layer in range(config["num_hidden_layers"]):
        names |= {f"model.layers.{layer}.{old}": f"blk.{layer}.{new}" for old, new in PARTS.items()}
    half_head = config["hidden_size"] // config["num_attention_heads"] // 2
    for old, new in names.items():
        values = tensors[f"{old}.weight"]
        if new.endswith(("attn_q", "attn_k")):  # llama.cpp rotates adjacent channels
            values = (
                values.reshape(-1, 2, half_head, values.shape[1])
                .swapaxes(1, 2)
                .reshape(values.shape)
            )
        writer.add_tensor(f"{new}.weight", values.astype("float16") if values.ndim == 2 else values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    model = tmp_path_factory.mktemp("llama") / "smol.gguf"
    write_gguf(model)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 1024 --parallel 1 --alias smol --offline"
    with subprocess.Popen(
        ["llama-server", "--model", model, *options.split()], stderr=subprocess.DEVNULL
    ) as process:
        try:
            patience = urllib3.Retry(
                120, backoff_factor=0.1, backoff_max=0.5, status_forcelist=[503]
            )
            urllib3.request("GET", f"http://127.0.0.1:{port}/health", retries=patience)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def test_the_model_and_its_context_are_learned(url):
    chat = Chat(url, None)
    assert (chat.model, chat.context_tokens) == ("smol", 1024)
    with pytest.raises(PromptTooLongError):
        chat.ask("Summarize.", {"document": CONTRACT * 10}, 10)


@pytest.mark.parametrize("context", [None, 4096], ids=["learned", "told wrongly"])
def test_a_document_longer_than_the_context_is_summarized_and_grounded(url, context):
    summary = tuum.summarize(REPORT, endpoint=url, words=70, context=context)
    assert any(point.kind == "generated" for point in summary.points)
    assert len(summary.text.split()) <= 70
    assert tuum.verify(REPORT, summary.text).supported
