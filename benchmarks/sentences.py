"""Sentence-boundary F1 of `tuum.read` on Universal Dependencies treebanks."""

import argparse
from itertools import accumulate, pairwise
from pathlib import Path

from common import read_rows

import tuum

FINAL_MARKS = (".", "!", "?", "…")
CLOSERS = "\"'”“’»)] "


def running_paragraphs(paragraphs):
    """A sentence with no final punctuation ends its paragraph, as nothing else could mark it."""
    for paragraph in paragraphs:
        run = []
        for sentence in paragraph:
            run.append(sentence)
            if not sentence.rstrip(CLOSERS).endswith(FINAL_MARKS):
                yield run
                run = []
        if run:
            yield run


def boundaries(pieces):
    """Counted without white space, which a reader may change."""
    return set(accumulate(len("".join(piece.split())) for piece in pieces))


def compare(paragraphs, language):
    """The text without white space, and the gold and found boundaries in it."""
    text = "\n\n".join(" ".join(paragraph) for paragraph in paragraphs)
    document = tuum.read(text, lang=language)
    ends = [0, *(sentence.end for sentence in document.sentences)]
    found = boundaries(document.text[start:end] for start, end in pairwise(ends))
    gold = boundaries(sentence for paragraph in paragraphs for sentence in paragraph)
    return "".join(text.split()), gold, found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds sentences/")
    parser.add_argument("--errors", action="store_true", help="list the tuning half's errors")
    arguments = parser.parse_args()
    print(f"{'':14}{'all':>8}{'tuning':>8}{'held out':>10}")
    for path in sorted((arguments.data / "sentences").glob("*.jsonl")):
        hits, totals = [0, 0], [0, 0]
        for row in read_rows(path):
            text, gold, found = compare(list(running_paragraphs(row["paragraphs"])), row["lang"])
            for boundary in sorted(gold | found):
                half = int(boundary > len(text) / 2)  # each document's first half is for tuning
                agreed = boundary in gold and boundary in found
                hits[half] += 2 * agreed
                totals[half] += 1 + agreed
                if arguments.errors and half == 0 and not agreed:
                    context = f"{text[max(0, boundary - 30) : boundary]} | {text[boundary:][:20]}"
                    print("missed" if boundary in gold else "extra ", context)
        scores = (sum(hits) / sum(totals), hits[0] / totals[0], hits[1] / totals[1])
        print(f"{path.stem:14}{scores[0] * 100:8.2f}{scores[1] * 100:8.2f}{scores[2] * 100:10.2f}")


if __name__ == "__main__":
    main()
