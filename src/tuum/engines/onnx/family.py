"""What the graphs of all encoder-decoder families share. `engine.py` describes their inputs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from tuum.engines.checkpoint import Checkpoint
from tuum.engines.onnx.graph import Graph, Linear
from tuum.errors import ModelError

_ACTIVATIONS: dict[str, tuple[str, dict[str, str]]] = {
    "gelu": ("Gelu", {}),
    "gelu_new": ("Gelu", {"approximate": "tanh"}),
    "relu": ("Relu", {}),
}


class Family(ABC):
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.config = checkpoint.config

    @abstractmethod
    def build_encoder(self, graph: Graph) -> None: ...

    @abstractmethod
    def build_decoder(self, graph: Graph) -> None: ...

    @abstractmethod
    def linear(self, name: str) -> Linear: ...

    def project(self, graph: Graph, name: str, x: str, *parts: str) -> list[str]:
        layers = [self.linear(f"{name}.{part}") for part in parts]
        return graph.project(f"{name}.{parts[0]}", x, *layers)

    def activate(self, graph: Graph, name: str, x: str) -> str:
        if name not in _ACTIVATIONS:
            raise ModelError(f"{self.checkpoint.name} uses {name}, which Tuum cannot compile.")
        kind, attributes = _ACTIVATIONS[name]
        return graph.op(kind, x, **attributes)

    def embed(self, graph: Graph, side: str, root: str = "") -> str:
        name = self._embeddings(side, root)
        return graph.embed(name, self.checkpoint.tensor(name), graph.input("tokens", np.int64, 2))

    def head(self, root: str = "") -> Linear:
        """Untied if the checkpoint has its own tensor, whatever the configuration says."""
        may_be_tied = self.config.get("tie_word_embeddings", True)
        tied = [self._embeddings("decoder", root)] if may_be_tied else []
        return Linear(self.checkpoint.tensor("lm_head.weight", *tied))

    def _embeddings(self, side: str, root: str) -> str:
        """Tied tables are stored once, under any of their names."""
        tables = (f"{side}.embed_tokens", "shared", "encoder.embed_tokens", "decoder.embed_tokens")
        names = [f"{root}{table}.weight" for table in tables]
        return next(filter(self.checkpoint.has_tensor, names), names[1])


def output_memory(graph: Graph, keys_and_values: Sequence[str], heads: int) -> None:
    for slot, y in enumerate(keys_and_values):
        by_head = graph.op("Reshape", y, np.array([0, 0, heads, -1]))
        graph.output(f"memory{slot}", graph.op("Transpose", by_head, perm=[0, 2, 1, 3]))


def attend_to_past(graph: Graph, layer: int, qkv: Sequence[str], bias: str, **heads: Any) -> str:
    slots = (2 * layer, 2 * layer + 1)
    past = [graph.input(f"past{slot}", np.float32, 4) for slot in slots]
    attended, *present = graph.ops("MultiHeadAttention", 3, *qkv, "", "", bias, *past, **heads)
    for slot, value in zip(slots, present, strict=True):
        graph.output(f"present{slot}", value)
    return attended


def attend_to_memory(graph: Graph, layer: int, q: str, mask: str, **heads: Any) -> str:
    """The beams of one source share its memory, as if they were one longer row."""
    memory = [graph.input(f"memory{slot}", np.float32, 4) for slot in (2 * layer, 2 * layer + 1)]
    by_source = graph.op("Concat", graph.op("Shape", mask, end=1), np.array([-1, 0]), axis=0)
    inputs = (graph.op("Reshape", q, by_source), *memory, "", "", mask)
    attended = graph.op("MultiHeadAttention", *inputs, **heads)
    return graph.op("Reshape", attended, graph.op("Shape", q))
