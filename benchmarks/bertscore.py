"""BERTScore against the bert-score package, on English and Estonian pairs."""

import argparse
from pathlib import Path

import numpy as np
from common import read_rows

from tuum.metrics.bertscore import DEFAULT_LAYER, DEFAULT_MODEL, BertScore


def main():
    import bert_score

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pairs/")
    folder = parser.parse_args().data / "pairs"
    rows = [
        row
        for name in ("en_cnndm", "et_riigikogu_bills")
        for row in read_rows(folder / f"{name}.jsonl")[:25]
    ]
    # bert-score cuts a text at 512 tokens, where Tuum reads on.
    references, candidates = ([row[key][:900] for row in rows] for key in ("summary", "text"))
    theirs = bert_score.score(
        candidates, references, model_type=DEFAULT_MODEL, num_layers=DEFAULT_LAYER
    )
    ours = list(map(BertScore(), references, candidates))
    print(f"{len(rows)} pairs; largest difference {np.abs(np.array(theirs).T - ours).max():.2e}")


if __name__ == "__main__":
    main()
