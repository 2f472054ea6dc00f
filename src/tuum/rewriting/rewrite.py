"""An abstractive summary. Its cost follows its own length, not the document's."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import zip_longest

from tuum.engines.seams import Request, WindowTooLargeError, Writer
from tuum.errors import InputError
from tuum.job import Job
from tuum.languages import Language
from tuum.rewriting.strategies import STRATEGIES
from tuum.rewriting.windows import fits_at_once
from tuum.rewriting.writing import Assignment, Ready
from tuum.selection.parts import characters, divide
from tuum.selection.picking import Topic
from tuum.selection.repeats import Repeats
from tuum.selection.selector import Selector
from tuum.summary import Point
from tuum.text.words import count_words

_SMALLEST_PART_CHARACTERS = 900
# Writing that leaves more than this share of the words asked for is made up with quotations.
_LARGEST_SHORTFALL = 0.25


class Rewriting:
    def __init__(self, job: Job, writer: Writer) -> None:
        self._job, self._writer = job, writer
        # A model that can read the document at once writes its own length, unless one is asked.
        is_bound = job.options.words is not None or job.foci
        self._is_free = not is_bound and fits_at_once(job.document.sentences, writer)
        is_one_window = self._is_free or job.options.strategy == "whole"
        # A length that was asked for should be filled; the default is only a ceiling.
        count = int(job.words / writer.usual_words + (0.6 if job.options.words else 0))
        self._topics = job.foci or _parts(job.selector, 1 if is_one_window else count)

    @cached_property
    def assignment(self) -> Assignment:
        job, topics = self._job, self._topics
        strategy = STRATEGIES[job.options.strategy or "select"]
        windows = [strategy(job.selector, topic, self._writer) for topic in topics]
        share = None if self._is_free else max(1, job.words // len(topics))
        return Assignment(windows, job.document.language, share)

    def points(self, ready: Ready | None = None) -> list[Point]:
        """No points at all, if nothing that the model wrote is sound."""
        job, topics = self._job, self._topics
        ceiling = count_words(job.document.text) if self._is_free else job.words
        kept = _within(self._written(ready), ceiling, job.selector.picker.language)
        points = [point for one in kept for point in one]
        room = job.words - sum(count_words(point.text) for point in points)
        wanting = [topic for topic, one in zip(topics, kept, strict=True) if not one]
        if job.options.words and room > job.words * _LARGEST_SHORTFALL:
            wanting = topics
        for quotation in job.selector.extract(wanting, room, said=points) if points else ():
            _insert_in_order(points, quotation, [topic.group for topic in topics])
        return points

    def _written(self, ready: Ready | None) -> list[list[Point]]:
        while True:
            try:
                return self.assignment.points(self._writer, ready)
            except WindowTooLargeError:
                # The writer's window shrinks by a third each time, and ends in an error.
                vars(self).pop("assignment", None)


def write_ahead(rewritings: Sequence[Rewriting], writer: Writer) -> Ready:
    """Several documents' windows together. What fails here is left for its own turn."""
    requests: list[Request] = []
    for rewriting in rewritings:
        with suppress(InputError):
            requests += rewriting.assignment.requests.values()
    with suppress(InputError):
        return dict(zip(requests, writer.write(requests), strict=True))
    return {}


def _parts(selector: Selector, count: int) -> list[Topic]:
    sentences, whole = selector.document.sentences, selector.whole
    most = characters(sentences, whole) // _SMALLEST_PART_CHARACTERS
    return selector.topics(divide(sentences, whole, min(count, most)))


def _within(candidates: list[list[Point]], room: int, language: Language) -> list[list[Point]]:
    """Every window's first sentence comes before any window's second."""
    kept: list[list[Point]] = [[] for _ in candidates]
    repeats = {point.group: Repeats(language) for points in candidates for point in points}
    for place, row in enumerate(zip_longest(*candidates)):
        for points, point in zip(kept, row, strict=True):
            if point is None or count_words(point.text) > room:
                continue
            lost_antecedent = len(points) < place and language.dangling.begin(point.text)
            if not lost_antecedent and repeats[point.group].add(point.text):
                points.append(point)
                room -= count_words(point.text)
    return kept


def _insert_in_order(points: list[Point], new: Point, groups: list[str | None]) -> None:
    def place(point: Point) -> tuple[int, int]:
        return groups.index(point.group), point.sources[0].start

    earlier = [index for index, point in enumerate(points, start=1) if place(point) < place(new)]
    points.insert(max(earlier, default=0), new)
