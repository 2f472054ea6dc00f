"""Markdown, without its marks."""

import re
from collections.abc import Iterator
from html import unescape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tuum.document import Kind
from tuum.errors import InputError
from tuum.languages import Language
from tuum.limits import MAX_MARKDOWN_NESTING
from tuum.readers.blocks import Block
from tuum.readers.headings import mark_headings
from tuum.readers.speakers import carry_speakers, split_turns

_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n)(?:(?:[\w-]+:|[ #-]).*\n){0,200}?---\n")
_TAG = re.compile(r"<!--.*?(?:-->|$)|<(script|style)\b.*?(?:</\1>|$)|<[^<>]*>", re.DOTALL)
_INLINE_TAG = re.compile(
    r"<!--|</?(?:a|abbr|b|br|code|del|em|font|i|img|ins|kbd|mark|s|small|span|strong|sub|sup|u)\b"
)
_ORDINAL = re.compile(r"^([ \t>*+-]{0,12}\d{1,4})\. (\w)", re.MULTILINE)
_TASK_BOX = re.compile(r"^\[[ xX]\] ")


def read_markdown(text: str, language: Language) -> list[Block]:
    blocks = []
    if front_matter := _FRONT_MATTER.match(text):
        blocks.append(Block(front_matter[0].splitlines()[1:-1], 2, "aside"))
        text = "\n" * front_matter[0].count("\n") + text[front_matter.end() :]
    if language.ordinal_period:  # `2024. aasta eelarve` is no list entry
        text = _ORDINAL.sub(lambda m: m[1] + "\\" * m[2].islower() + f". {m[2]}", text)
    # Indented lines are more often prose than code, and code would go unsummarized.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_MARKDOWN_NESTING}).disable("code")
    blocks += _blocks(parser.enable(["table", "strikethrough"]).parse(text))
    blocks = split_turns([block for block in blocks if any(block.lines)], language)
    if all(block.kind != "heading" for block in blocks):
        mark_headings(blocks, language)
    carry_speakers(blocks)
    if blocks:
        blocks[0].lead = blocks[0].lead.lstrip("\n")
    return blocks


def _blocks(tokens: list[Token]) -> Iterator[Block]:
    open_tags: list[str] = []
    cells: list[str] = []
    line = 1
    for token in tokens:
        line = token.map[0] + 1 if token.map else line
        if token.nesting == 1:
            open_tags.append(token.tag)
            # The parser would drop whatever lies deeper, without a word.
            if len(open_tags) >= MAX_MARKDOWN_NESTING:
                raise InputError(f"Line {line} is nested over {MAX_MARKDOWN_NESTING} levels deep.")
        elif token.nesting == -1:
            if open_tags.pop() == "tr":
                kind: Kind = "aside" if "thead" in open_tags else "item"
                yield Block([" | ".join(filter(None, cells))], line, kind, "\n")
                cells = []
        elif token.type == "inline" and "tr" in open_tags:
            cells.append(" ".join(_inline_lines(token)))
        elif token.type == "inline":
            yield Block(_inline_lines(token), line, _kind(token, open_tags))
        elif token.type == "html_block":
            yield Block(_stripped_lines(unescape(_TAG.sub(" ", token.content))), line)
        elif token.type == "fence":
            yield Block(_stripped_lines(token.content), line + 1, "aside")


def _kind(inline: Token, open_tags: list[str]) -> Kind:
    if "li" in open_tags:
        return "item"
    shown = [child for child in inline.children or () if child.content or child.nesting]
    is_bold_title = (
        [child.type for child in shown] == ["strong_open", "text", "strong_close"]
        and len(shown[1].content) < 120
        and shown[1].content[-1] not in ".!?:"
    )
    return "heading" if open_tags[-1].startswith("h") or is_bold_title else "prose"


def _inline_lines(inline: Token) -> list[str]:
    parts = []
    struck = 0  # struck-out words are no longer what the writer says
    for child in inline.children or ():
        if child.tag == "s":
            struck += child.nesting
        elif child.type.endswith("break"):
            parts.append("\n")
        elif child.type == "html_inline":
            # `<customer>` is a blank to fill in, not a tag.
            is_tag = _INLINE_TAG.match(child.content)
            parts.append(" " * child.content.startswith("<br") if is_tag else child.content)
        elif child.type in ("text", "code_inline") and not struck:
            parts.append(child.content)
    return _stripped_lines(_TASK_BOX.sub("", "".join(parts)))


def _stripped_lines(text: str) -> list[str]:
    return [" ".join(words) for words in map(str.split, text.split("\n")) if words]
