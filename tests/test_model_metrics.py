"""BERTScore and BLANC on a real BERT: a download of 0.7 GB."""

import pytest
from samples import CONTRACT, filler

import tuum
from tuum.metrics.bertscore import BertScore
from tuum.metrics.blanc import Blanc

pytestmark = pytest.mark.download


def test_bertscore():
    score = BertScore()
    first, near, far = "Koosolek lükati reedele.", "Nõupidamine toimub reedel.", "Kass sööb kala."
    assert score(first, first).f1 == pytest.approx(1, abs=1e-5)
    assert score(first, near).f1 > score(first, far).f1
    assert score(first, near).precision == pytest.approx(score(near, first).recall, abs=1e-5)
    assert score([far, near], first) == score(near, first)
    assert score(first, "").f1 == 0
    long = " ".join(filler(45))
    assert score(f"{long} {far * 30}", long).recall < 0.97  # the end, past 512 tokens, counts


def test_blanc():
    score, document = Blanc(), tuum.read(CONTRACT[:420])
    helpful = (
        "The Supplier, Harbour Data, shall host the ordering system of the Customer, Kestrel Foods."
    )
    assert score(document, ". . . . .") == 0
    assert score(document, "Penguins eat fish in winter.") < score(document, helpful) <= 1
