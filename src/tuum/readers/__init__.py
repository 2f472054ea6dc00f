"""Turns a text or a file into a Document."""

import re
from pathlib import Path

from tuum.document import Document
from tuum.errors import InputError
from tuum.languages import language_code, load_language
from tuum.limits import MAX_DOCUMENT_CHARACTERS, MAX_LINES
from tuum.readers.blocks import assemble
from tuum.readers.decoding import clean_text, open_input, read_text
from tuum.readers.plain import read_plain
from tuum.text.detection import detect_language

_MARKDOWN_SUFFIXES = {".md", ".markdown", ".mdown", ".mkd"}
# A heading, a code fence or a speaker in bold, in a text that has no file name to go by.
_MARKDOWN_SIGN = re.compile(
    r"(?:\A|\n\n)(?:# +[^\W\d]|#{2,6} +\S|```|\*\*[^*\n]{1,80}(?::\*\*|\*\*:))"
)
# These are text to the eye of a decoder, but read as plain text their markup would be summarized.
_MARKUP_SUFFIXES = {".html", ".htm", ".xhtml", ".xml", ".rtf", ".srt", ".vtt", ".pdf"}
_TABLE_SUFFIXES = {".jsonl", ".ndjson"}


def read(source: str | Path, lang: str | None = None) -> Document:
    """Reads a text (a `str`) or a file (a `Path`). The language is detected unless given."""
    if isinstance(source, str):
        return _parse(source, lang, suffix="")
    if not isinstance(source, Path):
        raise TypeError(f"Give a str (the text) or a Path (a file), not {type(source).__name__}.")
    suffix = source.suffix.lower()
    with open_input(source) as stream:
        if suffix in _MARKUP_SUFFIXES:
            raise InputError(f"Tuum cannot read {suffix} files; save it as plain text or Markdown.")
        if suffix in _TABLE_SUFFIXES:
            raise InputError("This is a table of documents; use `tuum batch` for it.")
        return _parse(read_text(stream), lang, suffix)


def as_document(source: str | Path | Document, lang: str | None = None) -> Document:
    return source if isinstance(source, Document) else read(source, lang)


def _parse(text: str, lang: str | None, suffix: str) -> Document:
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(f"The text is over {MAX_DOCUMENT_CHARACTERS:,} characters; split it up.")
    text = clean_text(text)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"The text is over {MAX_LINES:,} lines; split it up.")
    language = detect_language(text) if lang is None else language_code(lang)
    if suffix in _MARKDOWN_SUFFIXES or _MARKDOWN_SIGN.search(text):
        from tuum.readers.markdown import read_markdown

        blocks = read_markdown(text, load_language(language))
    else:
        blocks = read_plain(text, load_language(language))
    document = assemble(blocks, language, text)
    if not any(any(map(str.isalnum, sentence.text)) for sentence in document.sentences):
        raise InputError("The input is empty; give a document with some text in it.")
    return document
