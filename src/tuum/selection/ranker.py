"""The learned ranker: one network scores sentences, a second the word pairs within them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from tuum.document import Sentence
from tuum.errors import ModelError
from tuum.languages import load_language
from tuum.progress import tracked
from tuum.selection.features import Passage
from tuum.selection.network import Network
from tuum.text.terms import Ints, Reals

DEFAULT_WEIGHTS = Path(__file__).with_name("ranker.safetensors")

_FORMAT = 1
_LARGEST_FILE_BYTES = 20_000_000
_PAIR_SHARE = 0.8  # of a sentence's worth, against the sentence network's own score
_FULL_SUBSTANCE = 8  # words that are neither grammar nor names
_LONGEST_ARTICLE = 2000  # words
_OPENING_WORDS = 60
_OPENING_BONUS = 2
_LENGTH_PADDING = 2  # words; keeps a scrap with one good pair from winning


@dataclass(frozen=True)
class Ranking:
    """Scores for all of a document's sentences, and for the distinct word pairs in them."""

    sentence_scores: Reals
    emphasis: Reals  # multiplies each sentence's worth
    lengths: Ints
    pair_scores: Reals
    pair_ids: Ints  # of every pair in the text, sentence after sentence
    pair_bounds: Ints  # where each sentence's pairs begin, and the last one's end

    def pairs(self, index: int) -> set[int]:
        return set(self.pair_ids[self.pair_bounds[index] : self.pair_bounds[index + 1]].tolist())

    def worth(self, index: int, covered: set[int]) -> float:
        """For each word spent, once the `covered` pairs are said. It can only fall."""
        pairs = self.pairs(index)
        fresh = list(pairs - covered)
        own = self.sentence_scores[index] * (len(fresh) + 1) / (len(pairs) + 1)
        return float(self._blend(index, self.pair_scores[fresh].sum(), own))

    def highest_worths(self, span: range) -> Reals:
        """Upper bounds of `worth`, for many sentences at once."""
        bounds = self.pair_bounds[span.start : span.stop + 1]
        sums = np.cumsum(np.append(0, self.pair_scores[self.pair_ids[bounds[0] : bounds[-1]]]))
        within = slice(span.start, span.stop)
        pair_sums = np.diff(sums[bounds - bounds[0]])
        return self._blend(within, pair_sums, self.sentence_scores[within])

    def _blend(self, which: int | slice, pair_sums: Reals, own: Reals) -> Reals:
        by_pairs = (pair_sums + 1e-3) / (self.lengths[which] + _LENGTH_PADDING)
        blend: Reals = by_pairs**_PAIR_SHARE * own ** (1 - _PAIR_SHARE) * self.emphasis[which]
        return blend


@dataclass(frozen=True)
class Ranker:
    sentences: Network
    pairs: Network

    def rank(self, passages: Sequence[Passage], relevance: Reals | None = None) -> Ranking:
        """`relevance` says how far each sentence bears on a focus."""
        scores, pair_scores, pair_ids, pair_counts = [], [], [], []
        first_sentence = first_pair = 0
        for passage in tracked(passages, "Ranking", least=60):
            size = len(passage.sentences)
            own = self.sentences.scores(passage.sentence_features)
            guide = own
            if relevance is not None:
                guide = own * (relevance[first_sentence : first_sentence + size] + 1e-3)
            pairs = self.pairs.scores(passage.pair_features(guide / guide.mean()))
            scores.append(own)
            pair_scores.append(pairs)
            pair_ids.append(passage.terms.pair_ids + first_pair)
            pair_counts.append(np.bincount(passage.terms.pair_sentence, minlength=size))
            first_sentence, first_pair = first_sentence + size, first_pair + len(pairs)
        lengths = np.concatenate([passage.terms.lengths for passage in passages])
        return Ranking(
            sentence_scores=np.concatenate(scores),
            emphasis=_emphasis(passages) if relevance is None else relevance,
            lengths=lengths,
            pair_scores=np.concatenate(pair_scores),
            pair_ids=np.concatenate(pair_ids),
            pair_bounds=np.cumsum(np.concatenate([[0], *pair_counts])),
        )

    def to_bytes(self) -> bytes:
        tensors = {"format": np.array([_FORMAT])}
        for name, network in (("sentences", self.sentences), ("pairs", self.pairs)):
            tensors |= {f"{name}.{part}": values for part, values in network._asdict().items()}
        return save({name: np.ascontiguousarray(values) for name, values in tensors.items()})

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                tensors = load(file.read(_LARGEST_FILE_BYTES))
            if tensors["format"].tolist() != [_FORMAT]:
                raise ModelError(f"{path} is a ranker from a newer Tuum; upgrade to use it.")
            names = ("sentences", "pairs")
            ranker = cls(*(Network(*(tensors[f"{n}.{p}"] for p in Network._fields)) for n in names))
            ranker.rank([Passage([Sentence(0, 7, "It fits")], load_language("und"))])
        except OSError as error:
            raise ModelError(f"The ranker {path} cannot be opened: {error.strerror}.") from None
        except (SafetensorError, KeyError, ValueError):
            raise ModelError(
                f"{path} is not a ranker; make one with `tuum train-ranker`."
            ) from None
        return ranker


@cache
def default_ranker() -> Ranker:
    return Ranker.load(DEFAULT_WEIGHTS)


def _emphasis(passages: Sequence[Passage]) -> Reals:
    """What a reader wants, and overlap with a reference does not teach."""
    emphases = []
    # Where one sentence must stand for a whole part, it has to say more.
    strictness = 0.5 if len(passages) == 1 else 1.5
    for passage in passages:
        terms = passage.terms
        # `Prince Andrew did not reply` is full of likely word pairs, and says nothing.
        substance = passage.vectors.substance[terms.word_root] * ~terms.word_is_name
        emphasis = (
            np.minimum((terms.sum_by_sentence(substance) + 1) / _FULL_SUBSTANCE, 1) ** strictness
        )
        if passage.is_heading[0] and passage.speakers.any():
            on_agenda = passage.vectors.closeness(passage.is_heading)
            emphasis *= 1 + on_agenda / (on_agenda.max() + 1e-6)
        emphases.append(emphasis)
    # News leads with its point, and little news may be trained on.
    words_before = np.minimum(passages[0].terms.starts[:-1], 6000)
    is_article = passages[0].is_heading.sum() <= 2 and passages[0].word_count < _LONGEST_ARTICLE
    emphases[0] *= 1 + (_OPENING_BONUS if is_article else 0.3) * np.exp(
        -words_before / _OPENING_WORDS
    )
    return np.concatenate(emphases)
