"""Runs language models. Nothing here is imported for an extractive summary."""

import os

# ONNX Runtime and the hub's client report usage unless told otherwise before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
