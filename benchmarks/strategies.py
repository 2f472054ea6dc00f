"""`select` beside `map-reduce`, with BART, on 15 papers and 15 meetings."""

import argparse
from pathlib import Path

import quality
from common import read_rows, rouge, timed

import tuum

WORDS = {"en_craft_papers": 230, "en_qmsum": 110}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pairs/")
    data = parser.parse_args().data
    folder = data / "pairs"
    # The shipped ranker has seen these rows, so one is trained without them.
    cases = quality.load_cases(data)
    ranker = quality.trained_on([c for c in cases if c.set not in WORDS or c.index % 2 == 0])
    summarizer = tuum.Summarizer("facebook/bart-large-cnn", ranker=ranker)
    summarizer.summarize("A first text loads the model.")
    rows = [
        row | {"words": n}
        for name, n in WORDS.items()
        for row in read_rows(folder / f"{name}.jsonl")[1:30:2]
    ]
    strategies = ("select", "map-reduce")
    runs = [
        [timed(summarizer.summarize, r["text"], words=r["words"], strategy=s) for s in strategies]
        for r in rows
    ]
    for strategy, results in zip(strategies, zip(*runs, strict=True), strict=True):
        for name, part in (("papers", slice(15)), ("meetings", slice(15, 30)), ("all", slice(30))):
            summaries, seconds = zip(*results[part], strict=True)
            scores = rouge(rows[part], [summary.text for summary in summaries])
            print(f"{strategy:11}{name:9}{sum(seconds) / len(seconds):6.2f} s  {scores}")


if __name__ == "__main__":
    main()
