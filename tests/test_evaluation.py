import json
import random

import pytest
from samples import filler

import tuum
from tuum.metrics.intervals import estimate, paired_p_value
from tuum.metrics.statistics import novel_share, repeated_share
from tuum.selection.ranker import DEFAULT_WEIGHTS


def write_rows(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def make_pairs(path, seeds):
    """Each summary is its text's last sentence."""
    texts = {seed: filler(25, seed=seed) for seed in seeds}
    rows = [{"id": f"<i>{s}", "Article": " ".join(t), "summary": t[-1]} for s, t in texts.items()]
    return write_rows(path, rows)


@pytest.fixture
def pairs(tmp_path):
    return make_pairs(tmp_path / "pairs.jsonl", range(12))


@pytest.fixture
def evaluate(run):
    return lambda *arguments: json.loads(run("evaluate", *arguments, "--format", "json").stdout)


def test_methods_are_scored_and_compared(evaluate, pairs):
    methods = [f"--method={name}" for name in ("oracle", "lead", "random", "lexrank", "ranker")]
    results = evaluate(pairs, "--words", 15, *methods, "--metric", "rouge2", "--metric", "rougeSU4")
    oracle, lead = results["systems"]["oracle"], results["systems"]["lead"]
    assert oracle["rouge2"] == {
        "mean": 1,
        "low": 1,
        "high": 1,
        "p_value": None,
        "precision": 1,
        "recall": 1,
    }
    assert lead["rouge2"]["low"] <= lead["rouge2"]["mean"] <= lead["rouge2"]["high"] < 0.3
    assert lead["rougeSU4"]["p_value"] < 0.01
    assert all(
        system["words"] <= 15 and system["seconds"] > 0 for system in results["systems"].values()
    )
    assert "stems:snowball|words:15|lang:en|pairs:12" in results["signature"]


def test_a_batch_scores_as_its_method_does_in_any_order(run, evaluate, pairs, tmp_path):
    output = tmp_path / "batch.jsonl"
    run("batch", pairs, "--output", output, "--words", 30)
    output.write_text("".join(reversed(output.read_text().splitlines(keepends=True))))
    batch, ranker = evaluate(pairs, "--predictions", output, "--method", "ranker", "--words", 30)[
        "systems"
    ].values()
    assert batch["rougeLsum"]["mean"] == ranker["rougeLsum"]["mean"]
    assert ranker["rouge1"]["p_value"] == 1


@pytest.mark.parametrize("row", [{"summary": "One row."}, {"id": "other", "summary": "No match."}])
def test_predictions_that_do_not_match_are_refused(run, pairs, tmp_path, row):
    done = run("evaluate", pairs, "--predictions", write_rows(tmp_path / "p.jsonl", [row]))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


def test_invented_text_shows_in_the_statistics_and_stays_text_in_the_report(run, pairs, tmp_path):
    invented = write_rows(
        tmp_path / "p.jsonl", [{"prediction": "<script>Pigs fly 9 km.</script>"}] * 12
    )
    done = run("evaluate", pairs, "--predictions", invented, "--report", tmp_path / "report.html")
    assert done.stdout.count("100.0%") == 2  # novel, and unsupported
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (page.count("<svg"), page.count("&lt;script&gt;Pigs")) == (4, 6)
    assert "<script" not in page
    assert "<i>" not in page


def test_a_ranker_learns_a_users_own_habit(run, evaluate, pairs, tmp_path):
    ranker = tmp_path / "own.safetensors"
    training = make_pairs(tmp_path / "training.jsonl", range(100, 160))
    assert run("train-ranker", training, "--output", ranker).returncode == 0
    before, after = (
        evaluate(pairs, "--words", 15, *options)["systems"]["ranker"]["rouge2"]["mean"]
        for options in ([], ["--ranker", ranker])
    )
    assert before < 0.4 < 0.8 < after
    assert max(ranker.stat().st_size, DEFAULT_WEIGHTS.stat().st_size) < 1_000_000


def test_too_few_pairs_or_a_foreign_file_make_no_ranker(run, tmp_path):
    few = make_pairs(tmp_path / "few.jsonl", range(2))
    assert "at least" in run("train-ranker", few, "--output", tmp_path / "r").stderr
    assert not (tmp_path / "r").exists()
    with pytest.raises(tuum.ModelError, match="not a ranker"):
        tuum.Summarizer(ranker=few)


def test_intervals_cover_the_true_mean_and_the_test_holds_its_level():
    generator = random.Random(0)
    samples = [[generator.gauss(0, 1) for _ in range(40)] for _ in range(200)]
    assert 180 <= sum(one.low < 0 < one.high for one in map(estimate, samples)) < 200
    assert 0 < sum(paired_p_value(sample, [0] * 40) < 0.05 for sample in samples) <= 20
    assert paired_p_value(samples[0], [value + 0.01 for value in samples[0]]) < 0.001


def test_novel_and_repeated_shares():
    assert novel_share(tuum.read("One two three four."), "One two five") == 0.5
    assert repeated_share("a b c\na b c") == 0.5
