"""Builds a checkpoint's graphs, and checks the int8 form against fp32."""

import tomllib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from tuum.engines.checkpoint import Checkpoint
from tuum.engines.onnx.bart import Bart
from tuum.engines.onnx.engine import DECODER_FILE, ENCODER_FILE, OnnxEngine, Session
from tuum.engines.onnx.graph import Graph, WeightFile
from tuum.engines.onnx.int8 import Channels, Int8Graph
from tuum.engines.rules import Rules
from tuum.engines.seams import Engine, Floats
from tuum.errors import ModelError
from tuum.progress import progress

FAMILIES = {"bart": Bart}

_LEAST_SAME_TOKENS = 0.8
_MOST_LOG_PROBABILITY_CHANGE = 0.35
_TAP = "tap:"


class DamagedBuildError(ModelError):
    """The int8 form strays too far from fp32."""


class Probe(NamedTuple):
    source: list[int]
    target: list[int]


@dataclass(frozen=True, slots=True)
class Agreement:
    """Between int8 and fp32, over the tokens of summaries that calibration did not see."""

    same_tokens: float  # the share of places with the same likeliest next token
    log_probability_change: float  # of the summary's own token, in nats, on average

    @property
    def is_sound(self) -> bool:
        return (
            self.same_tokens >= _LEAST_SAME_TOKENS
            and self.log_probability_change <= _MOST_LOG_PROBABILITY_CHANGE
        )


def build_fp32(checkpoint: Checkpoint, folder: Path) -> None:
    _write_graphs(checkpoint, folder, Graph)


def build_int8(checkpoint: Checkpoint, folder: Path, weight_bits: int) -> Agreement:
    calibration_probes, check_probes = _probes(checkpoint)
    with progress(f"Building {checkpoint.name} (once)", total=4) as bar:
        with TemporaryDirectory(dir=folder) as scratch:
            _write_graphs(checkpoint, Path(scratch), Graph, tapped=True)
            bar.update()
            calibration, expected = _run_fp32(Path(scratch), calibration_probes, check_probes)
            bar.update()
        new_graph = partial(Int8Graph, calibration=calibration, weight_bits=weight_bits)
        _write_graphs(checkpoint, folder, new_graph)
        bar.update()
        engine = OnnxEngine(Session(folder / ENCODER_FILE), Session(folder / DECODER_FILE))
        agreement = compare(expected, log_probabilities(engine, check_probes), check_probes)
    if not agreement.is_sound:
        raise DamagedBuildError(
            f"In int8, {checkpoint.name} agrees with fp32 on {agreement.same_tokens:.0%} of "
            f"tokens and moves log-probabilities by {agreement.log_probability_change:.2f}."
        )
    return agreement


def log_probabilities(engine: Engine, probes: list[Probe]) -> Floats:
    """[tokens of all targets, vocabulary], with each target fed whatever the model would choose."""
    steps = (engine.encode([source]).step(np.array([target[:-1]]))[0] for source, target in probes)
    logits = np.concatenate(list(steps))
    logits -= logits.max(axis=1, keepdims=True)
    logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
    return logits


def compare(expected: Floats, actual: Floats, probes: list[Probe]) -> Agreement:
    targets = [token for probe in probes for token in probe.target[1:]]
    places = np.arange(len(targets))
    return Agreement(
        same_tokens=float(np.mean(expected.argmax(axis=1) == actual.argmax(axis=1))),
        log_probability_change=float(np.abs(expected - actual)[places, targets].mean()),
    )


def _write_graphs(
    checkpoint: Checkpoint,
    folder: Path,
    new_graph: Callable[[str, WeightFile], Graph],
    tapped: bool = False,
) -> None:
    family = FAMILIES[checkpoint.config["model_type"]](checkpoint)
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
    folder: Path, calibration_probes: list[Probe], check_probes: list[Probe]
) -> tuple[dict[str, Channels], Floats]:
    activations: dict[str, list[Floats]] = defaultdict(list)
    sessions = (_TappedSession(folder / file, activations) for file in (ENCODER_FILE, DECODER_FILE))
    engine = OnnxEngine(*sessions)
    log_probabilities(engine, calibration_probes)
    calibration = {name: Channels.measure(np.vstack(rows)) for name, rows in activations.items()}
    activations.clear()
    return calibration, log_probabilities(engine, check_probes)


def _probes(checkpoint: Checkpoint) -> tuple[list[Probe], list[Probe]]:
    texts = tomllib.loads(Path(__file__).with_name("probes.toml").read_text(encoding="utf-8"))
    tokenizer = checkpoint.load_tokenizer()
    tokenizer.no_padding()
    tokenizer.enable_truncation(checkpoint.window_tokens)
    rules = Rules.from_config(checkpoint.config)

    def probe(pair: dict[str, str]) -> Probe:
        summary = tokenizer.encode(pair["summary"], add_special_tokens=False).ids
        target = [*rules.opening, *summary][: checkpoint.window_tokens]
        return Probe(tokenizer.encode(pair["text"]).ids, target)

    return list(map(probe, texts["calibration"])), list(map(probe, texts["check"]))
