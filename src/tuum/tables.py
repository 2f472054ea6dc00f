"""Tables of documents or pairs, as batches, evaluation and training all read them."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from tuum.errors import InputError
from tuum.limits import MAX_DOCUMENT_BYTES
from tuum.readers.decoding import detect_encoding, open_input

TEXT_COLUMNS = ("text", "article", "document", "dialogue")
SUMMARY_COLUMNS = ("summary", "highlights", "abstract")

_SNIFFED_BYTES = 2**22
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: dict[str, Any]
    damage: str | None = None  # why the line could not be read

    def find(self, *names: str) -> Any:
        """The first of these columns that the row has, in any letter case; else None."""
        folded = {name.strip().casefold(): value for name, value in self.cells.items()}
        values = (self.cells.get(name, folded.get(name.casefold())) for name in names)
        return next((value for value in values if value is not None), None)

    def texts(self, names: Sequence[str], option: str | None = None) -> list[str]:
        """A column that holds a text, or a list of them."""
        if self.damage:
            raise InputError(self.damage)
        value = self.find(*names)
        if value is None:
            columns = ", ".join(list(self.cells)[:12]) or "nothing"
            remedy = f"name the column with {option}" if option else "rename the right one"
            raise InputError(f"Line {self.line} has no {names[0]!r} (only {columns}); {remedy}.")
        values = value if isinstance(value, list) and value else [value]
        if not all(isinstance(one, str) for one in values):
            raise InputError(f"In line {self.line}, {names[0]!r} is not text; put it in quotes.")
        return values

    def text(self, names: Sequence[str], option: str | None = None) -> str:
        return "\n".join(self.texts(names, option))

    def document(self, column: str | None) -> str:
        return self.text([column] if column else TEXT_COLUMNS, "--text-column")


class Pair(NamedTuple):
    id: Any
    text: str
    references: list[str]
    language: str | None
    line: int


def read_rows(stream: BinaryIO) -> Iterator[Row]:
    """JSON Lines, one row at a time. A line that cannot be read is a row with `damage`."""
    buffered = io.BufferedReader(stream, _SNIFFED_BYTES)  # type: ignore[type-var]
    lines = io.TextIOWrapper(buffered, detect_encoding(buffered.peek()), "surrogateescape")
    number = found = 0
    try:
        while line := lines.readline(MAX_DOCUMENT_BYTES):
            number += 1
            if len(line) == MAX_DOCUMENT_BYTES:
                raise InputError(
                    f"Line {number} is over {MAX_DOCUMENT_BYTES // 10**6} MB; split it."
                )
            if line.strip():
                found += 1
                yield _parse(number, line)
    except UnicodeDecodeError:
        raise InputError(f"The encoding changes after line {number}; save it as UTF-8.") from None
    if not found:
        raise InputError("The table is empty; give one JSON object on each line.")


def read_pairs(
    path: Path, text_column: str | None = None, summary_column: str | None = None
) -> list[Pair]:
    summary_columns = [summary_column] if summary_column else SUMMARY_COLUMNS
    with open_input(path) as stream:
        return [
            Pair(
                id=row_id(row),
                text=row.document(text_column),
                references=row.texts(summary_columns, "--summary-column"),
                language=row.find("lang"),
                line=row.line,
            )
            for row in read_rows(stream)
        ]


def row_id(row: Row, column: str | None = None) -> Any:
    """The row's own id, or else its line's number."""
    own = row.find(column or "id")
    return row.line if own is None else own


def _parse(number: int, line: str) -> Row:
    if _UNDECODED.search(line):
        return Row(number, {}, f"The encoding is damaged in line {number}; save it as UTF-8.")
    try:
        cells = json.loads(line, strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        cells = None
    if isinstance(cells, dict):
        return Row(number, cells)
    return Row(number, {}, f"Line {number} is not a JSON object; a table has one on each line.")
