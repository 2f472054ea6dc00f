"""How closely one form of a model follows another, on made-up texts and their summaries."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tuum.engines.beams import log_softmax
from tuum.engines.dialect import Dialect
from tuum.engines.seams import Engine, Floats


class Probe(NamedTuple):
    source: list[int]
    target: list[int]


@dataclass(frozen=True, slots=True)
class Agreement:
    same_tokens: float  # the share of places with the same likeliest next token
    log_probability_change: float  # of the summary's own token, in nats, on average


def probes(dialect: Dialect) -> tuple[list[Probe], list[Probe]]:
    """Those for calibrating, and those for checking."""
    texts = tomllib.loads(Path(__file__).with_name("probes.toml").read_text(encoding="utf-8"))
    language = dialect.any_language()

    def probe(pair: dict[str, str]) -> Probe:
        source = dialect.encode(pair["text"], language)
        summary = dialect.tokenizer.encode(pair["summary"], add_special_tokens=False).ids
        target = [*dialect.rules_for(language).opening, *summary]
        return Probe(
            source[: dialect.window - 1] + source[dialect.window - 1 :][-1:],
            target[: dialect.window],
        )

    return list(map(probe, texts["calibration"])), list(map(probe, texts["check"]))


def log_probabilities(engine: Engine, probes: list[Probe]) -> Floats:
    """[tokens of all targets, vocabulary], with each target fed whatever the model would choose."""
    steps = (engine.encode([source]).step(np.array([target[:-1]]))[0] for source, target in probes)
    return log_softmax(np.concatenate(list(steps)))


def compare(expected: Floats, actual: Floats, probes: list[Probe]) -> Agreement:
    targets = [token for probe in probes for token in probe.target[1:]]
    places = np.arange(len(targets))
    return Agreement(
        same_tokens=float(np.mean(expected.argmax(axis=1) == actual.argmax(axis=1))),
        log_probability_change=float(np.abs(expected - actual)[places, targets].mean()),
    )
