"""Checkpoints from before safetensors and tokenizer.json. These need the `train` extra."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from tuum.errors import ModelError, missing_extra

_SENTINELS = 100


def open_tensors(name: str, paths: list[Path]) -> dict[str, Callable[[], Any]]:
    try:
        import torch
    except ImportError:
        raise missing_extra(f"{name} has only pytorch_model.bin, which", "train") from None
    tensors: dict[str, Any] = {}
    for path in paths:
        try:
            tensors |= torch.load(path, map_location="cpu", weights_only=True)
        except Exception as error:
            raise ModelError(
                f"The weights of {name} are damaged, or hold code; get a new copy."
            ) from error
    return {key: partial(lambda t: t.detach().float().numpy(), t) for key, t in tensors.items()}


def convert_tokenizer(name: str, folder: Path, config: Mapping[str, Any]) -> Tokenizer:
    try:
        from sentencepiece import sentencepiece_model_pb2
        from transformers import AutoTokenizer
    except ImportError:
        raise missing_extra(f"{name} has no tokenizer.json, and making one", "train") from None
    try:
        if config["model_type"].endswith("t5"):
            read = sentencepiece_model_pb2.ModelProto.FromString  # type: ignore[attr-defined]
            pieces = read((folder / "spiece.model").read_bytes())
            return _t5_tokenizer(pieces, config["vocab_size"])
        tokenizer: Tokenizer = AutoTokenizer.from_pretrained(
            folder, trust_remote_code=False
        ).backend_tokenizer
    except Exception as error:
        raise ModelError(f"The tokenizer of {name} is damaged; get a new copy.") from error
    return tokenizer


def _t5_tokenizer(pieces: Any, embeddings: int) -> Tokenizer:
    """transformers' own drops byte fallback, and with it the line breaks between bullets."""
    vocabulary = [(piece.piece, piece.score) for piece in pieces.pieces]
    has_sentinels = any("<extra_id_" in piece for piece, _ in vocabulary)
    room = not has_sentinels and embeddings >= len(vocabulary) + _SENTINELS
    sentinels = [f"<extra_id_{number}>" for number in reversed(range(_SENTINELS * room))]
    training, rules = pieces.trainer_spec, pieces.normalizer_spec
    tokenizer = Tokenizer(models.Unigram(vocabulary, training.unk_id, training.byte_fallback))
    steps: list[Any] = []
    if rules.precompiled_charsmap:
        steps.append(normalizers.Precompiled(rules.precompiled_charsmap))
    if rules.remove_extra_whitespaces:
        steps.append(normalizers.Replace(Regex("^ +| +$| (?= )"), ""))
    tokenizer.normalizer = normalizers.Sequence(steps)
    prepend = "first" if rules.add_dummy_prefix else "never"
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme=prepend)
    tokenizer.decoder = decoders.Metaspace(prepend_scheme=prepend)
    end = ("</s>", training.eos_id)
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[end])
    tokenizer.add_special_tokens(["<pad>", "</s>", "<unk>", *sentinels])
    return tokenizer
