"""Whether two spellings can be forms of one word, where stems do not settle it."""

import re
from os.path import commonprefix

_LONGEST_ENDING = 4
_WEAKENED_ENDING = re.compile("[gbdj]?[aeiu]")


def are_forms_of_one_word(first: str, second: str) -> bool:
    """True of `tamm` and `tammele`, or `kiik` and `kiige`; false of `jaan` and `jaak`."""
    short, long = sorted((first, second), key=len)
    shared = len(commonprefix([short, long]))
    if shared < 3 or len(long) - shared > _LONGEST_ENDING:
        return first == second
    if shared == len(short) or (shared >= 4 and len(short) >= 6 and shared >= len(short) - 2):
        return True
    # A final stop weakens or drops before an ending.
    return any(
        word[shared:] in tuple("kptgbd") and _WEAKENED_ENDING.match(other, shared) is not None
        for word, other in ((short, long), (long, short))
    )
