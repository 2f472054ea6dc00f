"""Compares a claim's names, numbers and negation with its sources. Each yields what is wrong."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, groupby

from tuum.grounding.statement import Word
from tuum.languages import Language
from tuum.text.inflection import are_forms_of_one_word

Statement = Sequence[Word]

_BESIDE = (1.0, 0.6, 0.35)  # what a neighbour says about a number, by its distance


@dataclass(frozen=True)
class Comparison:
    claim: Statement
    sources: Sequence[Statement]  # the best first
    surroundings: Sequence[Statement]  # the sentences around them, their heading and speaker
    speaker: Statement
    language: Language
    is_known: Callable[[Word], bool]  # whether the document has a word anywhere
    is_common: Callable[[Word], bool]  # whether the document writes it in lower case


def check_numbers(case: Comparison) -> Iterator[str]:
    claimed = _numbers([case.claim])
    given = _numbers(case.sources)
    around = _numbers(case.surroundings)
    own_fits = []
    for word, beside in claimed:
        fits = [_fit(beside, other) for known, other in given + around if known.values & word.values]
        own_fits.append(max(fits, default=0))
        rivals = [(_fit(beside, other), known) for known, other in given]
        rival_fit, rival = max(rivals, key=lambda pair: pair[0], default=(0, word))
        # `one` and `two` are often counted by the writer, or are no numbers at all.
        is_loose = not word.text[0].isdigit() and max(word.values) <= 2
        if not fits and not (is_loose and rival_fit < 1.5):
            yield f"the source lacks the number {word.text}"
        elif fits and rival_fit >= max(fits) + 1.5 and max(fits) < 0.7 and not is_loose:
            yield f"the source has {rival.text} where this has {word.text}"
    for (first, first_fit), (second, second_fit) in combinations(zip(claimed, own_fits, strict=True), 2):
        crossed = [
            max((_fit(beside, other) for known, other in given if known.values & word.values), default=-9)
            for (_, beside), (word, _) in ((first, second), (second, first))
        ]
        if sum(crossed) > first_fit + second_fit + 0.3:
            yield f"{first[0].text} and {second[0].text} have changed places"


def _numbers(statements: Sequence[Statement]) -> list[tuple[Word, dict[tuple[str, int], float]]]:
    """Each number, with the words beside it: (word, side) to weight."""
    found = []
    for words in statements:
        for place, word in enumerate(words):
            if word.values:
                beside: dict[tuple[str, int], float] = {}
                for side, others in ((-1, words[:place][::-1]), (1, words[place + 1 :])):
                    for other, weight in zip(others, _BESIDE, strict=False):
                        if other.values:
                            break
                        weight *= 1 if other.clause == word.clause else 0.3
                        # The very form tells `eurolt` (from) from `eurole` (to).
                        beside.setdefault((other.key, side), weight)
                        beside.setdefault((f"={other.lower}", side), weight / 2)
                found.append((word, beside))
    return found


def _fit(first: dict[tuple[str, int], float], second: dict[tuple[str, int], float]) -> float:
    return sum(
        weight * max(second.get((key, side), 0), 0.7 * second.get((key, -side), 0))
        for (key, side), weight in first.items()
    )


def check_names(case: Comparison) -> Iterator[str]:
    near = list(chain(*case.sources, *case.surroundings))
    claim, language = case.claim, case.language
    for place, word in enumerate(claim):
        if word.values or _has(near, word):
            continue
        if _is_calendar(word, language):
            if any(_is_calendar(other, language) for other in chain(*case.sources)):
                yield f"the source has another date than {word.text}"
            elif not case.is_known(word) and word.is_capitalised:
                yield f"the source lacks the date {word.text}"
        elif word.is_capitalised and word.is_content and not language.capitalised_nouns:
            rival = _name_in_its_place(case, place)
            is_name = place > 0 or (not _is_title(word, language) and not case.is_common(word))
            is_quoted = is_name and _is_quoted(claim, place, language)
            if is_name and rival:
                yield f"the source has {rival.text} where this has {word.text}"
            elif (place > 0 or is_quoted) and not case.is_known(word):
                yield f"the source lacks the name {word.text}"
            elif is_quoted and case.speaker and not _is_title(word, language):
                yield f"this was said by {' '.join(part.text for part in case.speaker)}"


def _name_in_its_place(case: Comparison, place: int) -> Word | None:
    """A name that the claim lacks, and that the source has beside the same word."""
    claim = case.claim
    for words in (*case.sources, case.speaker):
        for at, other in enumerate(words):
            if not other.is_capitalised or not other.is_content or _has(claim, other):
                continue
            if case.is_common(other) or _is_title(other, case.language):
                continue
            shared = [
                claim[place + side]
                for side in (-1, 1)
                if 0 <= place + side < len(claim)
                and 0 <= at + side < len(words)
                and claim[place + side].key == words[at + side].key
            ]
            # At the start of a sentence a capital proves nothing, so more must agree.
            is_sure = place > 0 or at > 0 or words is case.speaker or _runs_on(claim, words)
            if is_sure and (len(shared) == 2 or any(word.is_content for word in shared)):
                return other
    return None


def _runs_on(claim: Statement, source: Statement) -> bool:
    is_full_name = len(claim) > 1 and claim[1].is_capitalised
    return is_full_name or [w.lower for w in claim[1:4]] == [w.lower for w in source[1:4]]


def _is_quoted(claim: Statement, place: int, language: Language) -> bool:
    """Whether the name at `place` is followed by `said` or the like."""
    after = next((word for word in claim[place:] if not word.is_capitalised), None)
    return after is not None and after.lower in language.reporting


def _has(words: Statement, name: Word) -> bool:
    return any(are_forms_of_one_word(word.lower, name.lower) for word in words)


def _is_title(word: Word, language: Language) -> bool:
    """Also as the end of a compound, with its last letters inflected."""
    return any(title[: max(4, len(title) - 2)] in word.lower for title in language.titles if len(title) > 3) or word.lower in language.titles


def _is_calendar(word: Word, language: Language) -> bool:
    return any(word.lower.startswith(day) and len(word.lower) <= len(day) + 3 for day in language.calendar if len(day) > 3 or len(word.lower) < 6)


def check_negation(case: Comparison) -> Iterator[str]:
    language = case.language
    given = [clause for source in case.sources for clause in _clauses(source, language)]
    for clause in _clauses(case.claim, language):
        overlaps = [len(clause.keys & other.keys) for other in given]
        best = max(overlaps, default=0)
        closest = [other for other, size in zip(given, overlaps, strict=True) if size == best]
        if best and all(_contradicts(clause, other, given) for other in closest):
            yield "the source does not negate this" if clause.is_negated else "the source negates this"
            return


@dataclass(frozen=True)
class _Clause:
    keys: frozenset[str]
    negated: frozenset[str]  # the words that a negation bears on
    is_negated: bool
    is_hedged: bool  # by `lacks` or `only`, which a paraphrase may turn into a negation


def _clauses(words: Statement, language: Language) -> Iterator[_Clause]:
    for _, group in groupby(words, key=lambda word: word.clause):
        clause = list(group)
        places = [at for at, word in enumerate(clause) if word.lower in language.negations]
        after = [word.key for word in clause[places[0] :] if word.is_content] if places else []
        yield _Clause(
            keys=frozenset(word.key for word in clause if word.is_content),
            negated=frozenset(after[:3]),
            is_negated=bool(places),
            is_hedged=any(word.lower in language.negatives for word in clause),
        )


def _contradicts(claim: _Clause, source: _Clause, sources: list[_Clause]) -> bool:
    if claim.is_negated == source.is_negated:
        return False
    negative, positive = (claim, source) if claim.is_negated else (source, claim)
    if positive.is_hedged and not negative.is_hedged:
        return False
    if claim.is_negated and any(other.negated & claim.negated for other in sources):
        return False
    shared = claim.keys & source.keys
    return bool(negative.negated & positive.keys) or len(shared) >= max(2, len(negative.keys) / 2)
