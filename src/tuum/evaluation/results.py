"""Runs systems over pairs, and sums up their scores."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, median
from typing import Any

from tuum.errors import OptionError, about
from tuum.evaluation.scoring import Case, Scorer
from tuum.evaluation.systems import System
from tuum.metrics.intervals import RESAMPLES, Estimate, estimate, paired_p_value
from tuum.progress import progress
from tuum.readers import read
from tuum.tables import Pair


@dataclass
class Run:
    """One system's work, a list entry for each pair."""

    system: System
    summaries: list[str] = field(default_factory=list)
    scores: list[dict[str, float]] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    def values(self, measure: str) -> list[float]:
        return [scores[measure] for scores in self.scores]

    def mean(self, measure: str) -> float:
        return fmean(self.values(measure))

    @property
    def seconds_each(self) -> float | None:
        """The median, so that loading a model for the first document does not count."""
        return median(self.seconds) if self.system.is_timed else None


@dataclass(frozen=True)
class Results:
    pairs: Sequence[Pair]
    runs: list[Run]
    metrics: list[str]
    signature: str

    @cached_property
    def estimates(self) -> list[dict[str, Estimate]]:
        return [{name: estimate(run.values(name)) for name in self.metrics} for run in self.runs]

    @cached_property
    def p_values(self) -> list[dict[str, float]]:
        """Of each system's difference from the first."""
        first = self.runs[0]
        return [
            {name: paired_p_value(run.values(name), first.values(name)) for name in self.metrics}
            if run is not first
            else {}
            for run in self.runs
        ]

    def to_dict(self) -> dict[str, Any]:
        systems = {}
        for run, estimates, p_values in zip(self.runs, self.estimates, self.p_values, strict=True):
            means = {name: run.mean(name) for name in run.scores[0]}
            scores: dict[str, Any] = {}
            for name in self.metrics:
                parts = (part for part in ("precision", "recall") if f"{name}.{part}" in means)
                scores[name] = estimates[name]._asdict() | {"p_value": p_values.get(name)}
                scores[name] |= {part: means.pop(f"{name}.{part}") for part in list(parts)}
            systems[run.system.name] = means | scores | {"seconds": run.seconds_each}
        return {"signature": self.signature, "pairs": len(self.pairs), "systems": systems}


def evaluate(
    pairs: Sequence[Pair], systems: Sequence[System], scorer: Scorer, settings: dict[str, Any]
) -> Results:
    """`settings` are the summarizing options, which go into the signature."""
    if len({system.name for system in systems}) < len(systems):
        raise OptionError("A method or file is named twice; name each once.")
    runs = [Run(system) for system in systems]
    languages = set()
    with progress("Evaluating", total=len(pairs)) as bar:
        for pair in pairs:
            with about(f"Line {pair.line}"):
                case = Case(read(pair.text, settings.get("lang") or pair.language), pair.references)
                for run in runs:
                    start = time.perf_counter()
                    run.summaries.append(run.system.summarize(pair, case.document))
                    run.seconds.append(time.perf_counter() - start)
                    run.scores.append(scorer.score(case, run.summaries[-1]))
            languages.add(case.document.language)
            bar.update()
    marks = scorer.signature | {name: value for name, value in settings.items() if value}
    marks |= {"lang": sorted(languages), "pairs": len(pairs), "resamples": RESAMPLES}
    signature = "|".join(f"{name}:{_spelled(value)}" for name, value in marks.items())
    return Results(pairs, runs, scorer.metrics, signature)


def _spelled(value: object) -> str:
    return "+".join(value) if isinstance(value, list | tuple) else str(value)
