"""What a checkpoint asks of decoding. Lengths count the start token, as transformers' do."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from tuum.engines.seams import Floats

_DEFAULT_MAX_LENGTH = 256
_UNSET_MAX_LENGTH = 20  # transformers' default, which older versions wrote into every file


@dataclass(frozen=True, slots=True)
class Rules:
    opening: tuple[int, ...]  # the start token, and any token forced after it
    end: int
    min_length: int = 0
    max_length: int = _DEFAULT_MAX_LENGTH
    forces_end: bool = False  # whether the last place is kept for the end token
    no_repeat_ngram: int = 0
    repeat_penalty: float = math.inf  # in nats
    length_penalty: float = 1.0  # this and the next are for beam search
    stops_early: bool = False

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        end = config.get("eos_token_id", 1)
        end = end[0] if isinstance(end, list) else end
        starts = (config.get("decoder_start_token_id"), config.get("pad_token_id"), end)
        start = next(token for token in starts if token is not None)
        forced = config.get("forced_bos_token_id")
        max_length = config.get("max_length") or _UNSET_MAX_LENGTH
        if config.get("max_new_tokens"):
            max_length = config["max_new_tokens"] + 1
        elif max_length == _UNSET_MAX_LENGTH:
            max_length = _DEFAULT_MAX_LENGTH
        limits = map(config.get, ("max_decoder_position_embeddings", "max_position_embeddings"))
        return cls(
            opening=(start,) if forced is None else (start, forced),
            end=end,
            min_length=max(config.get("min_length") or 0, (config.get("min_new_tokens") or -1) + 1),
            max_length=min(max_length, next(filter(None, limits), max_length)),
            forces_end=config.get("forced_eos_token_id") is not None,
            no_repeat_ngram=config.get("no_repeat_ngram_size") or 0,
            length_penalty=config.get("length_penalty", 1.0),
            stops_early=config.get("early_stopping") is True,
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
