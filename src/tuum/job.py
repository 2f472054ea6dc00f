"""One document on its way to a summary: what was asked, and what was found for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from tuum.document import Document
from tuum.errors import OptionError
from tuum.languages import language_code
from tuum.readers.decoding import clean_text
from tuum.selection.picking import Topic
from tuum.selection.ranker import Ranker
from tuum.selection.selector import Selector
from tuum.summary import Point, Summary
from tuum.text.words import count_words

STRATEGIES = ("select", "map-reduce", "whole")

_LEAST_WORDS_FOR_A_FOCUS = 45


@dataclass(frozen=True)
class Options:
    """What may differ from one document to the next."""

    words: int | None = None
    lang: str | None = None
    focus: str | Sequence[str] | None = None
    strategy: str | None = None

    def __post_init__(self) -> None:
        check_count("words", self.words)
        if self.strategy not in (None, *STRATEGIES):
            raise OptionError(f"strategy is one of {', '.join(STRATEGIES)}, not {self.strategy!r}.")
        if self.lang is not None:
            language_code(self.lang)
        if not all(self.foci):
            raise OptionError("A focus cannot be empty; give a topic or a question.")

    @property
    def foci(self) -> list[str]:
        given = [self.focus] if isinstance(self.focus, str) else self.focus or []
        return list(dict.fromkeys(" ".join(clean_text(focus).split()) for focus in given))


class Job:
    def __init__(
        self, document: Document, options: Options, ranker: Ranker, model: str | None
    ) -> None:
        self.document, self.options, self.model = document, options, model
        self.selector = Selector(document, ranker)
        found = {focus: self.selector.about(focus) for focus in options.foci}
        self._unfound = [focus for focus, topic in found.items() if not topic]
        self.foci = [topic for topic in found.values() if topic]
        self.has_subject = bool(self.foci) or not found
        self.words = options.words or default_words(document, len(self.foci))

    def summary(self, written: list[Point] | None = None) -> Summary:
        """Of what a model has written; or of quotations, if there is no model or nothing sound."""
        messages = [f"Nothing was found about “{focus}”." for focus in self._unfound]
        points = (written or self._quotations()) if self.has_subject else []
        if self.model and points and all(point.kind == "extracted" for point in points):
            messages.append("The model could not shorten this soundly, so it is quoted.")
        messages += _shortfalls(points, self.foci, self.options.words)
        return Summary(tuple(points), self.document.language, self.model, tuple(messages))

    def _quotations(self) -> list[Point]:
        topics = self.foci or self.selector.parts(self.words)
        if points := self.selector.extract(topics, self.words):
            return points
        topic, index = self.selector.picker.best(topics, self.words)
        return [Point.quoting(self.document.sentences[index], topic.group)]


def default_words(document: Document, foci: int = 0) -> int:
    """About 60 words for a page, 130 for ten pages, 230 for a day's debate, 630 for a book."""
    return max(25, round(7 * count_words(document.text) ** 0.34), foci * _LEAST_WORDS_FOR_A_FOCUS)


def check_count(name: str, value: int | None, most: int | None = None) -> None:
    if value is not None and (type(value) is not int or not 1 <= value <= (most or value)):
        span = f"from 1 to {most}" if most else "of 1 or more"
        raise OptionError(f"{name} must be a whole number {span}, not {value!r}.")


def _shortfalls(points: list[Point], foci: list[Topic], words: int | None) -> list[str]:
    messages = []
    if words and (length := sum(count_words(point.text) for point in points)) > words:
        messages.append(f"No whole sentence fits in {words} words; the best one has {length}.")
    groups = {point.group for point in points}
    missing = (topic.group for topic in foci if topic.group not in groups)
    return messages + [f"There was no room for “{name}”; ask for more words." for name in missing]
