"""What a summary shows, in what order, whichever format then spells it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from tuum.document import Sentence
from tuum.summary import Point, Summary

Style = Literal["bullets", "paragraph"]


class Run(NamedTuple):
    text: str
    role: Literal["plain", "speaker", "citation", "good", "bad"] = "plain"


class Line(NamedTuple):
    role: Literal["title", "heading", "bullet", "paragraph", "note"]
    runs: list[Run]


def lay_out(summary: Summary, style: Style, title: str | None = None) -> Iterator[Line]:
    if title:
        yield Line("title", [Run(title)])
    notes: list[Line] = []
    # A paragraph for each section would be a sentence each, so only groups and agendas get one.
    is_divided = style == "bullets" or any(p.group or p.sources[0].speaker for p in summary.points)
    for heading, group in groupby(summary.points, _heading if is_divided else lambda _: None):
        points = list(group)
        if heading:
            yield Line("heading", [Run(heading)])
        if style == "bullets":
            for point in points:
                citation = Run(f" [{cite(point.sources, heading)}]", "citation")
                yield Line("bullet", [*_said(point, _speaker(point)), citation])
            continue
        runs: list[Run] = []
        for speaker, turn in groupby(points, _speaker):
            for place, point in enumerate(turn):
                mark = f"[{len(notes) + 1}]"
                notes.append(
                    Line("note", [Run(f"{mark} {cite(point.sources, heading)}", "citation")])
                )
                runs += [Run(" " if runs else ""), *_said(point, None if place else speaker)]
                runs.append(Run(f" {mark}", "citation"))
        yield Line("paragraph", runs)
    yield from notes


def cite(sources: Sequence[Sentence], shown_heading: str | None = None) -> str:
    """Where to look, as in `Results, lines 12, 14`."""
    lines = sorted({source.line for source in sources if source.line})
    sections = dict.fromkeys(source.section for source in sources)
    # Under a section's heading, the lines alone are enough.
    named = [] if shown_heading in sections else [name for name in sections if name]
    return ", ".join([*named, f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"])


def _heading(point: Point) -> str | None:
    return point.group or point.sources[0].section


def _speaker(point: Point) -> str | None:
    speakers = {source.speaker for source in point.sources}
    return ", ".join(sorted(filter(None, speakers))) or None


def _said(point: Point, speaker: str | None) -> list[Run]:
    text = point.text.removeprefix(f"{speaker}: ")  # a model may have copied the label
    return [Run(f"{speaker}: ", "speaker"), Run(text)] if speaker else [Run(text)]
