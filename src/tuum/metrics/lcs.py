"""Longest common subsequences of words, a whole column of the table at a time.

Bit i of a column is 0 where the subsequence grows at the reference's word i (Hyyrö, 2004).
"""

from collections import Counter
from collections.abc import Sequence

Words = Sequence[str]


def lcs_length(reference: Words, candidate: Words) -> int:
    places = _places(reference)
    column = full = (1 << len(reference)) - 1
    for matches in filter(None, map(places.get, candidate)):
        grown = column & matches
        column = (column + grown) | (column - grown)
    return len(reference) - (column & full).bit_count()


def union_lcs_hits(reference: Sequence[Words], candidate: Sequence[Words]) -> int:
    """ROUGE-Lsum's hits. Ties break as in rouge-score, whose figures depend on it."""
    # All the reference's sentences share one number, with a zero bit after each to stop carries.
    words: list[str] = []
    fields = []
    for sentence in reference:
        fields.append(((1 << len(sentence)) - 1) << len(words))
        words += (*sentence, "")
    places, full = _places(words), sum(fields)

    united = 0
    for sentence in candidate:
        column = full
        columns = []  # where each word matches, and where the walk back stops in its column
        was_match = False
        for matches in map(places.get, sentence):
            if matches:
                grown = column & matches
                column = ((column + grown) | (column - grown)) & full
                columns.append((matches, matches | full ^ column))
            elif was_match:  # further unmatched words would repeat this column
                columns.append((0, full ^ column))
            was_match = bool(matches)
        columns.reverse()
        for field in fields:
            united |= _walk_back(columns, field)

    matched = Counter(
        word for word, bit in zip(words, f"{united:b}"[::-1], strict=False) if bit == "1"
    )
    if len(matched) == united.bit_count():
        return len(matched)
    available = Counter(word for sentence in candidate for word in sentence)
    return sum(map(min, matched.values(), map(available.get, matched)))  # type: ignore[arg-type]


def _walk_back(columns: list[tuple[int, int]], ahead: int) -> int:
    """The places, among the bits of `ahead`, of one longest common subsequence."""
    taken = 0
    for matches, stops in columns:
        stops &= ahead
        if not stops:
            break
        place = 1 << (stops.bit_length() - 1)
        if matches & place:
            taken |= place
            ahead &= place - 1
        else:
            ahead &= 2 * place - 1
    return taken


def _places(words: Words) -> dict[str, int]:
    places: dict[str, int] = {}
    bit = 1
    for word in words:
        places[word] = places.get(word, 0) | bit
        bit <<= 1
    return places
