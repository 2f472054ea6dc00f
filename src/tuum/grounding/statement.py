"""A sentence as the checks see it: words in clauses, with each number read as one word."""

import re
from dataclasses import dataclass

from tuum.grounding.numbers import DIGITS, combine, read_digits, read_spelled
from tuum.languages import Language
from tuum.text.words import split_words, stem_words

_PIECE = re.compile(
    rf"(?P<digits>{DIGITS})(?:-?[^\W\d]{{1,7}}\b)?|(?P<pause>[,;:()\[\]–—，、；]| - )|(?P<percent>%)"
    r"|(?P<words>[^\d\s,;:()\[\]–—，、；%]+)"
)
_CONTRACTION = re.compile(r"n['’]t\b")
_KEY_LETTERS = 5


@dataclass(slots=True)
class Word:
    text: str
    lower: str
    key: str  # the same for a word's forms, and for a number however it is written
    clause: int
    is_content: bool
    values: frozenset[float] = frozenset()  # a number's possible readings

    @property
    def is_capitalised(self) -> bool:
        return self.text[0].isupper()


def analyse(text: str, language: Language) -> list[Word]:
    pieces: list[tuple[str, int, frozenset[float]]] = []
    clause = 0
    for match in _PIECE.finditer(_CONTRACTION.sub(" not", text)):
        if match["pause"]:
            clause += 1
        elif match["digits"]:
            pieces += [(part, clause, values) for part, values in read_digits(match["digits"])]
        else:
            for word in ["%"] if match["percent"] else split_words(match["words"]):
                clause += word.lower() in language.clause_openers
                pieces.append((word, clause, read_spelled(word.lower(), language)))

    words: list[Word] = []
    stems = stem_words([piece[0].lower() for piece in pieces], language.code)
    for (piece, clause, values), stem in zip(pieces, stems, strict=True):
        last = words[-1] if words and words[-1].clause == clause else None
        if last and values and not piece[0].isdigit() and (joint := combine(last.values, values)):
            piece, values = f"{words.pop().text} {piece}", joint
        lower = piece.lower()
        is_grammar = lower in language.stop_words or lower in language.negations
        key = f"{max(values):.12g}" if values else stem[:_KEY_LETTERS]
        is_content = not is_grammar and (bool(values) or len(lower) > 2 or not lower.isascii())
        words.append(Word(piece, lower, key, clause, is_content, values))
    return words
