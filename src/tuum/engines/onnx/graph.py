"""A small builder of ONNX graphs, whose large tensors go straight to one shared file."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper

from tuum.engines.seams import Floats

_OPSET = 21
_CONTRIB_OPS = {"MatMulIntegerToFloat", "MultiHeadAttention"}
_INLINE_BYTES = 2**16
_ALIGNMENT = 2**16  # lets ONNX Runtime map the file on any system


class Linear(NamedTuple):
    weight: Floats  # [outputs, inputs]
    bias: Floats | None = None


class WeightFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._stored: dict[str, onnx.TensorProto] = {}
        path.write_bytes(b"")

    def store(self, name: str, array: NDArray[Any]) -> onnx.TensorProto:
        """A reference to `array` in the file. A name is written once, for all graphs."""
        if name not in self._stored:
            with self._path.open("ab") as file:
                file.write(bytes(-file.tell() % _ALIGNMENT))
                place = {"location": self._path.name, "offset": file.tell(), "length": array.nbytes}
                file.write(np.ascontiguousarray(array).data)
            self._stored[name] = onnx.TensorProto(
                name=name,
                dims=array.shape,
                data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
                data_location=onnx.TensorProto.EXTERNAL,
                external_data=[{"key": key, "value": str(value)} for key, value in place.items()],
            )
        return self._stored[name]


class Graph:
    """Values are known by name. This graph computes in float32; see `Int8Graph`."""

    def __init__(self, name: str, weights: WeightFile) -> None:
        self.name = name
        self.projection_inputs: dict[str, str] = {}
        self._weights = weights
        self._proto = onnx.GraphProto(name=name)

    def input(self, name: str, dtype: DTypeLike, rank: int) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._proto.input.append(helper.make_tensor_value_info(name, element, [None] * rank))
        return name

    def output(self, name: str, value: str) -> None:
        self._proto.node.append(helper.make_node("Identity", [value], [name]))
        self._proto.output.append(helper.make_empty_tensor_value_info(name))

    def constant(self, array: NDArray[Any] | np.generic, name: str | None = None) -> str:
        name = name or f"{self.name}.constant{len(self._proto.initializer)}"
        array = np.asarray(array)
        if array.nbytes > _INLINE_BYTES:
            self._proto.initializer.append(self._weights.store(name, array))
        else:
            self._proto.initializer.append(numpy_helper.from_array(array, name))
        return name

    def ops(self, kind: str, count: int, *inputs: Any, **attributes: Any) -> list[str]:
        """Adds a node with `count` outputs. An input is a value's name, or an array."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = [f"{kind}{len(self._proto.node)}.{index}" for index in range(count)]
        domain = "com.microsoft" if kind in _CONTRIB_OPS else ""
        self._proto.node.append(helper.make_node(kind, names, outputs, domain=domain, **attributes))
        return outputs

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def embed(self, name: str, table: Floats, ids: str) -> str:
        return self.op("Gather", self.constant(table, name), ids)

    def project(self, name: str, x: str, *layers: Linear) -> list[str]:
        """Applies each layer to `x`, which is [rows, tokens, inputs]."""
        self.projection_inputs[name] = x
        products = [self.op("MatMul", x, layer.weight.T) for layer in layers]
        return [self._add_bias(y, layer.bias) for y, layer in zip(products, layers, strict=True)]

    def save(self, path: Path) -> None:
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(self._proto, opset_imports=opsets, ir_version=10)
        path.write_bytes(model.SerializeToString())

    def _add_bias(self, y: str, bias: Floats | None) -> str:
        return y if bias is None or not bias.any() else self.op("Add", y, bias)
