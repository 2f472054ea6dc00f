"""Real BART and T5: downloads of 1.9 GB. `-m "not download"` leaves it out."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from samples import CONTRACT, DEBATE, REPORT
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import tuum
from tuum.engines.beams import search
from tuum.engines.decoding import Row, decode
from tuum.engines.loading import load_writer

BART = "facebook/bart-large-cnn"
T5 = "google-t5/t5-small"

pytestmark = pytest.mark.download


@pytest.fixture(scope="module")
def summarizer():
    return tuum.Summarizer(abstractive=True)


def test_it_writes_a_cited_summary(summarizer):
    document = tuum.read(REPORT)
    summary = summarizer.summarize(document, words=100)
    assert summary.model == BART
    assert 70 <= len(summary.text.split()) <= 100
    assert sum(point.kind == "generated" for point in summary.points) >= 3
    assert "night bus" in summary.text.lower()
    assert all(point.text.endswith(".") and point.sources for point in summary.points)
    assert tuum.verify(document, summary.text).supported


def test_threads_get_the_summaries_that_they_would_alone(summarizer):
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(summarizer.summarize, [CONTRACT, REPORT]))
    assert together == [summarizer.summarize(CONTRACT), summarizer.summarize(REPORT)]


def test_once_built_it_needs_no_network(summarizer, run, tmp_path):
    expected = summarizer.summarize(CONTRACT).points[0].text
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    assert (
        expected
        in run("summarize", "-", "--abstractive", stdin=CONTRACT.encode(), env=offline).stdout
    )


def test_fp32_greedy_tokens_equal_transformers():
    writer = load_writer(BART, precision="fp32")
    source = writer.dialect.tokenizer.encode(" ".join(CONTRACT.split())).ids
    model = AutoModelForSeq2SeqLM.from_pretrained(BART)
    expected = model.generate(torch.tensor([source]), num_beams=1)[0].tolist()
    for drafts in (True, False):
        row = Row(source, writer.dialect.rules)
        decode(writer.engine, [row], drafts)
        assert row.tokens == expected
    assert len(expected) >= 56


def test_t5_equals_transformers_with_its_prefix_and_beams():
    writer = load_writer(T5, precision="fp32")
    source = writer.dialect.encode(CONTRACT, "en")
    assert source == AutoTokenizer.from_pretrained(T5)(f"summarize: {CONTRACT}").input_ids
    model = AutoModelForSeq2SeqLM.from_pretrained(T5)
    settings = {**model.config.task_specific_params["summarization"]}
    del settings["prefix"]
    row = Row(source, writer.dialect.rules)
    search(writer.engine, [row], 4)
    assert row.tokens == model.generate(torch.tensor([source]), **settings)[0].tolist()


def test_t5_writes_english_and_refuses_estonian():
    summarizer = tuum.Summarizer(T5, beams=2)
    assert any(point.kind == "generated" for point in summarizer.summarize(REPORT).points)
    with pytest.raises(tuum.ModelError, match="has no õ"):
        summarizer.summarize(DEBATE)
