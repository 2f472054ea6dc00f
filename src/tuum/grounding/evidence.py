"""Finds the sentences that support a claim, and judges it against them."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

from tuum.document import Sentence
from tuum.grounding.checks import Comparison, check_names, check_negation, check_numbers
from tuum.grounding.statement import Word, analyse
from tuum.languages import Language
from tuum.text.inflection import are_forms_of_one_word

_CANDIDATES = 16
_MOST_SOURCES = 4
_REACH = 2  # sentences on each side of a source that may supply a name or a year
_LEAST_COVERAGE = 0.4


@dataclass(frozen=True, slots=True)
class Finding:
    """The verdict on one sentence. `score` is 0.5 or more exactly when it is supported."""

    text: str
    score: float
    sources: tuple[Sentence, ...]  # the best first
    problems: tuple[str, ...]

    @property
    def supported(self) -> bool:
        return not self.problems


class Evidence:
    def __init__(self, sentences: Sequence[Sentence], language: Language) -> None:
        self._sentences = sentences
        self._language = language
        self._analyse = cache(lambda text: analyse(text or "", language))
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        self._spellings: defaultdict[str, set[str]] = defaultdict(set)  # by their first letters
        for index, sentence in enumerate(sentences):
            for key in {word.key for word in self._words(index)}:
                self._places[key].append(index)
            for word in chain(self._words(index), self._labels(sentence)):
                self._spellings[word.lower[:3]].add(word.text)

    def check(self, claim: str) -> Finding:
        words = analyse(claim, self._language)
        content = [w for w in words if w.is_content and w.lower not in self._language.reporting]
        content = content or words
        places = self._align(words, {word.key for word in content})
        if not places:
            return Finding(claim, 0.0, (), ("the source says nothing like it",))
        sources = [self._sentences[index] for index in places]
        around = {i for at in places for i in range(at - _REACH, at + _REACH + 1)} - {*places}
        case = Comparison(
            claim=words,
            sources=[self._words(index) for index in places],
            surroundings=[
                *(self._words(index) for index in around if 0 <= index < len(self._sentences)),
                *map(self._labels, sources),
            ],
            speaker=self._analyse(sources[0].speaker),
            language=self._language,
            is_known=lambda word: any(self._forms(word)),
            is_common=lambda word: any(form.islower() for form in self._forms(word)),
        )
        problems = [*check_names(case), *check_numbers(case), *check_negation(case)]
        coverage = _coverage(content, list(chain(*case.sources, *case.surroundings)))
        if coverage < _LEAST_COVERAGE:
            problems.append("too little of it is in the source")
        closeness = (coverage + _copied_share(words, case.sources)) / 2
        score = 0.49 * closeness if problems else 0.5 + 0.5 * closeness
        return Finding(claim, score, tuple(sources), tuple(dict.fromkeys(problems)))

    def _align(self, words: list[Word], keys: set[str]) -> list[int]:
        """The best sentence, then others for as long as they account for more of the claim."""
        weights = {
            key: math.log1p(len(self._sentences) / len(self._places[key]))
            for key in sorted(keys)
            if key in self._places
        }
        totals: Counter[int] = Counter()
        for key, weight in weights.items():
            totals.update(dict.fromkeys(self._places[key], weight))  # type: ignore[arg-type]
        candidates = [index for index, _ in totals.most_common(_CANDIDATES)]
        numbers = {word.key for word in words if word.values}
        pairs = _ngrams(words, 2)
        chosen: list[int] = []

        def gain(index: int) -> tuple[float, set[str]]:
            new = weights.keys() & {word.key for word in self._words(index)}
            is_enough = not chosen or len(new) >= 2 or (new & numbers and totals[index] > max(weights.values()))
            value = sum(weights[key] for key in sorted(new)) + len(pairs & _ngrams(self._words(index), 2))
            named = keys & {word.key for word in self._analyse(self._sentences[index].speaker)}
            is_beside = any(abs(index - other) <= _REACH for other in chosen)
            is_heading = self._sentences[index].kind == "heading"
            value *= (1.5 if is_beside or named else 1) * (0.5 if is_heading else 1)
            return value if is_enough or (new and is_beside) else 0, new

        while candidates and weights and len(chosen) < _MOST_SOURCES:
            best = max(candidates, key=lambda index: gain(index)[0])
            value, new = gain(best)
            if not value:
                break
            candidates = sorted(
                {*candidates, *range(max(0, best - 1), min(best + 2, len(self._sentences)))} - {best, *chosen}
            )
            chosen.append(best)
            pairs -= _ngrams(self._words(best), 2)
            weights = {key: weight for key, weight in weights.items() if key not in new}
        return chosen

    def _words(self, index: int) -> list[Word]:
        return self._analyse(self._sentences[index].text)

    def _labels(self, sentence: Sentence) -> list[Word]:
        return self._analyse(sentence.speaker) + self._analyse(sentence.section)

    def _forms(self, word: Word) -> list[str]:
        spellings = self._spellings.get(word.lower[:3], ())
        return [form for form in spellings if are_forms_of_one_word(form.lower(), word.lower)]


def _coverage(content: list[Word], given: list[Word]) -> float:
    """The share of the claim's words that the source has, if only inside a compound."""
    keys = {word.key for word in given}
    text = " ".join(word.lower for word in given)
    found = [word.key in keys or (len(word.key) >= 4 and word.key in text) for word in content]
    return sum(found) / len(found)


def _copied_share(claim: list[Word], sources: Sequence[Sequence[Word]]) -> float:
    """How far the claim keeps its sources' wording. Splicing two is where most errors are made."""
    shares = []
    for size in (2, 3):
        if wanted := _ngrams(claim, size):
            given = [_ngrams(source, size) for source in sources]
            shares += [len(wanted & given[0]) / len(wanted)]
            shares += [len(wanted & set().union(*given)) / len(wanted)]
    return sum(shares) / len(shares) if shares else 1.0


def _ngrams(words: Sequence[Word], size: int) -> set[tuple[str, ...]]:
    keys = [word.key for word in words]
    return set(zip(*(keys[start:] for start in range(size)), strict=False))
