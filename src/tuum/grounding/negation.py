"""Checks that a claim denies what its source denies, and nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby

from tuum.grounding.comparison import Comparison, Statement
from tuum.grounding.statement import Word
from tuum.languages import Language


@dataclass
class _Clause:
    words: list[Word]  # its content
    denied: list[Word]  # the part of it after the negation
    is_negated: bool
    is_hedged: bool  # by `lacks` or `only`, which a paraphrase may turn into a negation

    @property
    def is_negative(self) -> bool:
        return self.is_negated or self.is_hedged

    def shared(self, other: "_Clause") -> set[str]:
        return {word.key for word in self.words if any(map(word.resembles, other.words))}

    def denies_part_of(self, other: "_Clause") -> bool:
        return any(word.resembles(part) for word in self.denied[:2] for part in other.words)


def check_negation(case: Comparison) -> Iterator[str]:
    # A hedge that both sides have cannot stand for a negation that only one has.
    kept = _hedges(case.claim, case.language) & _hedges([*chain(*case.sources)], case.language)
    claimed = _clauses([case.claim], case.language, kept)
    given = _clauses(case.sources, case.language, kept)
    nearby = [one for one in _clauses(case.surroundings, case.language, kept) if one.is_negated]
    if any(_is_added(clause, given, nearby) for clause in claimed if clause.is_negated):
        yield "the source does not negate this"
    elif any(_is_dropped(clause, given, claimed) for clause in given if clause.is_negated):
        yield "the source negates this"


def _is_added(denial: _Clause, given: list[_Clause], nearby: list[_Clause]) -> bool:
    """Whether the clause matches what the source affirms better than anything that it denies."""
    negatives = [clause for clause in given if clause.is_negative]
    if any(c.is_negated and denial.denies_part_of(c) and c.denies_part_of(denial) for c in given):
        return False
    affirmed = max((len(denial.shared(c)) for c in given if not c.is_negative), default=0)
    denied = max((len(denial.shared(c)) for c in negatives), default=0)
    denied_nearby = max((len(denial.shared(c)) for c in nearby), default=0)
    if denied_nearby >= max(2, affirmed):
        return False
    if not negatives:
        return True
    is_head_affirmed = any(not c.is_negative and denial.denies_part_of(c) for c in given)
    return affirmed > denied + (denied > 0) + (not is_head_affirmed)


def _is_dropped(denial: _Clause, given: list[_Clause], claimed: list[_Clause]) -> bool:
    """Whether the claim takes words from this clause, and from no other, without its negation."""
    for clause in claimed:
        # A negation that matches nothing the source affirms is this one, in other words.
        is_loose = clause.is_negated and not any(map(clause.denies_part_of, given))
        if is_loose or (clause.is_negative and denial.shared(clause)):
            return False
    taken = {key for clause in claimed for key in denial.shared(clause)}
    affirmed = {key for other in given if not other.is_negated for key in denial.shared(other)}
    own = taken - affirmed
    # A sentence is often cited for a name or a year alone, whatever it says about it.
    is_names = all(word.values or word.is_capitalised for word in denial.words if word.key in own)
    if not own or (is_names and len(own) == 1):
        return False
    is_much_taken = 3 * len(taken) >= len(denial.words)
    # To take only the subject of a denial is not to drop the denial.
    if own.isdisjoint(word.key for word in denial.denied):
        return is_much_taken and len(denial.denied) < 3
    return len(own) >= 2 or is_much_taken or denial.denied[0].key in own


def _clauses(statements: Sequence[Statement], language: Language, kept: set[str]) -> list[_Clause]:
    clauses: list[_Clause] = []
    subordinating = language.clause_openers - language.conjunctions
    for words in statements:
        for _, group in groupby(words, key=lambda word: word.clause):
            own = list(group)
            clause = _clause(own, language, kept)
            # `I do not think that …` denies the clause after it.
            is_governed = own[0].lower in subordinating and own[0] is not words[0]
            if is_governed and clauses[-1].is_negated and len(clauses[-1].words) <= 3:
                clauses[-1].denied += clause.words
                clauses[-1].words += clause.words
            else:
                clauses.append(clause)
    return clauses


def _clause(words: list[Word], language: Language, kept: set[str]) -> _Clause:
    def content(start: int) -> list[Word]:
        return [w for w in words[start:] if w.is_content and w.lower not in language.reporting]

    places = [at for at, w in enumerate(words) if w.lower in language.negations or w.text == "0"]
    # `Don't you think …?` and `whether or not` deny nothing.
    is_rhetorical = words[0].is_asked and words[0].lower not in language.clause_openers
    is_question = bool(places) and (
        (is_rhetorical and places[0] < 3) or words[places[0] - 1].lower in language.alternatives
    )
    return _Clause(
        words=content(0),
        denied=(content(places[0]) or content(0)) if places else [],
        is_negated=bool(places) and not is_question,
        is_hedged=is_question or bool(_hedges(words, language) - kept),
    )


def _hedges(words: Statement, language: Language) -> set[str]:
    text = " ".join(word.lower for word in words)
    return {match[0][:5] for match in language.negatives.regex.finditer(text)}
