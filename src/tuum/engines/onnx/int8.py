"""int8 products that keep a model sane.

One activation scale for a whole tensor ruins these models, whose tokens and channels differ
in size a hundredfold. So each token has its own scale, each output channel has its own, and
input channels are centred and then smoothed into the weights (SmoothQuant, with α = 0.5).
A scale for each token also keeps a token's result independent of the draft beside it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from onnx import TensorProto

from tuum.engines.onnx.graph import Graph, Linear, WeightFile
from tuum.engines.seams import Floats

_TINY = np.float32(1e-8)
_ZERO_POINT = np.uint8(128)
_LARGEST_INPUT = 127
_SAMPLE_TOKENS = 32


class Channels(NamedTuple):
    """How each input channel of a layer behaved on the calibration texts."""

    centre: Floats
    reach: Floats  # the furthest from the centre
    sample: Floats  # [tokens, channels]

    @classmethod
    def measure(cls, activations: Floats) -> Self:
        centre = activations.mean(axis=0)
        sample = activations[:: max(1, len(activations) // _SAMPLE_TOKENS)].copy()
        return cls(centre, np.abs(activations - centre).max(axis=0), sample)


@dataclass
class Recipe:
    calibration: Mapping[str, Channels]
    weight_bits: int
    kept_in_float: frozenset[str] = frozenset()
    # Filled in while building: each product's error on the sample, relative to its size.
    errors: dict[str, float] = field(default_factory=dict)


class Int8Graph(Graph):
    def __init__(self, name: str, weights: WeightFile, recipe: Recipe) -> None:
        super().__init__(name, weights)
        self._recipe = recipe

    def embed(self, name: str, table: Floats, ids: str) -> str:
        halves = self.op("Gather", self.constant(table.astype(np.float16), name), ids)
        return self.op("Cast", halves, to=TensorProto.FLOAT)

    def project(self, name: str, x: str, *layers: Linear) -> list[str]:
        recipe = self._recipe
        if name in recipe.kept_in_float:
            return super().project(name, x, *layers)
        centre, reach, sample = recipe.calibration[name]
        weight_reach = np.max([np.abs(layer.weight).max(axis=0) for layer in layers], axis=0)
        # A channel that was quiet in calibration may not be on other text: never boost it far.
        reach = np.maximum(reach, np.median(reach) / 2)
        smoothing = np.sqrt((reach + _TINY) / (weight_reach + _TINY))

        x = self.op("Mul", self.op("Sub", x, centre), 1 / smoothing)
        peak = self.op("ReduceMax", self.op("Abs", x), np.array([-1]))  # [rows, tokens, 1]
        peak = self.op("Add", peak, _TINY)
        unit = np.float32(1 / _LARGEST_INPUT)
        bytes_ = self.op("QuantizeLinear", self.op("Div", x, peak), unit, _ZERO_POINT)

        rounded_sample = np.multiply(*_rounded((sample - centre) / smoothing, _LARGEST_INPUT))
        outputs, errors = [], []
        for weight, bias in layers:
            steps, scale = _rounded(weight * smoothing, 2 ** (recipe.weight_bits - 1) - 1)
            exact = (sample - centre) @ weight.T
            error = np.linalg.norm(rounded_sample @ steps.T * scale.T - exact)
            errors.append(float(error / (np.linalg.norm(exact) + _TINY)))
            operands = (bytes_, steps.astype(np.int8).T, peak, scale[:, 0] * unit, _ZERO_POINT)
            y = self.op("MatMulIntegerToFloat", *operands)
            outputs.append(self._add_bias(y, weight @ centre + (0 if bias is None else bias)))
        recipe.errors[name] = max(errors)
        return outputs


def _rounded(values: Floats, largest: int) -> tuple[Floats, Floats]:
    """Whole numbers up to `largest`, and each row's scale."""
    scale = (np.abs(values).max(axis=1, keepdims=True) + _TINY) / largest
    steps = values / scale
    return np.rint(steps, out=steps), scale
