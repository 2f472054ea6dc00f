"""The one way from a document to its summary, for the command line, batches and Python alike."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tuum.document import Document
from tuum.errors import InputError, OptionError
from tuum.languages import language_code, load_language
from tuum.readers import as_document
from tuum.readers.decoding import clean_text
from tuum.selection.picking import Topic
from tuum.selection.ranker import Ranker, default_ranker
from tuum.selection.selector import Selector
from tuum.summary import Point, Summary
from tuum.text.words import count_words

if TYPE_CHECKING:
    from tuum.engines.seams import Writer

Source = str | Path | Document

# Rewriting that leaves more than this share of `words` unused is made up with quotations.
_LARGEST_SHORTFALL = 0.25
_LEAST_WORDS_FOR_A_FOCUS = 45


@dataclass(frozen=True)
class Options:
    """What may differ from one document to the next."""

    words: int | None = None
    lang: str | None = None
    focus: str | Sequence[str] | None = None

    def __post_init__(self) -> None:
        words = self.words
        if words is not None and (type(words) is not int or words < 1):
            raise OptionError(f"words must be a whole number of 1 or more, not {words!r}.")
        if self.lang is not None:
            language_code(self.lang)
        if not all(self.foci):
            raise OptionError("A focus cannot be empty; give a topic or a question.")

    @property
    def foci(self) -> list[str]:
        given = [self.focus] if isinstance(self.focus, str) else self.focus or []
        return list(dict.fromkeys(" ".join(clean_text(focus).split()) for focus in given))


class Summarizer:
    """Loads its model once, when first needed, and is safe to share between threads.

    With no `model` and no `abstractive`, it quotes the document's own sentences.
    `words`, `lang` and `focus` are defaults, which `summarize` can override.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        abstractive: bool = False,
        ranker: str | Path | Ranker | None = None,
        words: int | None = None,
        lang: str | None = None,
        focus: str | Sequence[str] | None = None,
    ) -> None:
        if model == "":
            raise OptionError("The model's name is empty; give a name or a folder.")
        self._model = None if model is None else str(model)
        self._is_abstractive = abstractive or model is not None
        if isinstance(ranker, str | Path):
            ranker = Ranker.load(Path(ranker))
        self._ranker = ranker or default_ranker()
        self._options = Options(words, lang, focus)
        self._writers: dict[str, Writer] = {}
        self._loading = threading.Lock()

    def summarize(self, source: Source, **overrides: Any) -> Summary:
        """A `str` is the text itself; a `Path` is a file."""
        options = replace(self._options, **overrides)
        document = as_document(source, options.lang)
        model = self._model_for(document.language)
        selector = Selector(document, self._ranker)
        found = {focus: selector.about(focus) for focus in options.foci}
        messages = [f"Nothing was found about “{name}”." for name in found if not found[name]]
        topics = [topic for topic in found.values() if topic]
        words = options.words or default_words(document, len(topics))

        points: list[Point] = []
        if topics or not found:
            if model:
                points = _rewritten(selector, topics, self._writer(model), words, options)
                if all(point.kind == "extracted" for point in points):
                    messages.append("The model could not shorten this soundly, so it is quoted.")
            points = points or _extracted(selector, topics or selector.parts(words), words)
            if not points:
                topic, index = selector.picker.best(topics or selector.parts(words), words)
                points = [Point.quoting(document.sentences[index], topic.group)]
            messages += _shortfalls(points, topics, options.words)
        return Summary(tuple(points), document.language, model, tuple(messages))

    def _model_for(self, language: str) -> str | None:
        if not self._is_abstractive:
            return None
        if model := self._model or load_language(language).default_model:
            return model
        raise InputError(
            f"There is no default model for the language {language!r}; name one with --model, "
            "or leave out --abstractive to have the document quoted."
        )

    def _writer(self, model: str) -> "Writer":
        from tuum.engines.store import load_writer

        with self._loading:
            if model not in self._writers:
                self._writers[model] = load_writer(model)
            return self._writers[model]


def summarize(source: Source, **options: Any) -> Summary:
    """Summarizes a text (a `str`) or a file (a `Path`). Takes the options of `Summarizer`."""
    return Summarizer(**options).summarize(source)


def default_words(document: Document, foci: int = 0) -> int:
    """About 60 words for a page, 130 for ten pages, 230 for a day's debate, 630 for a book."""
    return max(25, round(7 * count_words(document.text) ** 0.34), foci * _LEAST_WORDS_FOR_A_FOCUS)


def _extracted(
    selector: Selector, topics: Sequence[Topic], words: int, said: Sequence[Point] = ()
) -> list[Point]:
    sentences = selector.document.sentences
    return [
        Point.quoting(sentences[index], topic.group)
        for topic, picked in zip(
            topics, selector.picker.pick(topics, words, said=said), strict=True
        )
        for index in picked
    ]


def _rewritten(
    selector: Selector, foci: list[Topic], writer: "Writer", words: int, options: Options
) -> list[Point]:
    from tuum.rewriting.rewrite import rewrite
    from tuum.rewriting.windows import fill_window, fits_at_once, parts_to_rewrite

    is_free = (
        options.words is None and not foci and fits_at_once(selector.document.sentences, writer)
    )
    budget = None if is_free else words
    topics = foci or parts_to_rewrite(selector, budget)
    windows = [fill_window(selector, topic, writer) for topic in topics]
    by_topic = rewrite(windows, writer, selector.picker.language, budget)
    points = [point for points in by_topic for point in points]
    room = words - sum(count_words(point.text) for point in points)
    wanting = [topic for topic, written in zip(topics, by_topic, strict=True) if not written]
    if options.words and room > words * _LARGEST_SHORTFALL:
        wanting = topics
    for quotation in _extracted(selector, wanting, room, said=points) if points else ():
        _insert_in_order(points, quotation, options.foci)
    return points


def _insert_in_order(points: list[Point], new: Point, foci: list[str]) -> None:
    def place(point: Point) -> tuple[int, int]:
        return foci.index(point.group) if point.group else 0, point.sources[0].start

    earlier = [index for index, point in enumerate(points, start=1) if place(point) < place(new)]
    points.insert(max(earlier, default=0), new)


def _shortfalls(points: list[Point], foci: list[Topic], words: int | None) -> list[str]:
    messages = []
    if words and (length := sum(count_words(point.text) for point in points)) > words:
        messages.append(f"No whole sentence fits in {words} words; the best one has {length}.")
    groups = {point.group for point in points}
    missing = (topic.group for topic in foci if topic.group not in groups)
    return messages + [f"There was no room for “{name}”; ask for more words." for name in missing]
