import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

import tuum

NAMES = ["rouge1", "rouge2", "rouge3", "rougeL", "rougeLsum"]
WORDS = ["a", "b", "c", "d", "Running", "runs", "dying", "töö", "3.5", "-", "\n", "\n"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=40).map(" ".join)


def f1(reference, candidate, metric="rouge1", **options):
    return tuum.rouge(reference, candidate, metrics=[metric], **options)[metric].f1


@given(st.lists(TEXTS, min_size=1, max_size=3), TEXTS, st.booleans())
def test_the_compatible_mode_equals_rouge_score(references, candidate, stem):
    expected = RougeScorer(NAMES, use_stemmer=stem).score_multi(references, candidate)
    assert tuum.rouge(references, candidate, metrics=NAMES, stem=stem, compatible=True) == expected


def test_unicode_words():
    assert f1("Привет мир", "Привет мир") == 1
    assert f1("töö", "täi", lang="et") == 0
    assert f1("Sõda ja söök", unicodedata.normalize("NFD", "sõda ja söök")) == 1
    assert f1("会議は金曜日", "会議は月曜日") == pytest.approx(5 / 6)
    assert f1("बैठक शुक्रवार", "बैठक सोमवार") == 0.5


def test_stems_follow_the_language():
    assert f1("seadusele", "seadusega", lang="et") == 1
    assert f1("seadusele", "seadusega", lang="et", stem=False) == 0


@pytest.mark.parametrize(
    ("metric", "score"), [("rougeL", 3 / 4), ("rougeS", 1 / 2), ("rougeSU*", 5 / 9)]
)
def test_the_worked_example(metric, score):
    pair = ("police killed the gunman", "police kill the gunman")
    assert f1(*pair, metric, stem=False) == pytest.approx(score)


@given(TEXTS, TEXTS)
def test_invariants(first, second):
    metrics = [*NAMES, "rougeS0", "rougeSU4"]
    forward, backward = (
        tuum.rouge(*pair, "et", metrics=metrics) for pair in ((first, second), (second, first))
    )
    assert forward["rougeS0"] == forward["rouge2"]
    assert max(forward["rougeL"].f1, forward["rougeLsum"].f1) <= forward["rouge1"].f1
    assert all(forward[m].precision == backward[m].recall for m in metrics if m != "rougeLsum")


def test_an_unknown_metric_is_refused():
    with pytest.raises(tuum.OptionError):
        f1("a", "a", "bleu")
