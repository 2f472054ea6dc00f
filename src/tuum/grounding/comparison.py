"""What each check is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tuum.grounding.statement import Word
from tuum.languages import Language

Statement = Sequence[Word]


@dataclass(frozen=True)
class Comparison:
    claim: Statement
    sources: Sequence[Statement]  # the best first
    surroundings: Sequence[Statement]  # the sentences around them, their heading and speaker
    passage: str  # the sources and the sentences around them, as text
    speaker: Statement  # of the best source
    speakers: Statement  # everyone who speaks
    language: Language
    spellings: Callable[[Word], list[str]]  # how the document writes a word's forms, anywhere
