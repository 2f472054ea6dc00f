"""ROUGE against rouge-score: the same figures in the compatible mode, and the speed."""

import argparse
import json
from pathlib import Path

from common import read_rows, timed
from rouge_score.rouge_scorer import RougeScorer

import tuum
from tuum.metrics.rouge import DEFAULT_METRICS

SETS = {"en_cnndm": 300, "en_xsum": 200, "en_samsum_test": 240, "et_riigikogu_bills": 140}
SETS |= {"en_craft_papers": 48, "en_squality": 25, "en_qmsum": 17, "nb_norsumm": 30}


def real_pairs(data):
    """Each reference, with the text's opening sentences up to the same length."""
    for name, count in SETS.items():
        for row in read_rows(data / "pairs" / f"{name}.jsonl")[:count]:
            reference = "\n".join(s.text for s in tuum.read(row["summary"], row["lang"]).sentences)
            lead = ""
            for sentence in tuum.read(row["text"], row["lang"]).sentences:
                lead += f"{sentence.text}\n"
                if len(lead) > len(reference):
                    break
            yield name, reference, lead


def compare(label, pairs, stem):
    scorer = RougeScorer(DEFAULT_METRICS, use_stemmer=stem)
    tuum.rouge("warming", "up", compatible=True, stem=stem)
    theirs, their_time = timed(lambda: [scorer.score(*pair) for pair in pairs])
    ours, our_time = timed(lambda: [tuum.rouge(*p, compatible=True, stem=stem) for p in pairs])
    equal = sum(mine == other for mine, other in zip(ours, theirs, strict=True))
    print(
        f"{label}, stem={stem}: {equal} of {len(pairs)} equal; rouge-score {their_time:.2f} s, "
        f"Tuum {our_time:.3f} s, ratio {their_time / our_time:.1f}"
    )


def published(cases):
    right = 0
    for case in cases:
        name, pair = case["metric"], (case["target"], case["prediction"])
        score = tuum.rouge(*pair, metrics=[name], stem=case["stemmer"], compatible=True)[name]
        expected = zip(score, (case.get(key) for key in ("precision", "recall", "f")), strict=True)
        right += all(not round(a - b, case["places"]) for a, b in expected if b is not None)
    print(f"{right} of {len(cases)} published cases are equal")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pairs/")
    data = parser.parse_args().data
    published(json.loads((data / "files" / "rouge_expected.json").read_text(encoding="utf-8")))
    pairs = list(real_pairs(data))
    for stem in (False, True):
        compare("all sets", [pair[1:] for pair in pairs], stem)
        compare("news alone", [pair[1:] for pair in pairs if pair[0] == "en_cnndm"], stem)


if __name__ == "__main__":
    main()
