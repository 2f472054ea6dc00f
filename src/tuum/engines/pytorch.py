"""The engine for a GPU, and for any architecture that transformers knows. Needs `train`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers

from tuum.engines.checkpoint import Checkpoint
from tuum.engines.seams import Floats, Ids
from tuum.errors import ModelError


class TorchEngine:
    def __init__(self, checkpoint: Checkpoint) -> None:
        has_gpu = torch.cuda.is_available()
        # Never float16, in which the T5 family overflows.
        is_half = has_gpu and torch.cuda.is_bf16_supported(including_emulation=False)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            model, report = transformers.AutoModelForSeq2SeqLM.from_pretrained(
                checkpoint.folder,
                dtype=torch.bfloat16 if is_half else torch.float32,
                trust_remote_code=False,
                output_loading_info=True,
            )
        except Exception as error:
            raise ModelError(
                f"transformers cannot load {checkpoint.name} ({type(error).__name__}); "
                "get a new copy, or serve it and use --endpoint."
            ) from error
        # transformers fills a missing tensor with noise, and the summaries would be noise too.
        missing = sorted(name for name in report["missing_keys"] if "embed_positions" not in name)
        if missing:
            raise ModelError(
                f"{checkpoint.name} lacks the tensor {missing[0]}; get a complete copy."
            )
        self._model = model.to("cuda" if has_gpu else "cpu").eval()
        self.batch_rows = 16 if has_gpu else 1

    def encode(self, sources: Sequence[Sequence[int]]) -> "TorchDecoding":
        tokens = _padded(sources, self._model)
        mask = _padded([[1] * len(source) for source in sources], self._model)
        extras = {}
        if self._model.config.model_type == "led":  # trained with its first token global
            extras["global_attention_mask"] = _padded(
                [[1]] * len(sources), self._model, tokens.shape[1]
            )
        with torch.inference_mode():
            states = self._model.get_encoder()(tokens, attention_mask=mask, **extras)[0]
        return TorchDecoding(self._model, states[:, : tokens.shape[1]], mask)


class TorchDecoding:
    """transformers' cache has one length for all rows, so a row ahead of it is fed again."""

    def __init__(self, model: Any, states: torch.Tensor, mask: torch.Tensor) -> None:
        self._model, self._states, self._mask = model, states, mask
        self._fed: list[list[int]] = [[] for _ in states]
        self._cache: Any = None

    def step(self, tokens: Ids) -> Floats:
        self._fed = [old + new for old, new in zip(self._fed, tokens.tolist(), strict=True)]
        count = tokens.shape[1]
        cached = min(map(len, self._fed)) - count
        with torch.inference_mode():
            if self._cache is not None and (excess := self._cache.get_seq_length() - cached):
                self._cache.crop(-excess)
            output = self._model(
                encoder_outputs=(self._states,),
                attention_mask=self._mask,
                decoder_input_ids=_padded([row[cached:] for row in self._fed], self._model),
                past_key_values=self._cache,
                use_cache=True,
            )
            self._cache = output.past_key_values
            ends = (len(row) - cached for row in self._fed)
            logits = [row[end - count : end] for row, end in zip(output.logits, ends, strict=True)]
            return np.array(torch.stack(logits).float().cpu().numpy())

    def roll_back(self, lengths: Sequence[int]) -> None:
        self._fed = [row[:length] for row, length in zip(self._fed, lengths, strict=True)]

    def reorder(self, rows: Sequence[int]) -> None:
        order = torch.tensor(rows, device=self._states.device)
        with torch.inference_mode():
            self._states, self._mask = self._states[order], self._mask[order]
            self._cache.reorder_cache(order)
        self._fed = [self._fed[row] for row in rows]


def _padded(rows: Sequence[Sequence[int]], model: Any, width: int = 0) -> torch.Tensor:
    width = max(width, *map(len, rows))
    return torch.tensor([[*row, *[0] * (width - len(row))] for row in rows], device=model.device)
