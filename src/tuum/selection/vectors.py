"""Sentences as sparse tf-idf vectors. Similarities cost one pass, as no pair is ever formed."""

import numpy as np

from tuum.text.terms import Flags, Reals, Terms, total

_WALK_STEPS = 8
_DAMPING = 0.85


class Vectors:
    def __init__(self, terms: Terms) -> None:
        self._size = len(terms.lengths)
        roots = int(terms.word_root.max(initial=0)) + 1
        cells, counts = np.unique(terms.word_sentence * roots + terms.word_root, return_counts=True)
        self._rows, self._columns = np.divmod(cells, roots)
        self.sentence_frequency = np.bincount(self._columns, minlength=roots)
        # Short words are mostly grammar, which helps where a language lists no stop words.
        substance = np.minimum(terms.word_letters / 5, 1) * ~terms.word_is_stop
        occurrences = np.maximum(np.bincount(terms.word_root, minlength=roots), 1)
        self.substance = total(terms.word_root, substance, roots) / occurrences
        self.weight = np.log1p(self._size / np.maximum(self.sentence_frequency, 1)) * self.substance
        values = (1 + np.log(counts)) * self.weight[self._columns]
        norms = np.sqrt(total(self._rows, values**2, self._size))
        self._values = values / np.maximum(norms, 1e-9)[self._rows]

    def similarity_sum(self, weights: Reals | Flags) -> Reals:
        """Each sentence's cosines with all the others, weighted and summed."""
        weighted = self._values * weights[self._rows]
        others = total(self._columns, weighted)[self._columns] - weighted
        return np.maximum(total(self._rows, self._values * others, self._size), 0)

    def closeness(self, weights: Reals | Flags) -> Reals:
        """Cosine with the centroid of the weighted sentences."""
        centroid = total(self._columns, self._values * weights[self._rows])
        return self.similarity_sum(weights) / max(float(np.sqrt((centroid**2).sum())), 1e-9)

    def centrality(self) -> Reals:
        """Continuous LexRank: where a walk from sentence to similar sentence settles. Mean 1."""
        rank = np.ones(self._size)
        degree = np.maximum(self.similarity_sum(rank), 1e-6)
        for _ in range(_WALK_STEPS):
            rank = 1 - _DAMPING + _DAMPING * self.similarity_sum(rank / degree)
        return rank
