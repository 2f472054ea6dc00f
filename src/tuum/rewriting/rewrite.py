"""Has the model write of each window, and keeps what is sound and fits."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from tuum.document import Sentence
from tuum.engines.seams import Request, Writer
from tuum.grounding.evidence import Evidence
from tuum.languages import Language, load_language
from tuum.progress import progress
from tuum.rewriting.windows import Window
from tuum.selection.repeats import Repeats
from tuum.summary import Point
from tuum.text.words import count_words

# Given less than this, a model has nothing to shorten, and invents.
FEWEST_WORDS_TO_REWRITE = 30


def rewrite(
    windows: Sequence[Window], writer: Writer, language: Language, words: int | None
) -> list[list[Point]]:
    """Each window's points, in the model's order. A window too short to rewrite gets none."""
    sizes = [count_words(window.text) for window in windows]
    share = words and max(1, words // len(windows))
    long_enough = [index for index, size in enumerate(sizes) if size >= FEWEST_WORDS_TO_REWRITE]
    requests = [Request(windows[index].text, language.code, share) for index in long_enough]
    points: list[list[Point]] = [[] for _ in windows]
    with progress("Writing", total=len(requests)) as bar:
        for index, sentences in zip(long_enough, writer.write(requests), strict=True):
            window = windows[index]
            points[index] = [
                *ground(sentences, window.sentences, language.code, window.topic.group)
            ]
            bar.update()
    return _within(points, min(words or sum(sizes), sum(sizes)), language)


def ground(
    written: list[str], sources: Sequence[Sentence], language: str, group: str | None = None
) -> Iterator[Point]:
    """A sentence that fails its check gives way to its best source; with none, it is dropped."""
    evidence = Evidence(sources, load_language(language))
    for finding in map(evidence.check, written):
        if finding.supported:
            cited = tuple(sorted(finding.sources))
            yield Point(" ".join(finding.text.split()), "generated", cited, group)
        elif finding.sources:
            yield Point.quoting(finding.sources[0], group)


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
