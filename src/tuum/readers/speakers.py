"""Finds the turns of a `Speaker: words` transcript."""

import re
from collections import Counter
from itertools import groupby

from tuum.languages import Language
from tuum.readers.blocks import Block
from tuum.text.sentences import ends_sentence

_LABEL = re.compile(r"([^\W\d_][^:：!?\"„“。]{0,119}+)(?::(?:\s+|$)|：\s*)")
_AFFILIATION = re.compile(r" ?\([^()]*\)$")
_LONGEST_NAME_WORDS = 9


def split_turns(blocks: list[Block], language: Language) -> list[Block]:
    """Starts a block at each speaker's label, and moves the label out of the sentences."""
    speakers = _find_speakers(blocks, language)
    if not speakers:
        return blocks
    turns: list[Block] = []
    for block in blocks:
        for index, line in enumerate(block.lines):
            label = _LABEL.match(line) if block.kind in ("prose", "item") else None
            speaker = _tidy(label[1]) if label else None
            lead = "\n" if index else block.lead
            # In the middle of a wrapped sentence, only a known speaker can cut in.
            needed_turns = 2 if index and not ends_sentence(block.lines[index - 1]) else 1
            if label and speakers[speaker or ""] >= needed_turns:
                words = line[label.end() :]
                turn = Block([words], block.first_line + index, "prose", lead + label[0], speaker)
                turns.append(turn)
            elif turns and turns[-1].lines == [""] and block.kind == "prose":
                waiting = turns.pop()  # the label stood on a line of its own
                lead = waiting.lead + lead
                turns.append(
                    Block([line], block.first_line + index, "prose", lead, waiting.speaker)
                )
            elif index:
                turns[-1].lines.append(line)
            else:
                turns.append(Block([line], block.first_line, block.kind, lead))
    return turns


def carry_speakers(blocks: list[Block]) -> None:
    """A turn goes on through unlabelled paragraphs, up to the next label or heading."""
    speaker = None
    for block in blocks:
        speaker = None if block.kind == "heading" else block.speaker or speaker
        block.speaker = speaker


def _find_speakers(blocks: list[Block], language: Language) -> Counter[str]:
    """Each speaker's number of turns: none, unless the text is people taking turns."""
    prose = [block for block in blocks if block.kind in ("prose", "item")]
    lines = (line for block in prose for line in block.lines if ":" in line or "：" in line)
    labels = [_tidy(label[1]) for label in map(_LABEL.match, lines) if label]
    # Where nearly every paragraph has a label, a rare one is a speaker too.
    is_dense = len(labels) >= max(4, 0.8 * len(prose))
    counts = Counter(labels).items()
    names = {label for label, count in counts if _is_name(label, count > 1 or is_dense, language)}
    turns = [label for label in labels if label in names]
    someone_answers_back = sum(1 for _ in groupby(turns)) > len(names)
    # With no back and forth, labels may as well be a form's fields or a glossary's terms.
    needed_share = 0.15 if someone_answers_back else 0.6
    is_lone_word = len(turns) == 1 and " " not in turns[0]
    if len(turns) < len(prose) * needed_share or is_lone_word:
        return Counter()
    return Counter(turns)


def _tidy(label: str) -> str:
    return " ".join(label.split())


def _is_name(label: str, is_likely: bool, language: Language) -> bool:
    words = _AFFILIATION.sub("", label).split()
    first, last = words[0], words[-1]
    spans_sentences = any(word.endswith(".") and len(word) > 5 for word in words[:-1])
    is_field = first.lower() in language.labels and (len(words) == 1 or not last.istitle())
    if len(words) > _LONGEST_NAME_WORDS or spans_sentences or is_field:
        return False
    grammar = language.stop_words | language.reporting
    if first[0].isupper() and not last[0].islower():
        return len(words) <= 3 or first.lower() not in grammar  # not `I have a question for Bob`
    # `Volikogu esimees` and `anna` need more evidence; `He said` is never a name.
    is_clause = first.lower() in grammar or last.lower() in grammar
    return is_likely and len(words) <= (5 if first[0].isupper() else 2) and not is_clause
