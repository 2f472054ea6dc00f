"""One self-contained HTML page: tables, charts, and the best and worst examples."""

from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template

from tuum.evaluation.results import Results
from tuum.evaluation.tables import LEGEND, score_table, statistics_table

_EXAMPLES = 3
_SHOWN_SOURCE_CHARACTERS = 20_000
_BAR_WIDTH, _ROW_HEIGHT = 250, 38


def html_report(results: Results, title: str) -> str:
    metric = "rouge2" if "rouge2" in results.metrics else results.metrics[0]
    first = results.runs[0]
    order = sorted(range(len(results.pairs)), key=lambda index: -first.scores[index][metric])
    best, worst = order[:_EXAMPLES], order[_EXAMPLES:][-_EXAMPLES:]
    page = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8"))
    return page.substitute(
        title=escape(title),
        signature=escape(results.signature),
        legend=escape(LEGEND),
        tables=_table(score_table(results)) + _table(statistics_table(results)),
        charts="".join(_chart(results, name) for name in results.metrics),
        ranked_by=escape(f"{first.system.name}, by {metric}"),
        best="".join(_example(results, index, metric) for index in best),
        worst="".join(_example(results, index, metric) for index in reversed(worst)),
    )


def _table(rows: list[list[str]]) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(row("td", cells) for cells in rows[1:])
    return f'<div class="wide"><table>{row("th", rows[0])}{body}</table></div>'


def _chart(results: Results, metric: str) -> str:
    estimates = [of_system[metric] for of_system in results.estimates]
    floor = min(0, *(one.low for one in estimates))
    span = max(0, *(one.high for one in estimates)) - floor or 1
    marks = []
    for place, (run, one) in enumerate(zip(results.runs, estimates, strict=True)):
        zero, mean, low, high = ((value - floor) / span * _BAR_WIDTH for value in (0, *one))
        top = place * _ROW_HEIGHT
        marks.append(
            f'<text y="{top + 12}">{escape(run.system.name)}</text>'
            f'<rect x="{min(zero, mean):.1f}" y="{top + 17}" '
            f'width="{abs(mean - zero):.1f}" height="14"/>'
            f'<path d="M{low:.1f} {top + 20}v8m0-4H{high:.1f}m0-4v8"/>'
            f'<text x="{high + 6:.1f}" y="{top + 29}">{one.mean * 100:.1f}</text>'
        )
    box = f"0 0 {_BAR_WIDTH + 45} {len(estimates) * _ROW_HEIGHT}"
    svg = f'<svg viewBox="{box}" role="img" aria-label="{escape(metric)}">{"".join(marks)}</svg>'
    return f"<figure><figcaption>{escape(metric)}</figcaption>{svg}</figure>"


def _example(results: Results, index: int, metric: str) -> str:
    pair = results.pairs[index]
    columns = [("Reference", text) for text in pair.references] + [
        (f"{run.system.name}: {run.scores[index][metric] * 100:.1f}", run.summaries[index])
        for run in results.runs
    ]
    cards = "".join(
        f"<div><h4>{escape(name)}</h4><p>{escape(text)}</p></div>" for name, text in columns
    )
    label = "The source" if len(pair.text) <= _SHOWN_SOURCE_CHARACTERS else "The source's beginning"
    source = escape(pair.text[:_SHOWN_SOURCE_CHARACTERS])
    return (
        f'<h3>{escape(str(pair.id))}</h3><div class="cards">{cards}</div>'
        f"<details><summary>{label}</summary><p>{source}</p></details>"
    )
