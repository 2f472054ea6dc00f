"""The fast engine: ONNX Runtime graphs built straight from a checkpoint's tensors."""
