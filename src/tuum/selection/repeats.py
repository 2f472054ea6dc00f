"""Keeps a summary from saying a thing twice."""

from itertools import pairwise

from tuum.languages import Language
from tuum.text.words import split_words, stem_words

_REPEATED_SHARE = 0.7


class Repeats:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._said: set[tuple[str, str]] = set()

    def add(self, text: str) -> bool:
        """Notes `text` as said, unless it is a repeat. Returns whether it is new."""
        words = split_words(text.lower())
        stems = ["", *stem_words(words, self._language.code), ""]
        pairs = set(pairwise(stems))
        fresh = pairs - self._said
        # Two clauses that differ only in a sum or a "not" are different statements.
        telling = {
            stem
            for word, stem in zip(words, stems[1:], strict=False)
            if word[0].isdigit() or word in self._language.negations
        }
        differs = any(telling.intersection(pair) for pair in fresh)
        if len(fresh) <= len(pairs) * (1 - _REPEATED_SHARE) and not differs:
            return False
        self._said |= fresh
        return True
