"""The encoder and decoder graphs of BART. `engine.py` describes their inputs and outputs."""

import numpy as np

from tuum.engines.checkpoint import Checkpoint
from tuum.engines.onnx.graph import Graph, Linear
from tuum.engines.seams import Floats
from tuum.errors import ModelError

_POSITION_OFFSET = 2  # the learned table begins with two unused rows
_ACTIVATIONS = {
    "gelu": ("Gelu", {}),
    "gelu_new": ("Gelu", {"approximate": "tanh"}),
    "relu": ("Relu", {}),
}


class Bart:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._config = checkpoint.config
        self._root = "model." if checkpoint.has_tensor("model.encoder.layers.0.fc1.bias") else ""
        self._activation = self._config.get("activation_function", "gelu")
        if self._activation not in _ACTIVATIONS:
            raise ModelError(f"{checkpoint.name} uses {self._activation}, which Tuum cannot run.")

    def build_encoder(self, graph: Graph) -> None:
        x = self._embed(graph, "encoder")
        heads = self._config["encoder_attention_heads"]
        for index in range(self._config["encoder_layers"]):
            name = f"encoder.layers.{index}"
            q, k, v = self._project(graph, f"{name}.self_attn", x, "q_proj", "k_proj", "v_proj")
            attended = graph.op("MultiHeadAttention", q, k, v, num_heads=heads)
            x = self._close_attention(graph, f"{name}.self_attn", x, attended)
            x = self._feed_forward(graph, name, x)

        layers = range(self._config["decoder_layers"])
        parts = [f"{index}.encoder_attn.{part}_proj" for index in layers for part in "kv"]
        by_head = np.array([0, 0, self._config["decoder_attention_heads"], -1])
        for index, y in enumerate(self._project(graph, "decoder.layers", x, *parts)):
            y = graph.op("Transpose", graph.op("Reshape", y, by_head), perm=[0, 2, 1, 3])
            graph.output(f"memory{index}", y)

    def build_decoder(self, graph: Graph) -> None:
        x = self._embed(graph, "decoder")
        self_mask = graph.input("self_mask", np.float32, 4)
        memory_mask = graph.input("memory_mask", np.float32, 4)
        heads = self._config["decoder_attention_heads"]
        for index in range(self._config["decoder_layers"]):
            name = f"decoder.layers.{index}"
            pair = (2 * index, 2 * index + 1)
            past = [graph.input(f"past{slot}", np.float32, 4) for slot in pair]
            memory = [graph.input(f"memory{slot}", np.float32, 4) for slot in pair]

            qkv = self._project(graph, f"{name}.self_attn", x, "q_proj", "k_proj", "v_proj")
            inputs = (*qkv, "", "", self_mask, *past)
            attended, *present = graph.ops("MultiHeadAttention", 3, *inputs, num_heads=heads)
            for slot, value in zip(pair, present, strict=True):
                graph.output(f"present{slot}", value)
            x = self._close_attention(graph, f"{name}.self_attn", x, attended)

            (q,) = self._project(graph, f"{name}.encoder_attn", x, "q_proj")
            inputs = (q, *memory, "", "", memory_mask)
            attended = graph.op("MultiHeadAttention", *inputs, num_heads=heads)
            x = self._close_attention(graph, f"{name}.encoder_attn", x, attended)
            x = self._feed_forward(graph, name, x)
        graph.output("logits", graph.project("lm_head", x, self._head())[0])

    def _embed(self, graph: Graph, side: str) -> str:
        name = self._embeddings(side)
        x = graph.embed(name, self._tensor(name), graph.input("tokens", np.int64, 2))
        if self._config.get("scale_embedding"):
            x = graph.op("Mul", x, np.float32(self._config["d_model"] ** 0.5))
        table = self._tensor(f"{side}.embed_positions.weight")[_POSITION_OFFSET:]
        # Padding after a draft may run past the table; what it computes is never read.
        positions = graph.op("Min", graph.input("positions", np.int64, 2), np.int64(len(table) - 1))
        x = graph.op("Add", x, graph.embed(f"{side}.positions", table, positions))
        return self._normalize(graph, f"{side}.layernorm_embedding", x)

    def _close_attention(self, graph: Graph, name: str, x: str, attended: str) -> str:
        (y,) = self._project(graph, name, attended, "out_proj")
        return self._normalize(graph, f"{name}_layer_norm", graph.op("Add", x, y))

    def _feed_forward(self, graph: Graph, name: str, x: str) -> str:
        kind, attributes = _ACTIVATIONS[self._activation]
        hidden = graph.op(kind, *self._project(graph, name, x, "fc1"), **attributes)
        (y,) = self._project(graph, name, hidden, "fc2")
        return self._normalize(graph, f"{name}.final_layer_norm", graph.op("Add", x, y))

    def _normalize(self, graph: Graph, name: str, x: str) -> str:
        return graph.op("LayerNormalization", x, *self._linear(name), epsilon=1e-5)

    def _project(self, graph: Graph, name: str, x: str, *parts: str) -> list[str]:
        layers = [self._linear(f"{name}.{part}") for part in parts]
        return graph.project(f"{name}.{parts[0]}", x, *layers)

    def _linear(self, name: str) -> Linear:
        return Linear(self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias"))

    def _head(self) -> Linear:
        checkpoint = self._checkpoint
        is_tied = self._config.get("tie_word_embeddings", True)
        shared = [self._root + self._embeddings("decoder")] if is_tied else []
        weight = checkpoint.tensor("lm_head.weight", *shared)
        if not checkpoint.has_tensor("final_logits_bias"):
            return Linear(weight)
        return Linear(weight, checkpoint.tensor("final_logits_bias")[0])

    def _embeddings(self, side: str) -> str:
        """Tied tables are stored once, under any of their names."""
        tables = (f"{side}.embed_tokens", "shared", "encoder.embed_tokens", "decoder.embed_tokens")
        names = [f"{table}.weight" for table in tables]
        return next((n for n in names if self._checkpoint.has_tensor(self._root + n)), names[1])

    def _tensor(self, name: str) -> Floats:
        return self._checkpoint.tensor(self._root + name)
