"""ROUGE of the ranker beside Lead and sumy, on rows and whole sets that it never saw."""

import argparse
import json
import warnings
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import sumy_peer
from common import read_rows

import tuum
from tuum.text.words import count_words
from tuum.workshop.ranker_training import examples_of, train_ranker

WORDS = {
    "et_riigikogu_bills": 90,
    "en_qmsum": 110,
    "en_craft_papers": 230,
    "en_squality": 450,
    "nb_norsumm": 100,
    "en_govreport": 260,
    "et_wikipedia": 70,
    "uk_wikipedia": 140,
    "ja_wikipedia": 150,
    "en_cnndm": 45,
    "en_xsum": 25,
    "et_estsum": 200,
    "cs_elitr_meetings": 300,
}
TRAINING_SETS = list(WORDS)[:9]  # the others' licences do not allow it
FOLDS = 5


class Case(NamedTuple):
    set: str
    index: int
    fold: int
    document: tuum.Document
    reference: str
    examples: list


def load_cases(data):
    cases = []
    for name in WORDS:
        seen = set()
        for index, row in enumerate(read_rows(data / "pairs" / f"{name}.jsonl")):
            if row["summary"] not in seen:  # a bill that is filed again keeps its description
                seen.add(row["summary"])
                fold = zlib.crc32(row["date"].encode()) if "date" in row else index // 2
                document = tuum.read(row["text"], row["lang"])
                examples = list(examples_of(document, [row["summary"]]))
                cases.append(Case(name, index, fold % FOLDS, document, row["summary"], examples))
    return cases


def trained_on(cases):
    sets = [
        [e for case in cases if case.set == name for e in case.examples] for name in TRAINING_SETS
    ]
    return train_ranker([examples for examples in sets if examples])


def fold_rankers(cases):
    return [trained_on([case for case in cases if case.fold != fold]) for fold in range(FOLDS)]


def score(case, summary):
    scores = tuum.rouge(
        case.reference, summary, case.document.language, metrics=["rouge1", "rouge2"]
    )
    return [scores["rouge1"].f1 * 100, scores["rouge2"].f1 * 100]


def ours(case, ranker):
    return score(case, tuum.summarize(case.document, words=WORDS[case.set], ranker=ranker).text)


def cut(text, words):
    pieces = list(text) if count_words(text) > 2 * len(text.split()) else text.split(" ")
    return "".join(pieces[: 2 * words]) if len(pieces) == len(text) else " ".join(pieces[:words])


def baselines(case):
    """Each is cut to the length, in mid-sentence if need be."""
    sentences = [" ".join(sentence.text.split()) for sentence in case.document.sentences]
    words, language = WORDS[case.set], case.document.language
    summaries = {"Lead": " ".join(sentences)}
    summaries |= {m: sumy_peer.summarize(m, sentences, language, words) for m in sumy_peer.METHODS}
    return {method: score(case, cut(text, words)) for method, text in summaries.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pairs/")
    parser.add_argument("--baselines", type=Path, required=True, help="a file that caches them")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # sumy's, of short texts
    cases = load_cases(arguments.data)
    if not arguments.baselines.exists():
        arguments.baselines.write_text(json.dumps(list(map(baselines, cases))))
    peers = json.loads(arguments.baselines.read_text())
    rankers = fold_rankers(cases)

    print("ROUGE-1/ROUGE-2. Settings were tuned on the even rows; `odd` is the ratio on the rest.")
    print(f"{'rows':>25}  five folds  set left out{'best baseline':>22}  ratio   odd")
    for name in WORDS:
        rows = [(case, peer) for case, peer in zip(cases, peers, strict=True) if case.set == name]
        folded = np.array([ours(case, rankers[case.fold]) for case, _ in rows])
        stranger = trained_on([case for case in cases if case.set != name])
        unseen = np.mean([ours(case, stranger) for case, _ in rows], axis=0)
        others = {method: np.array([peer[method] for _, peer in rows]) for method in peers[0]}
        best = max(others, key=lambda method: others[method][:, 1].mean())
        is_odd = np.array([case.index % 2 == 1 for case, _ in rows])
        odd = folded[is_odd, 1].mean() / max(one[is_odd, 1].mean() for one in others.values())
        mine, theirs = folded.mean(axis=0), others[best].mean(axis=0)
        print(
            f"{name:20}{len(rows):5}{mine[0]:7.1f}/{mine[1]:4.1f}{unseen[0]:9.1f}/{unseen[1]:4.1f}"
            f"{best:>12}{theirs[0]:5.1f}/{theirs[1]:4.1f}{mine[1] / theirs[1]:7.2f}{odd:6.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
