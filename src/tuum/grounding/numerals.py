"""Reads numbers, in digits or in words."""

import re
from functools import cache

from tuum.languages import Language

DIGITS = r"\d{1,3}(?: \d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*"

_GROUPED = re.compile(r"(\d{1,3}([.,])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_MARK = re.compile("[.,]")


def read_digits(text: str) -> list[tuple[str, frozenset[float]]]:
    """`1,200` is 1200 or 1.2. A date such as `31.12.2026` is three numbers."""
    parts = _MARK.split("".join(text.split()))
    readings = {float(".".join(parts))} if len(parts) <= 2 else set()
    if grouped := _GROUPED.fullmatch(text):
        readings.add(float(f"{_MARK.sub('', grouped[1])}.{grouped[3] or 0}"))
    if readings:
        return [(text, frozenset(readings))]
    return [(part, frozenset([float(part)])) for part in parts]


def read_spelled(word: str, language: Language) -> frozenset[float]:
    """The value of a word made of number words and an ending, as `kahekümnele` is; else none."""
    whole, part = _patterns(language)
    match = whole.fullmatch(word)
    if not match:
        return frozenset()
    first, *rest = (language.numbers[found] for found in part.findall(match[1]))
    if first < 0:  # a part that only adds, such as "-teen"
        return frozenset()
    value = frozenset([float(first)])
    for number in rest:
        value = frozenset(v - number for v in value) if number < 0 else combine(value, {number})
    return value


def combine(before: frozenset[float], after: frozenset[float] | set[float]) -> frozenset[float]:
    """`2 million` multiplies and `twenty five` adds. Nothing, if they are two numbers."""
    joint = set()
    for first in before:
        for second in after:
            if second >= 1000 or (second in (10, 100) and first < 10):
                joint.add(round(first * second, 6))
            elif (
                20 <= first < 1000 and second < first and first % (10 if second < 10 else 100) == 0
            ):
                joint.add(first + second)
    return frozenset(joint)


@cache
def _patterns(language: Language) -> tuple[re.Pattern[str], re.Pattern[str]]:
    part = "|".join(sorted(language.numbers, key=len, reverse=True)) or "(?!)"
    vowel = "|".join(language.stem_vowels)
    units = [rf"{unit}\w*" for unit in language.units]
    ending = "|".join([*language.endings, *units]) if language.compounds else ""
    return re.compile(f"((?:{part})+)(?:{vowel})?(?:{ending})?"), re.compile(part)
