"""What this processor's int8 arithmetic can take."""

from functools import cache
from pathlib import Path

import numpy as np

from tuum.engines.onnx.engine import Session

# One node, kept as a file so that running a model need not import onnx:
# int32[4, 16] c = MatMulInteger(uint8[4, 64] a, int8[64, 16] b)
_PRODUCT = Path(__file__).with_name("product.onnx")


@cache
def safe_weight_bits() -> int:
    """Eight, or seven where products are summed in 16 bits and saturate (x86 without VNNI)."""
    largest = {"a": np.full((4, 64), 255, np.uint8), "b": np.full((64, 16), 127, np.int8)}
    return 8 if (Session(_PRODUCT, threads=1).run(largest)["c"] == 64 * 255 * 127).all() else 7
