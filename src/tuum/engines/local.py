"""The writer that runs a model on this machine."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tokenizers import Tokenizer

from tuum.engines.decoding import Rewind, Row, decode
from tuum.engines.loops import LoopDetector
from tuum.engines.rules import Rules
from tuum.engines.seams import Engine, Request
from tuum.errors import ModelError
from tuum.languages import load_language
from tuum.text.sentences import SentenceSplitter, ends_sentence
from tuum.text.words import count_words

# Rows decoded together share one pass over the weights; each holds about 100 MB of cache.
_BATCH_ROWS = 6
# Not a ban, which would misspell a name that recurs: what the model is sure of still gets through.
_REPEAT_PENALTY = 4.0
_STRAY = re.compile(r"^[.,;: ]+| +(?=[.,!?](?: |$))|(?<=\w\.)\.$")
# News highlights leave out the period after a quotation.
_QUOTATION_END = re.compile(r'(?<=\w")(?: ([A-Z]\w*)|$)')


class LocalWriter:
    """Keeps no state between calls, so threads can share it."""

    def __init__(self, engine: Engine, tokenizer: Tokenizer, rules: Rules, max_tokens: int) -> None:
        self.engine = engine
        self.tokenizer = tokenizer
        self.rules = rules
        self._max_tokens = max_tokens
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # `</s>` in a document is text

    @property
    def window_tokens(self) -> int:
        return self._max_tokens - len(self.tokenizer.encode("").ids)

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        spaced = [f" {text}" for text in texts]
        return list(map(len, self.tokenizer.encode_batch_fast(spaced, add_special_tokens=False)))

    def write(self, requests: Sequence[Request]) -> Iterator[list[str]]:
        for first in range(0, len(requests), _BATCH_ROWS):
            batch = requests[first : first + _BATCH_ROWS]
            editors = [_Editor(request, self.tokenizer, self.rules) for request in batch]
            rows = [self._row(editor) for editor in editors]
            decode(self.engine, rows)
            yield from (editor.sentences(row) for editor, row in zip(editors, rows, strict=True))

    def _row(self, editor: "_Editor") -> Row:
        request = editor.request
        source = self.tokenizer.encode(request.text).ids
        if len(source) > self._max_tokens:
            raise ModelError(f"The model reads {self._max_tokens} tokens, not {len(source)}.")
        # Made to write more than it was trained to, or than the source gives, a model invents.
        min_length = min(self.rules.min_length, len(source) // 3)
        if request.words is not None:
            wanted = request.words * len(source) // max(1, count_words(request.text))
            min_length = min(min_length, wanted)
        rules = replace(self.rules, min_length=min_length, repeat_penalty=_REPEAT_PENALTY)
        return Row(source, rules, editor.review)


class _Editor:
    """Reads one summary as it is written, and takes back a sentence that loops or overruns."""

    def __init__(self, request: Request, tokenizer: Tokenizer, rules: Rules) -> None:
        self.request = request
        self._tokenizer = tokenizer
        self._rules = rules
        self._spans = SentenceSplitter(load_language(request.language), request.text).split_lines
        self._loops = LoopDetector(request.text)

    def review(self, tokens: list[int]) -> Rewind | None:
        text = self._text(tokens)
        if self._loops.is_looping(text, is_complete=tokens[-1] == self._rules.end):
            return Rewind(self._last_sentence_start(tokens, text), retry=True)
        if self.request.words is not None and count_words(text) > self.request.words:
            spans = self._spans(text)
            # The sentence that crosses the limit is finished, as other parts may leave room.
            if len(spans) > 1 and count_words(text[: spans[-1][0]]) >= self.request.words * 0.9:
                return Rewind(self._last_sentence_start(tokens, text), retry=False)
        return None

    def sentences(self, row: Row) -> list[str]:
        text = self._text(row.tokens)
        stop_words = load_language(self.request.language).stop_words

        def close(match: re.Match[str]) -> str:
            is_end = match[1].lower() in stop_words if match[1] else not row.hit_limit
            return "." * is_end + match[0]

        text = _QUOTATION_END.sub(close, text)
        sentences = [_STRAY.sub("", text[start:end]) for start, end in self._spans(text)]
        if sentences and not self._is_whole(sentences, row.hit_limit):
            sentences.pop()
        return sentences

    def _is_whole(self, sentences: list[str], hit_limit: bool) -> bool:
        last = sentences[-1]
        if hit_limit:
            # A period may be a title's or a date's, with the rest of the sentence still to come.
            return not last[-2:-1].isdigit() and len(self._spans(f"{last} X")) > 1
        # Some models never end with a period, but one that does has broken off without it.
        return ends_sentence(last) or not any(map(ends_sentence, sentences))

    def _text(self, tokens: list[int]) -> str:
        return self._tokenizer.decode(tokens[len(self._rules.opening) :])

    def _last_sentence_start(self, tokens: list[int], text: str) -> int:
        """The number of tokens before the last sentence."""
        spans = self._spans(text)
        kept = spans[-2][1] if len(spans) > 1 else 0
        lengths = range(len(self._rules.opening), len(tokens))
        longer = bisect_right(lengths, kept, key=lambda length: len(self._text(tokens[:length])))
        return lengths[longer - 1]
