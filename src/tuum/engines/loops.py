"""Recognises, at the end of a text being written, that the model has begun to loop."""

import re
from itertools import pairwise

from tuum.text.words import split_words

_STOP = "_"  # stands for a sentence's end in a list of words
_SENTENCE_END = re.compile(r"[.!?]+(?!\S)|[。！？\n]")
_STUTTER = re.compile(r"(\D{1,12}?)\1{4,}$|(\d{1,4}?)\2{11,}$")
_LONGEST_TERM_WORDS = 7
_SHORTEST_REPEATED_SENTENCE_WORDS = 3
_LONGEST_COUNT = 3


class LoopDetector:
    """A name or term may recur, and so may whatever recurs in the source."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._source_words = _phrase(_words(source))

    def is_looping(self, text: str, is_complete: bool) -> bool:
        stutter = _STUTTER.search(text[-64:])
        if stutter and stutter[0] not in self._source:
            return True
        words = _words(text)
        if not is_complete and text[-1:].isalnum():
            words.pop()  # the next token may lengthen it
        return self._stammers(words) or self._repeats(words) or self._counts(words)

    def _stammers(self, words: list[str]) -> bool:
        """A phrase twice in a row, or a word three times."""
        for size in range(1, len(words) // 2 + 1):
            if words[-1] == words[-1 - size]:
                run = words[-size:] * (3 if size == 1 else 2)
                if words[-len(run) :] == run and _phrase(run) not in self._source_words:
                    return True
        return False

    def _repeats(self, words: list[str]) -> bool:
        """A whole sentence again, or more words than a name or term has."""
        written = _phrase([_STOP, *words])
        if words[-1:] == [_STOP]:
            sentence = written.split(f" {_STOP} ")[-2]
            is_long = sentence.count(" ") + 1 >= _SHORTEST_REPEATED_SENTENCE_WORDS
            if is_long and f" {_STOP} {sentence} {_STOP} " in written[: -len(sentence) - 2]:
                return True
        tail = _phrase(words[-_LONGEST_TERM_WORDS - 1 :])
        return written.count(tail) > max(1, min(2, self._source_words.count(tail)))

    def _counts(self, words: list[str]) -> bool:
        """Numbers that go up by one, as in `22, 23, 24, 25`."""
        if not words or not words[-1].isdecimal():
            return False
        tail = words[-3 * _LONGEST_COUNT - 1 :]
        places = [at for at, word in enumerate(tail) if word.isdecimal()][-_LONGEST_COUNT - 1 :]
        steps = [int(tail[after]) - int(tail[before]) for before, after in pairwise(places)]
        is_count = steps == [1] * _LONGEST_COUNT
        return is_count and any(_phrase([tail[at]]) not in self._source_words for at in places)


def _words(text: str) -> list[str]:
    return split_words(_SENTENCE_END.sub(f" {_STOP} ", text.lower()))


def _phrase(words: list[str]) -> str:
    return f" {' '.join(words)} "
