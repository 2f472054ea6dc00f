"""A sentence as the checks see it: words in clauses, with each number read as one word."""

import re
from dataclasses import dataclass

from tuum.grounding.numerals import DIGITS, combine, read_digits, read_spelled
from tuum.languages import Language
from tuum.text.words import split_words, stem_words

_PIECE = re.compile(
    rf"(?P<digits>{DIGITS})(?:-?(?P<suffix>[^\W\d]{{1,7}})\b)?"
    r"|(?P<pause>[,;:()–—，、；]| - )|(?P<percent>%)"
    r"|(?P<words>[^\d\s,;:()\[\]–—，、；%]+)"
)
_CONTRACTION = re.compile(r"n['’]t\b")
_KEY_LETTERS = 5
_MONEY_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9}


@dataclass(slots=True)
class Word:
    text: str
    lower: str
    key: str  # the same for a word's forms, and for a number however it is written
    clause: int
    is_content: bool
    values: frozenset[float]  # a number's possible readings
    is_asked: bool  # it stands in a question

    @property
    def is_capitalised(self) -> bool:
        return self.text[0].isupper()

    def resembles(self, other: "Word") -> bool:
        """The same word, or a part of the same compound."""
        if self.key == other.key or self.values or other.values:
            return self.key == other.key or bool(self.values & other.values)
        short, long = sorted((self, other), key=lambda word: len(word.lower))
        return len(short.key) >= 4 and short.key in long.lower


def analyse(text: str, language: Language) -> list[Word]:
    pieces: list[tuple[str, int, frozenset[float]]] = []
    clause = 0
    text = _CONTRACTION.sub(" not", text)
    for match in _PIECE.finditer(text):
        if match["pause"]:
            clause += match["pause"] != "–" or text[match.start() - 1].isspace()  # not 5–7
        elif match["digits"]:
            scale = _scale(match, language)
            for part, values in read_digits(match["digits"]):
                written = part if scale == 1 else match[0]
                pieces.append((written, clause, frozenset(round(v * scale, 6) for v in values)))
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
        words.append(Word(piece, lower, key, clause, is_content, values, "?" in text[-3:]))
    return words


def _scale(number: re.Match[str], language: Language) -> float:
    """Of `5bn` and `£5m`. Any other letters after digits are an ending or a unit."""
    suffix = (number["suffix"] or "").lower()
    is_money = number.string.endswith(tuple("£$€"), 0, number.start())
    scale = language.numbers.get(suffix) or (_MONEY_SCALES.get(suffix, 1) if is_money else 1)
    return scale if scale >= 1000 else 1
