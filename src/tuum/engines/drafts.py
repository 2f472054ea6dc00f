"""Guesses the next tokens by copying from the source, as summaries mostly do."""

from collections import defaultdict
from collections.abc import Sequence

# By the number of tokens that match the source: the longer the match, the further it tends to run.
_DRAFT_LENGTHS = (0, 3, 7, 11, 11, 15)


class Drafter:
    def __init__(self, source: Sequence[int]) -> None:
        self._source = list(source)
        self._places: defaultdict[int, list[int]] = defaultdict(list)
        for place, token in enumerate(source):
            self._places[token].append(place)
        self._last_place = 0

    def propose(self, written: Sequence[int]) -> tuple[list[int], int]:
        """What follows the source's longest match for the end of `written`; how much to try."""
        places = self._places.get(written[-1])
        if not places:
            return [], 0
        # Of equal matches, the first after the last copy: a summary moves forward through a text.
        matched, _, place = max(
            (self._match_length(written, place), place >= self._last_place, -place)
            for place in places
        )
        if matched > 1:
            self._last_place = -place
        following = self._source[1 - place : 1 - place + _DRAFT_LENGTHS[-1]]
        return following, _DRAFT_LENGTHS[min(matched, len(_DRAFT_LENGTHS) - 1)]

    def _match_length(self, written: Sequence[int], place: int) -> int:
        length, longest = 1, min(len(written), place + 1, 12)
        while length < longest and written[-1 - length] == self._source[place - length]:
            length += 1
        return length
