"""int8 products that keep a model sane.

One activation scale for a whole tensor ruins these models, whose tokens and channels differ
in size a hundredfold. So each token has its own scale, each output channel has its own, and
input channels are centred and then smoothed into the weights (SmoothQuant, with α = 0.5).
A scale for each token also keeps a token's result independent of the draft beside it.
"""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from onnx import TensorProto

from tuum.engines.onnx.graph import Graph, Linear, WeightFile
from tuum.engines.seams import Floats

_TINY = np.float32(1e-8)
_ZERO_POINT = np.uint8(128)


class Channels(NamedTuple):
    """How each input channel of a layer behaved on the calibration texts."""

    centre: Floats
    reach: Floats  # the furthest from the centre

    @classmethod
    def measure(cls, activations: Floats) -> Self:
        centre = activations.mean(axis=0)
        return cls(centre, np.abs(activations - centre).max(axis=0))


class Int8Graph(Graph):
    def __init__(
        self, name: str, weights: WeightFile, calibration: Mapping[str, Channels], weight_bits: int
    ) -> None:
        super().__init__(name, weights)
        self._calibration = calibration
        self._largest_weight = 2 ** (weight_bits - 1) - 1

    def embed(self, name: str, table: Floats, ids: str) -> str:
        halves = self.op("Gather", self.constant(table.astype(np.float16), name), ids)
        return self.op("Cast", halves, to=TensorProto.FLOAT)

    def project(self, name: str, x: str, *layers: Linear) -> list[str]:
        centre, reach = self._calibration[name]
        weight_reach = np.max([np.abs(layer.weight).max(axis=0) for layer in layers], axis=0)
        # A channel that was quiet in calibration may not be on other text: never boost it far.
        reach = np.maximum(reach, np.median(reach) / 2)
        smoothing = np.sqrt((reach + _TINY) / (weight_reach + _TINY))

        x = self.op("Mul", self.op("Sub", x, centre), 1 / smoothing)
        peak = self.op("ReduceMax", self.op("Abs", x), np.array([-1]))  # [rows, tokens, 1]
        peak = self.op("Add", peak, _TINY)
        bytes_ = self.op(
            "QuantizeLinear", self.op("Div", x, peak), np.float32(1 / 127), _ZERO_POINT
        )

        outputs = []
        for weight, bias in layers:
            smoothed = weight * smoothing
            scale = (np.abs(smoothed).max(axis=1) + _TINY) / self._largest_weight
            smoothed /= scale[:, None]
            stored = np.rint(smoothed, out=smoothed).astype(np.int8).T
            y = self.op("MatMulIntegerToFloat", bytes_, stored, peak, scale / 127, _ZERO_POINT)
            outputs.append(self._add_bias(y, weight @ centre + (0 if bias is None else bias)))
        return outputs
