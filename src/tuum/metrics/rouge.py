"""ROUGE-N, L, Lsum, S and SU, over Unicode words or exactly as rouge-score computes them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, lru_cache, partial
from itertools import chain
from typing import NamedTuple

from tuum.errors import OptionError, missing_extra
from tuum.languages import language_code
from tuum.metrics.lcs import lcs_length, union_lcs_hits
from tuum.text.detection import detect_language
from tuum.text.words import split_words, stem_words

DEFAULT_METRICS = ("rouge1", "rouge2", "rougeL", "rougeLsum")

_METRIC = re.compile(r"rouge(?:(?P<n>[1-9])|(?P<lcs>L|Lsum)|S(?P<unigrams>U)?(?P<gap>\d+|\*)?)")
_ASCII_WORD = re.compile("[a-z0-9]+")


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float


class _Text(NamedTuple):
    lines: list[list[str]]
    words: list[str]


def rouge(
    reference: str | Sequence[str],
    candidate: str,
    lang: str | None = None,
    *,
    metrics: Sequence[str] = DEFAULT_METRICS,
    stem: bool | None = None,
    compatible: bool = False,
) -> dict[str, Score]:
    """Scores from 0 to 1. Of several references, each metric takes the one with the best F1.

    `compatible` gives rouge-score's figures, which know only a-z and 0-9. Words are stemmed by
    default, except in that mode. `rougeLsum` takes each line as a sentence.
    """
    references = [reference] if isinstance(reference, str) else list(reference)
    if not references:
        raise OptionError("Give at least one reference.")
    if compatible:
        words_of = _porter_stems if stem else _ascii_words
    elif stem is False:
        words_of = _unicode_words
    else:
        language = language_code(lang) if lang else detect_language(references[0])
        words_of = partial(_unicode_stems, language=language)

    written = _tokenize(candidate, words_of)
    best: dict[str, Score] = {}
    for text in references:
        expected = _tokenize(text, words_of)
        for name in metrics:
            score = _scorer(name)(expected, written)
            if name not in best or score.f1 > best[name].f1:
                best[name] = score
    return best


def _tokenize(text: str, words_of: Callable[[str], list[str]]) -> _Text:
    lines = list(filter(None, map(words_of, text.split("\n"))))
    return _Text(lines, list(chain.from_iterable(lines)))


def _unicode_words(text: str) -> list[str]:
    return split_words(unicodedata.normalize("NFC", text).lower())


def _unicode_stems(text: str, language: str) -> list[str]:
    return stem_words(_unicode_words(text), language)


def _ascii_words(text: str) -> list[str]:
    return _ASCII_WORD.findall(text.lower())


def _porter_stems(text: str) -> list[str]:
    return list(map(_porter_stemmer(), _ascii_words(text)))


@cache
def _porter_stemmer() -> Callable[[str], str]:
    """NLTK's variant, which Snowball's does not equal."""
    try:
        from nltk.stem.porter import PorterStemmer
    except ImportError:
        raise missing_extra("Stemming as rouge-score does", "train") from None
    stem = PorterStemmer().stem
    return lru_cache(maxsize=2**16)(lambda word: stem(word) if len(word) > 3 else word)


@cache
def _scorer(name: str) -> Callable[[_Text, _Text], Score]:
    metric = _METRIC.fullmatch(name)
    if not metric:
        raise OptionError(
            f"{name!r} is not a ROUGE metric; use rouge1 to rouge9, rougeL, rougeLsum, "
            "rougeS4 or rougeSU4 (with any gap, or none)."
        )
    if metric["lcs"]:
        return _whole_lcs if metric["lcs"] == "L" else _summary_lcs
    if metric["n"]:
        return partial(_overlap, partial(ngrams, size=int(metric["n"])))
    gap = int(metric["gap"]) if (metric["gap"] or "").isdigit() else None
    return partial(_overlap, partial(_skip_bigrams, gap=gap, unigrams=bool(metric["unigrams"])))


def ngrams(words: list[str], size: int) -> Iterable[Hashable]:
    return words if size == 1 else zip(*[words[at:] for at in range(size)], strict=False)


def _skip_bigrams(words: list[str], gap: int | None, unigrams: bool) -> Iterable[Hashable]:
    distances = range(1, len(words) if gap is None else min(gap + 2, len(words)))
    pairs = chain.from_iterable(zip(words, words[far:], strict=False) for far in distances)
    # ROUGE-1.5.5, the source of published SU figures, leaves out the last word's unigram.
    return chain(pairs, words[:-1]) if unigrams else pairs


def _overlap(
    units: Callable[[list[str]], Iterable[Hashable]], reference: _Text, candidate: _Text
) -> Score:
    expected, written = Counter(units(reference.words)), Counter(units(candidate.words))
    hits = sum([min(expected[unit], written[unit]) for unit in expected.keys() & written.keys()])
    return _score(hits, expected.total(), written.total())


def _whole_lcs(reference: _Text, candidate: _Text) -> Score:
    hits = lcs_length(reference.words, candidate.words)
    return _score(hits, len(reference.words), len(candidate.words))


def _summary_lcs(reference: _Text, candidate: _Text) -> Score:
    hits = union_lcs_hits(reference.lines, candidate.lines)
    return _score(hits, len(reference.words), len(candidate.words))


def _score(hits: int, reference_units: int, candidate_units: int) -> Score:
    if not hits:
        return Score(0.0, 0.0, 0.0)
    precision, recall = hits / candidate_units, hits / reference_units
    return Score(precision, recall, 2 * precision * recall / (precision + recall))
