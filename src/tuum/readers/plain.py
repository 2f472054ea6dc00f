"""Plain text, hard-wrapped or not: lines into headings, paragraphs, list entries and turns."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from tuum.languages import Language
from tuum.readers.blocks import Block
from tuum.readers.headings import mark_headings
from tuum.readers.speakers import carry_speakers, split_turns
from tuum.readers.wrapping import runs_on, wrap_width
from tuum.text.sentences import ends_sentence

_BULLET = re.compile(r"(?:[-*+•◦▪·‣●]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})\))\s+(?=\S)")
_CLAUSE_NUMBER = re.compile(r"(?:§ ?\d+\.?|\d{1,3}(?:\.\d{1,3})*\.|\d{1,2}(?:\.\d{1,3})+)\s+(\w)")
_RULE = re.compile(r"([-=_*~#] ?)\1{2,}+[-=_*~#]?")
_UNDERLINE = re.compile(r"={3,}|-{3,}")


def read_plain(text: str, language: Language) -> list[Block]:
    """The blocks keep what lies between them, so an unwrapped text keeps its offsets."""
    raw_lines = text.split("\n")
    lines = ["" if _RULE.fullmatch(line := raw.strip()) else line for raw in raw_lines]
    blocks: list[Block] = []
    position = block_end = 0
    rows = zip(raw_lines, lines, _continuations(lines), strict=True)
    for number, (raw, line, continues) in enumerate(rows, start=1):
        if line:
            line_start = position + len(raw) - len(raw.lstrip())
            if continues:
                blocks[-1].lines.append(line)
            else:
                bullet = _BULLET.match(line)
                skipped = bullet.end() if bullet else 0
                lead = text[block_end : line_start + skipped]
                blocks.append(Block([line[skipped:]], number, "item" if bullet else "prose", lead))
            block_end = line_start + len(line)
        elif blocks and blocks[-1].first_line == number - 1 and _UNDERLINE.fullmatch(raw.strip()):
            blocks[-1].kind = "prose" if ends_sentence(blocks[-1].lines[0]) else "heading"
        position += len(raw) + 1
    blocks = split_turns(blocks, language)
    mark_headings(blocks, language)
    carry_speakers(blocks)
    if blocks:
        blocks[-1].tail = text[block_end:]
    return blocks


def _continuations(lines: list[str]) -> Iterator[bool]:
    """For each line, whether it goes on with the paragraph of the line above."""
    document_width = wrap_width(lines)
    for has_text, group in groupby(lines, key=bool):
        run = list(group)
        # One pasted passage may be wrapped where the rest is not.
        width = has_text and (document_width or (len(run) > 2 and wrap_width(run)))
        yield False
        for line, after in pairwise(run):
            yield bool(width) and runs_on(line, after, width or 0) and not _opens_entry(line, after)


def _opens_entry(line: str, after: str) -> bool:
    if _BULLET.match(after):
        # A dash or `2)` can also land at the start of a line by chance.
        return (after[0] not in "-(" and after[1] != ")") or not line[-1].isalnum()
    clause = _CLAUSE_NUMBER.match(after)
    return bool(clause and clause[1].isupper() and not line[-1].isalnum())
