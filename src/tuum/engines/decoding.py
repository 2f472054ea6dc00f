"""Greedy decoding of a batch, with drafts. The tokens are those of decoding without drafts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tuum.engines.drafts import Drafter
from tuum.engines.rules import Rules
from tuum.engines.seams import Engine, Floats

_CROWDING = 1.15
_MOST_RETRIES = 2
# A second choice this far behind the first, in nats, is noise: the model has no more to say.
_PLAUSIBLE_GAP = 4.0


class Rewind(NamedTuple):
    """Take back all but the first `length` tokens, then try another way or stop."""

    length: int
    retry: bool


# Sees a row's tokens after each new one.
Reviewer = Callable[[list[int]], Rewind | None]


@dataclass
class Row:
    """One summary being written. `tokens` begin with the rules' opening."""

    source: Sequence[int]
    rules: Rules
    reviewer: Reviewer | None = None
    tokens: list[int] = field(init=False)
    is_done: bool = field(default=False, init=False)
    hit_limit: bool = field(default=False, init=False)
    _dead_ends: list[list[int]] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self.tokens = list(self.rules.opening)

    def advance(self, draft: list[int], logits: Floats) -> None:
        """Takes the model's choices for as long as they are the draft's, and one more."""
        for guess, scores in zip([*draft, None], logits, strict=False):
            length = len(self.tokens)
            self._extend(scores)
            if self.is_done or self.tokens[length:] != [guess]:
                return

    def _extend(self, scores: Floats) -> None:
        tokens, rules = self.tokens, self.rules
        rules.apply(tokens, scores)
        token = int(scores.argmax())
        if tried := [path[-1] for path in self._dead_ends if path[:-1] == tokens]:
            floor = scores[token] - _PLAUSIBLE_GAP
            scores[tried] = -np.inf
            token = int(scores.argmax()) if scores.max() > floor else rules.end
        tokens.append(token)
        if rewind := self.reviewer and self.reviewer(tokens):
            self._dead_ends.append(tokens[: rewind.length + 1])
            del tokens[rewind.length :]
            self.is_done = not rewind.retry or len(self._dead_ends) > _MOST_RETRIES
        elif token == rules.end:
            self.is_done = True
        elif rules.is_full(tokens):
            self.is_done = self.hit_limit = True
            tokens += [rules.end] * rules.forces_end


def decode(engine: Engine, rows: Sequence[Row], drafts: bool = True) -> None:
    """Writes every row to its end. The rows' openings are of one length."""
    decoding = engine.encode([row.source for row in rows])
    active = [(row, Drafter(row.source if drafts else ())) for row in rows]
    unfed = len(rows[0].tokens)
    while active:
        proposals = [drafter.propose(row.tokens) for row, drafter in active]
        # Rows are padded alike, so all try the same number: fewer, as the cores are fuller.
        count = round(sum(wanted for _, wanted in proposals) / len(active) ** _CROWDING)
        guesses = [
            draft[: min(count, row.rules.max_length - len(row.tokens) - 1)]
            for (draft, _), (row, _) in zip(proposals, active, strict=True)
        ]
        tokens = np.zeros((len(active), unfed + max(map(len, guesses))), np.int64)
        for (row, _), draft, fed in zip(active, guesses, tokens, strict=True):
            fed[: unfed + len(draft)] = row.tokens[-unfed:] + draft
        logits = decoding.step(tokens)
        for (row, _), draft, row_logits in zip(active, guesses, logits, strict=True):
            row.advance(draft, row_logits[unfed - 1 :])
        unfed = 1
        decoding.roll_back([len(row.tokens) - 1 for row, _ in active])
        kept = [index for index, (row, _) in enumerate(active) if not row.is_done]
        if 0 < len(kept) < len(active):
            decoding.reorder(kept)
        active = [active[index] for index in kept]
