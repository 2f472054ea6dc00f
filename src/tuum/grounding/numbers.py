"""Checks that a claim's numbers are the source's, each beside the same words."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from tuum.grounding.comparison import Comparison, Statement
from tuum.grounding.statement import Word

_REACH = 9
_OTHER_CLAUSE = 0.45
_OTHER_SIDE = 0.8
_CLEARLY_BETTER = 1.5
_SWAP_MARGIN = 0.1


class _Mention(NamedTuple):
    word: Word
    place: int
    beside: dict[tuple[str, int], float]  # a word and its side, with how close it is

    def fit(self, other: "_Mention") -> float:
        near = other.beside.get
        return sum(
            weight * max(near((key, side), 0), _OTHER_SIDE * near((key, -side), 0))
            for (key, side), weight in self.beside.items()
        )

    def best_fit(self, value: Word, mentions: Sequence["_Mention"]) -> float | None:
        """How well this mention's words suit the places where the source has `value`."""
        return max((self.fit(m) for m in mentions if m.word.values & value.values), default=None)


def check_numbers(case: Comparison) -> Iterator[str]:
    sides = case.language.sides
    given = _mentions(case.sources, sides)
    nearby = given + _mentions(case.surroundings, sides)
    confirmed = []
    for mention in _mentions([case.claim], sides):
        word = mention.word
        own = mention.best_fit(word, nearby)
        rival = max(given, key=mention.fit, default=None)
        is_displaced = rival and mention.fit(rival) >= (own or 0) + _CLEARLY_BETTER
        # `one`, `two` and `second` are often counted by the writer, or are no numbers at all.
        is_loose = not word.text[0].isdigit() and word.values <= {0, 1, 2}
        if (
            own is None
            and (is_displaced or not is_loose)
            and not _is_spaced_out(word, case.passage)
        ):
            yield f"the source lacks the number {word.text}"
        elif own is not None and rival and is_displaced and own < 0.7 and not is_loose:
            yield f"the source has {rival.word.text} where this has {word.text}"
        elif own is not None:
            confirmed.append((mention, own))
    for (first, first_fit), (second, second_fit) in combinations(confirmed, 2):
        crossed = (
            first.best_fit(second.word, nearby) or 0,
            second.best_fit(first.word, nearby) or 0,
        )
        is_range = second.place - first.place == 1
        gains = (crossed[0] - first_fit, crossed[1] - second_fit)
        is_alike = _is_year(first.word) == _is_year(second.word)
        if sum(gains) > _SWAP_MARGIN and min(gains) > -0.6 and is_alike and not is_range:
            yield f"{first.word.text} and {second.word.text} have changed places"


def _is_year(word: Word) -> bool:
    return re.fullmatch(r"(?:19|20)\d\d", word.text) is not None


def _is_spaced_out(word: Word, passage: str) -> bool:
    """Scanned and tokenized texts write `98.7` as `98. 7`."""
    spaced = re.sub(r"(?<=\d[.,])(?=\d)", " ", word.text)
    return spaced != word.text and re.search(rf"\b{re.escape(spaced)}\b", passage) is not None


def _mentions(statements: Sequence[Statement], sides: frozenset[str]) -> list[_Mention]:
    return [
        _Mention(word, place, _beside(words, place, sides))
        for words in statements
        for place, word in enumerate(words)
        if word.values
    ]


def _beside(words: Statement, place: int, sides: frozenset[str]) -> dict[tuple[str, int], float]:
    beside: dict[tuple[str, int], float] = {}
    before, after = words[max(0, place - _REACH) : place][::-1], words[place + 1 :][:_REACH]
    for side, others in ((-1, before), (1, after)):
        closeness = 1.0
        for distance, other in enumerate(others):
            weight = closeness * (1 if other.clause == words[place].clause else _OTHER_CLAUSE)
            if other.lower in sides and other.clause == words[place].clause:
                beside.setdefault((other.key, side), 2 * weight)  # which side a tally is for
            elif not other.values:
                weight *= 1 if other.is_content or distance == 0 else 0.6
                beside.setdefault((other.key, side), weight)
                # The very form tells `eurolt` (from) from `eurole` (to).
                beside.setdefault((f"={other.lower}", side), weight / (2 + distance))
            closeness *= 0.6 if other.values else 0.8 if other.is_content or not distance else 0.95
    return beside
