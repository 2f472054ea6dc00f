"""Runs a built pair of graphs.

encoder: tokens, positions [1, source] -> memory0, memory1, ... [1, heads, source, width]
    These are the keys and values of each layer's cross-attention, computed once.
decoder: tokens, positions [rows, count]; self_mask [rows, 1, count, slots + count];
    memory_mask [rows, 1, count, source]; memory0, ...; past0, ... [rows, heads, slots, width]
    -> present0, ... [rows, heads, slots + count, width]; logits [rows, count, vocabulary]
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from tuum.engines.seams import Floats, Ids

ENCODER_FILE = "encoder.onnx"
DECODER_FILE = "decoder.onnx"

_SEEN, _MASKED = np.float32(0), np.float32(-1e30)

onnxruntime.disable_telemetry_events()  # in case the host program imported it before we did


class Session:
    def __init__(self, model: Path, threads: int = 0) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # errors are raised; they need not be printed too
        # The graphs are fused as they should be. Further fusion makes layer norms ten times slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.enable_mem_pattern = False  # no two steps have the same shapes
        # Otherwise the idle session's threads spin on the cores that the busy one needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._output_names = [output.name for output in self._session.get_outputs()]

    def run(self, inputs: Mapping[str, Any]) -> dict[str, Floats]:
        return dict(zip(self._output_names, self._session.run(None, inputs), strict=True))


class OnnxEngine:
    def __init__(self, encoder: Session, decoder: Session) -> None:
        self._encoder = encoder
        self._decoder = decoder

    def encode(self, sources: Sequence[Sequence[int]]) -> "OnnxDecoding":
        lengths = np.array([len(source) for source in sources])
        memory: dict[str, Floats] = {}
        # One at a time: a long source fills the cores alone, and padding would only add work.
        for row, source in enumerate(sources):
            tokens = np.array([source], np.int64)
            encoded = self._encoder.run({"tokens": tokens, "positions": _count(len(source))[None]})
            if len(sources) == 1:
                return OnnxDecoding(self._decoder, encoded, lengths)
            for name, values in encoded.items():
                _, heads, _, width = values.shape
                if row == 0:
                    memory[name] = np.zeros((len(sources), heads, max(lengths), width), np.float32)
                memory[name][row, :, : len(source)] = values[0]
        return OnnxDecoding(self._decoder, memory, lengths)


class OnnxDecoding:
    """Rows keep different shares of their drafts, so a slot given up by some rows is masked."""

    def __init__(self, decoder: Session, memory: dict[str, Floats], source_lengths: Ids) -> None:
        self._decoder = decoder
        self._memory = memory
        is_source = _count(source_lengths.max()) < source_lengths[:, None]
        self._memory_mask = np.where(is_source, _SEEN, _MASKED)[:, None, None]
        self._past = [values[:, :, :0] for values in memory.values()]
        self._is_live = np.zeros((len(source_lengths), 0), bool)  # [rows, slots]

    def step(self, tokens: Ids) -> Floats:
        count, slots = tokens.shape[1], self._is_live.shape[1]
        positions = self._is_live.sum(axis=1, keepdims=True) + _count(count)
        self._is_live = np.hstack([self._is_live, np.ones(tokens.shape, bool)])
        is_seen = self._is_live[:, None, None] & np.tri(count, slots + count, slots, bool)
        outputs = self._decoder.run(
            {
                "tokens": tokens,
                "positions": positions,
                "self_mask": np.where(is_seen, _SEEN, _MASKED),
                "memory_mask": self._memory_mask.repeat(count, axis=2),
                **self._memory,
                **{f"past{index}": values for index, values in enumerate(self._past)},
            }
        )
        self._past = [outputs[f"present{index}"] for index in range(len(self._past))]
        return outputs["logits"]

    def roll_back(self, lengths: Sequence[int]) -> None:
        self._is_live &= self._is_live.cumsum(axis=1) <= np.array(lengths)[:, None]
        slots = np.flatnonzero(self._is_live.any(axis=0)).max(initial=-1) + 1
        self._is_live = self._is_live[:, :slots]
        self._past = [values[:, :, :slots] for values in self._past]

    def reorder(self, rows: Sequence[int]) -> None:
        kept = list(rows)
        self._memory = {name: values[kept] for name, values in self._memory.items()}
        self._memory_mask = self._memory_mask[kept]
        self._past = [values[kept] for values in self._past]
        self._is_live = self._is_live[kept]


def _count(stop: int) -> Ids:
    return np.arange(stop, dtype=np.int64)
