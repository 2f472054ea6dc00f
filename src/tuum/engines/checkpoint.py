"""A transformers checkpoint, from a folder or the hub. Only JSON and safetensors are read."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from tuum.engines.seams import Floats
from tuum.errors import ModelError

SETTINGS_FILES = ("config.json", "generation_config.json", "tokenizer.json")
WEIGHT_FILES = ("model.safetensors", "model-*-of-*.safetensors")


class Checkpoint:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder

    @cached_property
    def config(self) -> dict[str, Any]:
        """The architecture, with the generation settings laid over it."""
        config = self._json("config.json")
        if (self.folder / "generation_config.json").is_file():
            config |= self._json("generation_config.json")
        return config

    @property
    def window_tokens(self) -> int:
        return int(self.config["max_position_embeddings"])

    def load_tokenizer(self) -> Tokenizer:
        try:
            return Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        except Exception:  # the library raises nothing narrower
            raise ModelError(
                f"{self.name} has no readable tokenizer.json; save it again with transformers."
            ) from None

    def has_tensor(self, name: str) -> bool:
        return name in self._files

    def tensor(self, *names: str) -> Floats:
        """The first of `names` that the checkpoint has; tied weights are stored under only one."""
        for name in names:
            if name in self._files:
                return np.asarray(self._files[name].get_tensor(name), np.float32)
        raise ModelError(f"{self.name} lacks the tensor {names[0]}; get a complete copy of it.")

    @cached_property
    def _files(self) -> dict[str, Any]:
        import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
        from safetensors import SafetensorError, safe_open

        try:
            files = [safe_open(path, "numpy") for path in weight_files(self.folder)]
        except (SafetensorError, OSError):
            raise ModelError(f"The weights of {self.name} are damaged; get a new copy.") from None
        if not files:
            raise ModelError(
                f"{self.name} has no safetensors weights; save it again with transformers."
            )
        return {name: file for file in files for name in file.keys()}  # noqa: SIM118

    def _json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / name).read_bytes()))
        except (OSError, ValueError, TypeError):
            raise ModelError(
                f"{self.name} has no readable {name}; name a model's folder."
            ) from None


def weight_files(folder: Path) -> list[Path]:
    return sorted(path for pattern in WEIGHT_FILES for path in folder.glob(pattern))
