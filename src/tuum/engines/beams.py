"""Beam search. With no reviewer, it finds what transformers finds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tuum.engines.decoding import Row
from tuum.engines.seams import Engine, Floats


class _Beam(NamedTuple):
    score: float
    tokens: list[int]
    parent: int = 0
    hit_limit: bool = False


def log_softmax(logits: Floats) -> Floats:
    shifted: Floats = logits - logits.max(axis=-1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return shifted


def search(engine: Engine, rows: Sequence[Row], width: int) -> None:
    """Writes every row to its end, as `decode` does, keeping `width` beams for each."""
    decoding = engine.encode([row.source for row in rows])
    active = [_Search(row, width) for row in rows]
    tokens = [row.tokens for row in rows]
    while active:
        scores = log_softmax(decoding.step(np.array(tokens, np.int64))[:, -1])
        parents, first = [], 0
        for one in active:
            count = len(one.beams)
            one.advance(scores[first : first + count])
            parents += [first + beam.parent for beam in one.beams]
            first += count
        active = [one for one in active if one.beams]
        tokens = [beam.tokens[-1:] for one in active for beam in one.beams]
        if active:
            decoding.reorder(parents)


class _Search:
    def __init__(self, row: Row, width: int) -> None:
        self.beams = [_Beam(0.0, row.tokens)]
        self._row, self._rules, self._width = row, row.rules, width
        self._finished: list[_Beam] = []

    def advance(self, scores: Floats) -> None:
        rules, old = self._rules, self.beams
        for beam, row in zip(old, scores, strict=True):
            rules.apply(beam.tokens, row)
            row += beam.score
        # Twice the width, so that enough go on even if the best ones all end.
        flat = scores.ravel()
        best = np.argpartition(flat, -2 * self._width)[-2 * self._width :]
        self.beams = []
        for rank, choice in enumerate(sorted(best.tolist(), key=lambda choice: -flat[choice])):
            parent, token = divmod(choice, scores.shape[1])
            self._consider(_Beam(float(flat[choice]), [*old[parent].tokens, token], parent), rank)
        if not self.beams or self._is_settled():
            fallback = old[0]._replace(hit_limit=True)
            winner = self._finished[0] if self._finished else fallback
            self._row.tokens, self._row.hit_limit = winner.tokens, winner.hit_limit
            self.beams = []

    def _consider(self, beam: _Beam, rank: int) -> None:
        rules, reviewer = self._rules, self._row.reviewer
        if len(self.beams) == self._width:
            return
        rewind = reviewer and reviewer(beam.tokens)
        if rewind and rewind.retry:
            return  # a loop: the other beams are the retry
        if rewind or beam.tokens[-1] == rules.end:
            if rank < self._width:
                self._finish(beam, beam.tokens[: rewind.length if rewind else None])
        elif rules.is_full(beam.tokens):
            full = beam._replace(
                tokens=beam.tokens + [rules.end] * rules.forces_end, hit_limit=True
            )
            self._finish(full, full.tokens)
        else:
            self.beams.append(beam)

    def _finish(self, beam: _Beam, tokens: list[int]) -> None:
        self._finished.append(beam._replace(score=self._for_length(beam), tokens=tokens))
        self._finished = sorted(self._finished, key=lambda one: -one.score)[: self._width]

    def _is_settled(self) -> bool:
        if len(self._finished) < self._width:
            return False
        return (
            self._rules.stops_early or self._for_length(self.beams[0]) <= self._finished[-1].score
        )

    def _for_length(self, beam: _Beam) -> float:
        return float(beam.score / (len(beam.tokens) - 1) ** self._rules.length_penalty)
