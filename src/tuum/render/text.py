"""Lines as plain text, as Markdown, or wrapped and coloured for a terminal."""

import re
from collections.abc import Callable, Iterable, Iterator

from tuum.render.layout import Line, Run

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN_MARK = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)")
_MARKDOWN_OPENING = re.compile(r"^(?:(?=[-+=#])|(\d+)(?=[.)](?: |$)))")
_WIDEST = 100
_COLOURS = {
    "title": "bold underline",
    "heading": "bold cyan",
    "speaker": "bold",
    "citation": "dim",
    "good": "green",
    "bad": "bold red",
}


def printable(text: str) -> str:
    """On one line, and with nothing that would steer a terminal."""
    return _CONTROL.sub(" ", text)


def as_text(lines: Iterable[Line]) -> str:
    def spell(line: Line) -> str:
        text = printable("".join(run.text for run in line.runs))
        return {"title": f"{text}\n{'=' * len(text)}", "bullet": f"• {text}"}.get(line.role, text)

    return _joined(lines, spell)


def as_markdown(lines: Iterable[Line]) -> str:
    def spell_run(run: Run) -> str:
        text = _MARKDOWN_MARK.sub(r"\\\g<0>", printable(run.text))
        return f"**{text.rstrip()}** " if run.role == "speaker" else text

    def spell(line: Line) -> str:
        text = _MARKDOWN_OPENING.sub(r"\1\\", "".join(map(spell_run, line.runs)))
        return {"title": "# ", "heading": "## ", "paragraph": ""}.get(line.role, "- ") + text

    return _joined(lines, spell)


SPELLINGS = {"text": as_text, "markdown": as_markdown}


def show(lines: Iterable[Line]) -> None:
    """Prints to the terminal."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console()
    console.width = min(console.width, _WIDEST)
    for line in _spaced(lines):
        if line is None:
            console.print()
            continue
        runs = ((printable(run.text), _COLOURS.get(run.role, "")) for run in line.runs)
        text = Text.assemble(*runs, style=_COLOURS.get(line.role, ""))
        if line.role == "bullet":
            hanging = Table.grid(padding=(0, 1))
            hanging.add_column()
            hanging.add_column(overflow="fold")
            hanging.add_row(" •", text)
            console.print(hanging)
        else:
            console.print(text)


def _joined(lines: Iterable[Line], spell: Callable[[Line], str]) -> str:
    return "".join(f"{spell(line) if line else ''}\n" for line in _spaced(lines))


def _spaced(lines: Iterable[Line]) -> Iterator[Line | None]:
    """With None where a blank line goes."""
    previous = None
    for line in lines:
        is_in_list = previous == line.role and line.role in ("bullet", "note")
        if previous not in (None, "heading") and not is_in_list:
            yield None
        yield line
        previous = line.role
