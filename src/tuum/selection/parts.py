"""Divides a document into runs of sentences."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

from tuum.document import Sentence

# About 12,000 words: the ranker learned from documents up to this long.
_PASSAGE_CHARACTERS = 75_000


def passages(sentences: Sequence[Sentence]) -> list[range]:
    """What is ranked as one: each item of an agenda, or stretches of a book."""
    whole = range(len(sentences))
    count = max(1, characters(sentences, whole) // _PASSAGE_CHARACTERS)
    return agenda_items(sentences) or divide(sentences, whole, count)


def agenda_items(sentences: Sequence[Sentence]) -> list[range]:
    """The sections of a transcript, which are about separate matters; else nothing."""
    if not any(sentence.speaker for sentence in sentences):
        return []
    starts = [
        index
        for index, (before, sentence) in enumerate(pairwise(sentences), start=1)
        if sentence.kind == "heading" and before.speaker
    ]
    return _between(0, starts, len(sentences)) if starts else []


def divide(sentences: Sequence[Sentence], span: range, count: int) -> list[range]:
    """Up to `count` runs of about equal length, cut at a heading or paragraph if one is near."""
    if count <= 1:
        return [span]
    ends = list(accumulate(len(sentences[index].text) for index in span))
    reach = max(1, len(span) // count // 4)

    def unevenness(index: int, ideal: int) -> tuple[bool, bool, int]:
        before, sentence = sentences[index - 1], sentences[index]
        opens_section = sentence.kind == "heading" and before.kind != "heading"
        opens_paragraph = sentence.paragraph != before.paragraph and before.kind != "heading"
        return not opens_section, not opens_paragraph, abs(index - ideal)

    cuts = set()
    for part in range(1, count):
        ideal = span.start + bisect_left(ends, ends[-1] * part / count)
        near = range(max(span.start + 1, ideal - reach), min(span.stop, ideal + reach + 1))
        if near:
            cuts.add(min((unevenness(index, ideal), index) for index in near)[1])
    return _between(span.start, sorted(cuts), span.stop)


def characters(sentences: Sequence[Sentence], span: range) -> int:
    return sentences[span[-1]].end - sentences[span[0]].start


def _between(start: int, cuts: list[int], stop: int) -> list[range]:
    return [range(*pair) for pair in pairwise([start, *cuts, stop])]
