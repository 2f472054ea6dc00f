"""What a checkpoint asks of decoding. Lengths count the start token, as transformers' do."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from tuum.engines.seams import Floats

_DEFAULT_MAX_LENGTH = 256


@dataclass(frozen=True, slots=True)
class Rules:
    opening: tuple[int, ...]  # the start token, and any token forced after it
    end: int
    min_length: int = 0
    max_length: int = _DEFAULT_MAX_LENGTH
    forces_end: bool = False  # whether the last place is kept for the end token
    no_repeat_ngram: int = 0
    repeat_penalty: float = math.inf  # in nats

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        opening = (config["decoder_start_token_id"], config.get("forced_bos_token_id"))
        end = config["eos_token_id"]
        max_length = config.get("max_length") or _DEFAULT_MAX_LENGTH
        return cls(
            opening=tuple(token for token in opening if token is not None),
            end=end[0] if isinstance(end, list) else end,
            min_length=config.get("min_length") or 0,
            max_length=min(max_length, config.get("max_position_embeddings") or max_length),
            forces_end=config.get("forced_eos_token_id") is not None,
            no_repeat_ngram=config.get("no_repeat_ngram_size") or 0,
        )

    def is_full(self, tokens: list[int]) -> bool:
        return len(tokens) >= self.max_length - self.forces_end

    def apply(self, tokens: list[int], scores: Floats) -> None:
        """Lowers the `scores` of what should not follow `tokens`."""
        if len(tokens) < self.min_length:
            scores[self.end] = -math.inf
        if self.no_repeat_ngram:
            width = self.no_repeat_ngram - 1
            tail = tokens[len(tokens) - width :]
            starts = range(len(tokens) - width)
            repeats = [tokens[at + width] for at in starts if tokens[at : at + width] == tail]
            scores[repeats] -= self.repeat_penalty
