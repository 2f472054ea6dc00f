"""Sentences' words as arrays of numbers, for counting in bulk."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from tuum.languages import Language
from tuum.text.words import split_words, stem_words

Ints = NDArray[np.int64]
Reals = NDArray[np.float64]
Flags = NDArray[np.bool_]

_ROOT_LETTERS = 6


class Terms:
    """Arrays named `word_…` have an entry for each running word; `form_…` for each spelling."""

    def __init__(self, texts: Iterable[str], language: Language) -> None:
        self.language = language
        numbering: defaultdict[str, int] = defaultdict(count().__next__)
        forms: list[int] = []
        starts = [0]
        for text in texts:
            forms += map(numbering.__getitem__, split_words(text))
            starts.append(len(forms))
        self.forms = list(numbering)
        self.lower_forms = [form.lower() for form in self.forms]
        self.form_stems = stem_words(self.lower_forms, language.code)
        self.starts: Ints = np.array(starts)  # of each sentence, and the end of the last
        self.lengths: Ints = np.diff(self.starts)
        self.word_form: Ints = np.array(forms, np.int64)
        self.word_sentence: Ints = np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def word_place(self) -> Ints:
        """Within its sentence."""
        return np.arange(len(self.word_form)) - self.starts[self.word_sentence]

    @cached_property
    def word_stem(self) -> Ints:
        return number(self.form_stems)[self.word_form]

    @cached_property
    def word_root(self) -> Ints:
        """Coarser than stems, for the topic: it also joins derivations and unstemmed languages."""
        roots = [stem if stem[-1:].isdigit() else stem[:_ROOT_LETTERS] for stem in self.form_stems]
        return number(roots)[self.word_form]

    @cached_property
    def word_is_stop(self) -> Flags:
        return self.word_in(self.language.stop_words)

    @cached_property
    def word_letters(self) -> Ints:
        return np.array(list(map(len, self.forms)), np.int64)[self.word_form]

    @cached_property
    def word_is_number(self) -> Flags:
        return self._by_form([form[0].isdigit() for form in self.forms])

    @cached_property
    def word_is_name(self) -> Flags:
        """Capitalised, and never written in lower case."""
        known = set(self.forms)
        is_capitalised = self._by_form([lower not in known for lower in self.lower_forms])
        return is_capitalised & ~self.word_is_stop

    @cached_property
    def pair_starts(self) -> Ints:
        """The words that have a next word in their sentence."""
        return np.flatnonzero(self.word_sentence[:-1] == self.word_sentence[1:])

    @cached_property
    def pair_ids(self) -> Ints:
        """For each of `pair_starts`, a number for its two stems."""
        stems = self.word_stem
        keys = stems[self.pair_starts] * len(self.forms) + stems[self.pair_starts + 1]
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def pair_sentence(self) -> Ints:
        return self.word_sentence[self.pair_starts]

    def word_in(self, words: frozenset[str]) -> Flags:
        return self._by_form([lower in words for lower in self.lower_forms])

    def word_ends_in(self, endings: frozenset[str]) -> Flags:
        return self._by_form([lower.endswith(tuple(endings)) for lower in self.lower_forms])

    def word_has_stem(self, stem: str) -> Flags:
        return self._by_form(list(map(stem.__eq__, self.form_stems)))

    def word_stem_in(self, words: Iterable[str]) -> Flags:
        stems = set(stem_words(list(words), self.language.code))
        return self._by_form([stem in stems for stem in self.form_stems])

    def sum_by_sentence(self, word_values: Reals | Ints | Flags) -> Reals:
        return total(self.word_sentence, word_values, len(self.lengths))

    def mean_by_sentence(self, word_values: Reals | Ints | Flags) -> Reals:
        return self.sum_by_sentence(word_values) / np.maximum(self.lengths, 1)

    def _by_form(self, flags: list[bool]) -> Flags:
        return np.array(flags, bool)[self.word_form]


def number(values: Sequence[object]) -> Ints:
    """Equal values get equal numbers, from 0 in order of first appearance."""
    numbering: defaultdict[object, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbering.__getitem__, values), np.int64, len(values))


def total(groups: Ints, values: Reals | Ints | Flags, size: int = 0) -> Reals:
    return np.bincount(groups, values, size).astype(np.float64)


def distinct(groups: Ints, values: Ints) -> Ints:
    """For each group, the number of different values that it occurs with."""
    base = values.max(initial=0) + 1
    keys = np.sort(groups * base + values)
    return np.bincount(keys[np.diff(keys, prepend=-1) > 0] // base)
