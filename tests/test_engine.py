"""The ONNX Runtime engine against transformers, on small seeded checkpoints."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from checkpoints import save_bart
from safetensors.numpy import load_file, save_file
from samples import REPORT, filler
from transformers import AutoModelForSeq2SeqLM

import tuum
from tuum.engines import store
from tuum.engines.checkpoint import Checkpoint
from tuum.engines.decoding import Row, decode
from tuum.engines.onnx import build, int8

TEXTS = [" ".join(filler(count, seed=count)) for count in (1, 4, 9)]


def reference(folder):
    return AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32).eval()


def logits_of(model, source, target):
    with torch.no_grad():
        return (
            model(torch.tensor([source]), decoder_input_ids=torch.tensor([target]))
            .logits[0]
            .numpy()
        )


def report_of(model):
    return json.loads((store.built_folder(str(model), "int8") / "build.json").read_text())


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"tie_word_embeddings": False},
        {"scale_embedding": True, "activation_function": "relu"},
        {"dtype": torch.bfloat16, "shard": "200KB"},
    ],
    ids=["plain", "untied", "scaled", "bf16 shards"],
)
def test_fp32_greedy_tokens_equal_transformers(tmp_path, tokenizer_file, layout):
    folder = save_bart(tmp_path, tokenizer_file, **layout)
    writer, model = store.load_writer(folder, "fp32"), reference(folder)
    sources = [writer.tokenizer.encode(text).ids for text in TEXTS]
    expected = [model.generate(torch.tensor([source]))[0].tolist() for source in sources]
    assert all(tokens[:2] == [2, 0] and len(set(tokens)) > 4 for tokens in expected)
    for drafts in (True, False):
        together = [Row(source, writer.rules) for source in sources]
        alone = Row(sources[0], writer.rules)
        decode(writer.engine, together, drafts)
        decode(writer.engine, [alone], drafts)
        assert [row.tokens for row in [alone, *together]] == [expected[0], *expected]


def test_logits_survive_rolling_back_and_reordering(small_bart):
    writer, model = store.load_writer(small_bart, "fp32"), reference(small_bart)
    random = np.random.default_rng(0)
    sources = [writer.tokenizer.encode(text).ids for text in TEXTS]
    decoding, fed = writer.engine.encode(sources), [[] for _ in sources]
    for _ in range(8):
        tokens = random.integers(4, 900, (len(sources), random.integers(1, 7)))
        logits = decoding.step(tokens)
        fed = [old + new for old, new in zip(fed, tokens.tolist(), strict=True)]
        for source, target, row in zip(sources, fed, logits, strict=True):
            np.testing.assert_allclose(
                row, logits_of(model, source, target)[-len(row) :], atol=2e-4
            )
        fed = [row[: random.integers(max(0, len(row) - 5), len(row) + 1)] for row in fed]
        decoding.roll_back(list(map(len, fed)))
        order = random.integers(0, len(sources), 3).tolist()
        decoding.reorder(order)
        sources, fed = [sources[row] for row in order], [fed[row] for row in order]


@pytest.mark.parametrize("bits", [7, None])
def test_int8_stays_close_to_fp32(small_bart, tmp_path, bits):
    checkpoint = Checkpoint("small", small_bart)
    agreement = build.build_int8(checkpoint, tmp_path, bits or store.safe_weight_bits())
    assert 0 < agreement.log_probability_change < 0.1
    assert (tmp_path / "weights.bin").stat().st_size < (
        small_bart / "model.safetensors"
    ).stat().st_size


def test_a_damaged_int8_build_is_refused(small_bart, tmp_path, monkeypatch, caplog):
    project = int8.Int8Graph.project

    def project_badly(graph, name, x, *layers):
        if name == "decoder.layers.2.fc2":
            layers = [layer._replace(weight=layer.weight[::-1]) for layer in layers]
        return project(graph, name, x, *layers)

    monkeypatch.setattr(int8.Int8Graph, "project", project_badly)
    folder = shutil.copytree(small_bart, tmp_path / "model")
    assert report_of(folder)["precision"] == "fp32"
    assert "agrees with fp32 on" in caplog.text


def test_a_build_is_reused_until_its_checkpoint_changes(small_bart, tmp_path, tokenizer_file):
    folder = shutil.copytree(small_bart, tmp_path / "model")
    with ThreadPoolExecutor(3) as pool:
        (built,) = set(pool.map(lambda _: store.built_folder(str(folder), "int8"), range(3)))
    assert report_of(folder)["precision"] == "int8"
    save_bart(folder, tokenizer_file, decoder_layers=1)
    assert store.built_folder(str(folder), "int8") != built


def test_an_interrupted_build_leaves_nothing(small_bart, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setenv("TUUM_CACHE", str(tmp_path))
    monkeypatch.setattr(build, "compare", interrupt)
    with pytest.raises(KeyboardInterrupt):
        store.load_writer(small_bart)
    assert [path.name for path in (tmp_path / "models").iterdir() if path.is_dir()] == []


def remove_tensor(folder):
    tensors = load_file(folder / "model.safetensors")
    del tensors["model.decoder.layers.1.fc1.weight"]
    save_file(tensors, folder / "model.safetensors")


def edit_config(**changes):
    def edit(folder):
        path = folder / "config.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    return edit


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (remove_tensor, "lacks the tensor model.decoder.layers.1.fc1.weight"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "damaged"),
        (lambda folder: (folder / "model.safetensors").unlink(), "no safetensors"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer.json"),
        (lambda folder: (folder / "config.json").unlink(), "config.json"),
        (edit_config(model_type="gpt2"), "gpt2"),
        (edit_config(decoder_attention_heads=5), "does not fit"),
        (edit_config(encoder_layers=None), "does not fit"),
    ],
)
def test_a_faulty_checkpoint_is_a_clear_error(small_bart, tmp_path, damage, message):
    folder = shutil.copytree(small_bart, tmp_path / "model")
    damage(folder)
    with pytest.raises(tuum.ModelError, match=message):
        tuum.summarize(REPORT, model=folder)


def test_a_model_that_writes_noise_is_never_shown(small_bart):
    summary = tuum.summarize(REPORT, model=small_bart, words=60)
    assert {point.kind for point in summary.points} == {"extracted"}
    assert summary.messages
