"""Plans what the model reads. The cost follows the summary's length, not the document's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from tuum.document import Sentence
from tuum.engines.seams import Writer
from tuum.selection.parts import characters, divide
from tuum.selection.picking import Topic
from tuum.selection.selector import Selector

_WORDS_FROM_A_WINDOW = 45  # about what a news model writes of its own accord
_SMALLEST_PART_CHARACTERS = 900
_MOST_CHARACTERS_A_TOKEN = 8


@dataclass(frozen=True)
class Window:
    topic: Topic
    sentences: list[Sentence]

    @property
    def text(self) -> str:
        return _as_prompt(self.sentences)


def parts_to_rewrite(selector: Selector, words: int | None) -> list[Topic]:
    sentences, whole = selector.document.sentences, selector.whole
    most = characters(sentences, whole) // _SMALLEST_PART_CHARACTERS
    count = min(int((words or 0) / _WORDS_FROM_A_WINDOW + 0.6), most)
    return selector.topics(divide(sentences, whole, count))


def fits_at_once(sentences: Sequence[Sentence], writer: Writer) -> bool:
    is_hopeless = (
        sum(len(s.text) for s in sentences) > writer.window_tokens * _MOST_CHARACTERS_A_TOKEN
    )
    return (
        not is_hopeless and writer.count_tokens([_as_prompt(sentences)])[0] < writer.window_tokens
    )


def fill_window(selector: Selector, topic: Topic, writer: Writer) -> Window:
    """All of the topic if it fits; else its best sentences, in document order."""
    sentences, picker = selector.document.sentences, selector.picker
    places = topic.span if topic.only is None else sorted(topic.only)
    # Headings, greetings and captions would only find their way into the summary.
    if len(places) <= writer.window_tokens:
        everything = [sentences[index] for index in places if picker.grade(index)]
        if fits_at_once(everything, writer):
            return Window(topic, everything)

    @cache
    def cost(index: int) -> int:
        return writer.count_tokens([_as_prompt([sentences[index]])])[0]

    # Tokens at the very start, with no space before them, may be more.
    (picked,) = picker.pick([topic], writer.window_tokens - 8, cost)
    return Window(topic, [sentences[index] for index in picked])


def _as_prompt(sentences: Sequence[Sentence]) -> str:
    parts = []
    speaker = None
    for sentence in sentences:
        if sentence.speaker and sentence.speaker != speaker:
            parts.append(f"{sentence.speaker}:")
        speaker = sentence.speaker
        parts += sentence.text.split()
    return " ".join(parts)
