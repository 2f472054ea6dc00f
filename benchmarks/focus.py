"""`--focus` on QMSum's questions, beside the unfocused summary and BM25."""

import argparse
import math
from collections import Counter
from pathlib import Path

import numpy as np
import quality
from common import read_rows

import tuum
from tuum.text.words import count_words, stems_of

WORDS = 70


def bm25(document, query, k1=1.5, b=0.75):
    """The best sentences in document order, cut to the length."""
    bags = [Counter(stems_of(sentence.text, "en")) for sentence in document.sentences]
    average = sum(bag.total() for bag in bags) / len(bags)
    scores = np.zeros(len(bags))
    damping = np.array([k1 * (1 - b + b * bag.total() / average) for bag in bags])
    for stem in set(stems_of(query, "en")):
        counts = np.array([bag[stem] for bag in bags])
        found = np.count_nonzero(counts)
        rarity = math.log(1 + (len(bags) - found + 0.5) / (found + 0.5))
        scores += rarity * counts * (k1 + 1) / (counts + damping)
    picked, length = [], 0
    for index in np.argsort(-scores, kind="stable"):
        if length < WORDS:
            picked.append(index)
            length += count_words(document.sentences[index].text)
    return quality.cut(" ".join(document.sentences[index].text for index in sorted(picked)), WORDS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pairs/")
    data = parser.parse_args().data
    cases = quality.load_cases(data)
    ranker = quality.trained_on([case for case in cases if case.set != "en_qmsum"])
    meetings = {
        row["id"]: tuum.read(row["text"]) for row in read_rows(data / "pairs/en_qmsum.jsonl")
    }
    scores, is_held_out, not_found = [], [], 0
    for row in read_rows(data / "pairs/en_qmsum_queries.jsonl"):
        document = meetings[row["id"]]
        focused = tuum.summarize(document, words=WORDS, focus=row["query"], ranker=ranker).text
        plain = tuum.summarize(document, words=WORDS, ranker=ranker).text
        is_held_out.append(list(meetings).index(row["id"]) % 2 == 1)
        not_found += not focused
        summaries = (focused, plain, bm25(document, row["query"]))
        rouges = [tuum.rouge(row["summary"], text, "en") for text in summaries]
        scores.append([[one[name].f1 * 100 for name in ("rouge1", "rouge2")] for one in rouges])
    print(f"{len(scores)} questions, {not_found} not found; a ranker that saw no meeting of these")
    means = zip(np.mean(scores, 0), np.array(scores)[is_held_out].mean(0), strict=True)
    for name, (whole, held_out) in zip(("focus", "no focus", "BM25"), means, strict=True):
        print(
            f"{name:10}{whole[0]:5.1f}/{whole[1]:.2f}, held out {held_out[0]:.1f}/{held_out[1]:.2f}"
        )


if __name__ == "__main__":
    main()
