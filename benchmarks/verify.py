"""How well `tuum.verify` tells supported claims from unsupported ones."""

import argparse
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from common import read_rows

import tuum

# Model-labelled. A row points to its turn in the data folder's transcripts.
PARAPHRASES = {"tuning": "paraphrases_et.jsonl", "held out": "paraphrases_et_held_out.jsonl"}


def auc(scores, labels):
    """The chance that a supported claim scores above an unsupported one."""
    differences = scores[labels][:, None] - scores[~labels]
    return (np.sign(differences).mean() + 1) / 2


def english(data, show_errors):
    """Texts are numbered as they first occur; the even ones were tuned on."""
    for path in sorted((data / "claims").glob("*.jsonl")):
        rows = read_rows(path)
        numbers = {text: index for index, text in enumerate(dict.fromkeys(r["text"] for r in rows))}
        verdicts = [tuum.verify(row["text"], row["claim"], "en") for row in rows]
        labels = np.array([row["supported"] for row in rows])
        scores = np.array([verdict.score for verdict in verdicts])
        passed = np.array([verdict.supported for verdict in verdicts])
        odd = np.array([numbers[row["text"]] % 2 == 1 for row in rows])
        print(
            f"{path.stem}: AUC {auc(scores, labels):.3f} "
            f"(tuning {auc(scores[~odd], labels[~odd]):.3f}, "
            f"held out {auc(scores[odd], labels[odd]):.3f}); passes {passed[labels].mean():.0%} of "
            f"the supported, catches {1 - passed[~labels].mean():.0%} of the rest"
        )
        for verdict, is_wrong in zip(verdicts, labels & ~passed & ~odd, strict=True):
            if show_errors and is_wrong and path.stem == "qags_cnndm":
                show("supported", verdict)


def estonian(data, show_errors):
    lines = cache(lambda name: (data / "text" / name).read_text(encoding="utf-8").split("\n"))
    for half, name in PARAPHRASES.items():
        right = defaultdict(list)
        for row in read_rows(Path(__file__).with_name(name)):
            turn = tuum.read(lines(row["file"])[row["line"] - 1], "et")
            for kind, claim in {"faithful": row["faithful"], **row["changed"]}.items():
                verdict = tuum.verify(turn, claim)
                right[kind].append(verdict.supported == (kind == "faithful"))
                if show_errors and half == "tuning" and not right[kind][-1]:
                    show(kind, verdict)
        right["all changed"] = [x for kind in right if kind != "faithful" for x in right[kind]]
        shares = (f"{kind} {sum(found)}/{len(found)}" for kind, found in sorted(right.items()))
        print(f"Estonian, {half}: {', '.join(shares)}")


def show(kind, verdict):
    for finding in verdict.sentences:
        print(f"  {kind}: {finding.text} {finding.problems}")
        for source in finding.sources:
            print(f"      {source.text}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds claims/ and text/")
    parser.add_argument("--errors", action="store_true", help="list the tuning half's errors")
    arguments = parser.parse_args()
    english(arguments.data, arguments.errors)
    estonian(arguments.data, arguments.errors)


if __name__ == "__main__":
    main()
