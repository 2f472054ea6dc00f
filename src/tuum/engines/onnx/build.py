"""Builds a checkpoint's graphs, and checks the int8 form against fp32."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from tuum.engines.checkpoint import Checkpoint
from tuum.engines.dialect import Dialect
from tuum.engines.onnx.agreement import Agreement, Probe, compare, log_probabilities, probes
from tuum.engines.onnx.bart import Bart
from tuum.engines.onnx.engine import DECODER_FILE, ENCODER_FILE, OnnxEngine, Session
from tuum.engines.onnx.graph import Graph, WeightFile
from tuum.engines.onnx.int8 import Channels, Int8Graph, Recipe
from tuum.engines.onnx.t5 import T5
from tuum.engines.seams import Floats
from tuum.errors import ModelError
from tuum.progress import progress

_SOUND = Agreement(same_tokens=0.85, log_probability_change=0.2)
# Of the products, those with the largest errors first. Past a half, int8 would save little.
_SHARES_KEPT_IN_FLOAT = (0, 0.05, 0.2, 0.5)
_TAP = "tap:"


class DamagedBuildError(ModelError):
    """The int8 form strays too far from fp32."""


def build_fp32(checkpoint: Checkpoint, folder: Path) -> dict[str, Any]:
    """Each build returns its report."""
    _write_graphs(checkpoint, folder, Graph)
    OnnxEngine(folder, checkpoint.config).encode([[0, 0]]).step(np.zeros((1, 1), np.int64))
    return {"precision": "fp32"}


def build_int8(checkpoint: Checkpoint, folder: Path, weight_bits: int) -> dict[str, Any]:
    calibration_probes, check_probes = probes(Dialect(checkpoint))
    with progress(f"Building {checkpoint.name} (once)", total=3) as bar:
        with TemporaryDirectory(dir=folder) as name:
            scratch = Path(name)
            _write_graphs(checkpoint, scratch, Graph, tapped=True)
            bar.update()
            calibration, expected = _run_fp32(checkpoint, scratch, calibration_probes, check_probes)
            bar.update()
        recipe = Recipe(calibration, weight_bits)
        for share in _SHARES_KEPT_IN_FLOAT:
            worst = sorted(recipe.errors, key=recipe.errors.__getitem__, reverse=True)
            recipe.kept_in_float = frozenset(worst[: round(share * len(worst))])
            _write_graphs(checkpoint, folder, partial(Int8Graph, recipe=recipe))
            actual = log_probabilities(OnnxEngine(folder, checkpoint.config), check_probes)
            agreement = compare(expected, actual, check_probes)
            if (
                agreement.same_tokens >= _SOUND.same_tokens
                and agreement.log_probability_change <= _SOUND.log_probability_change
            ):
                report = {"precision": "int8", "weight_bits": weight_bits, **asdict(agreement)}
                return report | {"kept_in_float": sorted(recipe.kept_in_float)}
    raise DamagedBuildError(
        f"In int8, {checkpoint.name} agrees with fp32 on {agreement.same_tokens:.0%} of tokens "
        f"and moves log-probabilities by {agreement.log_probability_change:.2f}; it needs fp32."
    )


def _write_graphs(
    checkpoint: Checkpoint,
    folder: Path,
    new_graph: Callable[[str, WeightFile], Graph],
    tapped: bool = False,
) -> None:
    family = T5(checkpoint) if checkpoint.kind.endswith("t5") else Bart(checkpoint)
    weights = WeightFile(folder / "weights.bin")
    for file, build in ((ENCODER_FILE, family.build_encoder), (DECODER_FILE, family.build_decoder)):
        graph = new_graph(Path(file).stem, weights)
        build(graph)
        if tapped:
            for name, value in graph.projection_inputs.items():
                graph.output(_TAP + name, value)
        graph.save(folder / file)


class _TappedSession(Session):
    """Keeps the input of every linear layer."""

    def __init__(self, model: Path, activations: Mapping[str, list[Floats]]) -> None:
        super().__init__(model)
        self._activations = activations

    def run(self, inputs: Mapping[str, Any]) -> dict[str, Floats]:
        outputs = super().run(inputs)
        for name in [name for name in outputs if name.startswith(_TAP)]:
            self._activations[name.removeprefix(_TAP)].append(outputs.pop(name)[0])
        return outputs


def _run_fp32(
    checkpoint: Checkpoint, folder: Path, calibration_probes: list[Probe], check_probes: list[Probe]
) -> tuple[dict[str, Channels], Floats]:
    activations: dict[str, list[Floats]] = defaultdict(list)
    engine = OnnxEngine(folder, checkpoint.config, partial(_TappedSession, activations=activations))
    log_probabilities(engine, calibration_probes)
    calibration = {name: Channels.measure(np.vstack(rows)) for name, rows in activations.items()}
    activations.clear()
    return calibration, log_probabilities(engine, check_probes)
