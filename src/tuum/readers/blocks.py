"""What a reader hands over (blocks of text), and how they become a document."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from tuum.document import Document, Kind, Sentence
from tuum.errors import InputError
from tuum.languages import Language, load_language
from tuum.limits import MAX_SENTENCES
from tuum.progress import tracked
from tuum.text.sentences import SentenceSplitter
from tuum.text.words import UNSPACED_CHARACTER


@dataclass(slots=True)
class Block:
    """A heading, paragraph, list entry or turn. No sentence crosses from one into the next."""

    lines: list[str] = field(default_factory=list)  # as the source wrapped them, stripped
    first_line: int = 1
    kind: Kind = "prose"
    lead: str = "\n\n"  # kept in the document but in no sentence: line breaks, a bullet, a name
    speaker: str | None = None
    tail: str = ""  # like `lead`, after the last block


def assemble(blocks: Sequence[Block], language: str, whole_text: str) -> Document:
    rules = load_language(language)
    splitter = SentenceSplitter(rules, whole_text)
    parts: list[str] = []
    sentences: list[Sentence] = []
    offset = 0
    section = None
    for paragraph, block in enumerate(tracked(blocks, "Reading", least=20_000)):
        text, line_starts = unwrap(block.lines, rules)
        offset += len(block.lead)
        if block.kind == "heading":
            section = text
        for start, end in [(0, len(text))] if block.kind == "heading" else splitter.split(text):
            line = block.first_line + bisect_right(line_starts, start)
            place = (block.kind, paragraph, line, section, block.speaker)
            sentences.append(Sentence(offset + start, offset + end, text[start:end], *place))
            if len(sentences) > MAX_SENTENCES:
                raise InputError(f"There are over {MAX_SENTENCES:,} sentences; split the text.")
        parts += (block.lead, text, block.tail)
        offset += len(text) + len(block.tail)
    return Document("".join(parts), language, tuple(sentences))


def unwrap(lines: list[str], language: Language) -> tuple[str, list[int]]:
    """The lines as one, and the offset at which each line after the first begins."""
    parts = [lines[0]]
    starts = []
    length = len(lines[0])
    for line in lines[1:]:
        joint = _joint(parts[-1], line, language)
        starts.append(length + len(joint))
        length += len(joint) + len(line)
        parts += (joint, line)
    return "".join(parts), starts


def _joint(before: str, after: str, language: Language) -> str:
    last = before[-1:]
    if last == "-" and before[-2:-1].isalnum():
        # `well-⏎known` is one word, `majandus-⏎ja taristuminister` is three.
        return " " if after.partition(" ")[0] in language.conjunctions else ""
    if last > "\u0dff" and UNSPACED_CHARACTER.search(before[-2:]):
        return "" if UNSPACED_CHARACTER.search(after[:2]) else " "
    return " "
