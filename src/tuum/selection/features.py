"""What the ranker sees of each sentence, and of each pair of adjacent words.

Nothing here depends on a word's spelling, so weights carry over to other languages.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tuum.document import Sentence
from tuum.languages import Language
from tuum.selection.vectors import Vectors
from tuum.text.terms import Flags, Ints, Reals, Terms, distinct, number, total

Features = NDArray[np.float32]  # [sentences or pairs, features]

_SLICES = 10
_LONG_TURN_WORDS = 120
_QUOTES = '"„“”«»「'


class Passage:
    """Sentences that are ranked against each other: a document, or one part of a long one."""

    def __init__(self, sentences: Sequence[Sentence], language: Language) -> None:
        self.sentences = sentences
        self.language = language
        self.terms = Terms((sentence.text for sentence in sentences), language)
        self.is_heading = np.array([sentence.kind == "heading" for sentence in sentences])
        self.speakers = number([sentence.speaker for sentence in sentences])
        self.word_count = max(1, len(self.terms.word_form))

    @cached_property
    def vectors(self) -> Vectors:
        return Vectors(self.terms)

    @cached_property
    def sentence_features(self) -> Features:
        content = self._content()
        relative = [_standardized(column) for column in content]
        columns = [*self._place(), *self._surface(), *content, *relative, *self._genre]
        return _stack(columns, len(self.sentences))

    def pair_features(self, sentence_scores: Reals) -> Features:
        """A row for each distinct pair of stems. `sentence_scores` have a mean of 1."""
        terms = self.terms
        pairs, where = terms.pair_ids, terms.pair_sentence
        first = terms.pair_starts[np.unique(pairs, return_index=True)[1]]
        count = np.bincount(pairs)
        best = np.zeros(len(count))
        np.maximum.at(best, pairs, sentence_scores[where])
        scored = total(pairs, sentence_scores[where])
        columns = [
            np.log(count),
            np.log(best),
            np.log(scored),
            np.log(scored / count),
            np.log(distinct(pairs, self._word_slice[terms.pair_starts])),
            np.log(distinct(pairs, self.speakers[where])),
            np.log1p(first),
            np.log1p(terms.word_place[first]),
            first / self.word_count,
            total(pairs, self.is_heading[where]) > 0,
            np.log1p(total(pairs, self._is_in_key_section[where])),
            np.log1p(total(pairs, self._has_cue[where])),
            np.log(distinct(pairs, self._paragraphs[where])),
        ]
        stems = terms.word_stem
        stem_count = np.bincount(stems)[stems]
        stem_scored = total(stems, sentence_scores[terms.word_sentence])[stems]
        stem_slices = distinct(stems, self._word_slice)[stems]
        for word in (first, first + 1):
            columns += [
                np.log(stem_count[word]),
                np.log(stem_scored[word]),
                stem_slices[word] / _SLICES,
                np.log(terms.word_letters[word]),
                terms.word_is_stop[word],
                terms.word_is_name[word],
                terms.word_is_number[word],
                self._word_is_chatter[word],
                self._word_is_own[word],
                self._word_is_cue[word] | self._word_is_formal[word],
            ]
        return _stack([*columns, *self._genre], len(count))

    def _place(self) -> list[ArrayLike]:
        lengths = self.terms.lengths * ~self.is_heading
        before = np.cumsum(lengths) - lengths
        columns: list[ArrayLike] = [np.log1p(before), before / self.word_count]
        columns += [np.exp(-before / 60), np.log1p(self.word_count - before - lengths)]

        turns = np.cumsum(np.diff(self.speakers, prepend=self.speakers[0]) != 0)
        sections = np.cumsum(self.is_heading) - self.is_heading[0]
        for groups in (self._paragraphs, turns, sections):
            sizes = total(groups, lengths)
            into = before - (np.cumsum(sizes) - sizes)[groups]
            left = sizes[groups] - into - lengths
            columns += [np.log1p(sizes[groups]), np.log1p(into), np.log1p(left), np.log1p(groups)]

        is_long = total(turns, lengths) > _LONG_TURN_WORDS
        spoken = total(self.speakers, lengths)
        columns += [
            is_long[turns] / np.maximum(np.cumsum(is_long), 1)[turns],  # 1 in the opening speech
            spoken[self.speakers] / self.word_count,
            np.log1p(spoken / distinct(self.speakers, turns))[self.speakers],
        ]
        return [*columns, self._is_in_key_section]

    def _surface(self) -> list[ArrayLike]:
        terms = self.terms
        texts = [sentence.text for sentence in self.sentences]
        chatter = terms.mean_by_sentence(self._word_is_chatter)
        cues, own = self._cues, self._speaks_of_itself
        return [
            np.log1p(terms.lengths),
            self.is_heading,
            np.log1p(terms.mean_by_sentence(terms.word_letters)),
            terms.mean_by_sentence(terms.word_is_stop),
            terms.mean_by_sentence(terms.word_is_name),
            terms.mean_by_sentence(terms.word_is_number),
            ["?" in text[-3:] for text in texts],
            ["!" in text[-3:] for text in texts],
            [text[-1].isalnum() for text in texts],
            ["(" in text or "[" in text for text in texts],
            np.array([text.count(",") for text in texts]) / (terms.lengths + 1),
            self._is_quoted,
            around(self._is_quoted, 3),
            chatter,
            around(chatter, 3),
            cues,
            around(cues, 2),
            own,
            around(own, 2),
            cues * own,
            np.minimum(terms.sum_by_sentence(self._word_is_formal), 2),
            around(terms.sum_by_sentence(self._word_is_formal), 3),
            terms.sum_by_sentence(self._word_is_own & (terms.word_place < 2)),
        ]

    def _content(self) -> list[Reals]:
        terms, vectors = self.terms, self.vectors
        roots = terms.word_root
        count = np.bincount(roots, minlength=1)
        topical = (np.log(np.maximum(count, 1)) * vectors.substance)[roots]
        density = terms.mean_by_sentence(topical)
        is_first_mention = np.zeros(len(roots), bool)
        is_first_mention[np.unique(roots, return_index=True)[1]] = True
        in_heading = total(roots, self.is_heading[terms.word_sentence])[roots] > 0
        substance = vectors.substance[roots]
        recurrence = np.log(np.bincount(terms.pair_ids))[terms.pair_ids]
        recurrence *= np.minimum(substance[terms.pair_starts], substance[terms.pair_starts + 1])
        before = terms.starts[:-1]
        central = vectors.closeness(np.ones(len(before)))
        return [
            density,
            around(density, 2),
            around(density, 8),
            central,
            around(central, 3),
            np.log(vectors.centrality()),
            vectors.closeness(self.is_heading),
            vectors.closeness(self._has_cue),
            vectors.closeness(before < 60),
            vectors.closeness(before < self.word_count * 0.15),
            vectors.closeness(before > self.word_count * 0.85),
            terms.mean_by_sentence(topical * is_first_mention),
            terms.mean_by_sentence(count[roots] == 1),
            terms.mean_by_sentence(substance * in_heading),
            terms.mean_by_sentence(substance * np.log(distinct(roots, self._word_slice)[roots])),
            terms.mean_by_sentence(topical * terms.word_is_name),
            total(terms.pair_sentence, recurrence, len(before)) / (terms.lengths + 1),
        ]

    @cached_property
    def _genre(self) -> list[ArrayLike]:
        """The same in every row, and kept within the range that training covers."""
        return [
            np.log(np.clip(self.word_count, 300, 15_000)),
            self.speakers.max() > 0,
            bool(self.language.stop_words),
            self.is_heading.sum() > 2,
            min(self._is_quoted.mean(), 0.5),
        ]

    @cached_property
    def _paragraphs(self) -> Ints:
        return number([sentence.paragraph for sentence in self.sentences])

    @cached_property
    def _is_in_key_section(self) -> Flags:
        titles = {sentence.section for sentence in self.sentences}
        key = {title for title in titles if title and self.language.key_sections.occur_in(title)}
        return np.array([sentence.section in key for sentence in self.sentences])

    @cached_property
    def _cues(self) -> Reals:
        return np.minimum(self.terms.sum_by_sentence(self._word_is_cue), 2)

    @cached_property
    def _speaks_of_itself(self) -> Flags:
        return self.terms.sum_by_sentence(self._word_is_own) > 0

    @cached_property
    def _has_cue(self) -> Flags:
        return (self._cues > 0) & self._speaks_of_itself

    @cached_property
    def _is_quoted(self) -> Flags:
        return np.array([any(map(s.text.__contains__, _QUOTES)) for s in self.sentences])

    @cached_property
    def _word_is_chatter(self) -> Flags:
        return self.terms.word_in(self.language.chatter)

    @cached_property
    def _word_is_cue(self) -> Flags:
        return self.terms.word_stem_in(self.language.cues)

    @cached_property
    def _word_is_own(self) -> Flags:
        return self.terms.word_in(self.language.self_references)

    @cached_property
    def _word_is_formal(self) -> Flags:
        return self.terms.word_ends_in(self.language.formal_endings)

    @cached_property
    def _word_slice(self) -> Ints:
        return np.arange(len(self.terms.word_form)) * _SLICES // self.word_count


def _stack(columns: Sequence[ArrayLike], rows: int) -> Features:
    features = np.empty((len(columns), rows), np.float32)
    for row, column in zip(features, columns, strict=True):
        row[:] = column
    return features.T


def _standardized(values: Reals) -> Reals:
    scores: Reals = (values - values.mean()) / (values.std() + 1e-6)
    return scores.clip(-4, 4)


def around(values: Reals | Flags, reach: int) -> Reals:
    """The moving average over `reach` sentences on each side."""
    sums = np.concatenate([[0], np.cumsum(values)])
    places = np.arange(len(values))
    low, high = np.maximum(places - reach, 0), np.minimum(places + reach + 1, len(values))
    averages: Reals = (sums[high] - sums[low]) / (high - low)
    return averages
