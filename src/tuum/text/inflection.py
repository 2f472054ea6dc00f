"""Whether two spellings can be forms of one word. Stemmers are poor at names."""

from functools import lru_cache

from tuum.languages import Language

_SHORTEST_BASE = 3
_LONGEST_UNKNOWN_ENDING = 3


def are_forms_of_one_word(first: str, second: str, language: Language) -> bool:
    """In Estonian: true of `tamm`, `tammele` and of `kiik`, `kiige`; not of `jaan`, `jaak`."""
    if first[:_SHORTEST_BASE] != second[:_SHORTEST_BASE]:
        return False
    if language.endings:
        return not _bases(first, language).isdisjoint(_bases(second, language))
    shared = [*map(str.__eq__, first, second), False].index(False)
    shorter, longer = sorted((len(first), len(second)))
    return (
        shared >= shorter - (shorter > 4) - (shorter > 6)
        and longer - shared <= _LONGEST_UNKNOWN_ENDING
    )


@lru_cache(maxsize=2**14)
def _bases(word: str, language: Language) -> frozenset[str]:
    bases = {word.removesuffix(ending) for ending in ("", *language.endings)}
    bases |= {base[:-1] for base in bases if base[-1:] in language.stem_vowels}
    bases |= {
        base.removesuffix(strong) + weak
        for base in bases
        for strong, weak in language.stem_changes
        if base.endswith(strong)
    }
    return frozenset(base for base in bases if len(base) >= _SHORTEST_BASE or base == word)
