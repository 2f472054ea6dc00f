"""Generation on news articles, beside CTranslate2 int8 and transformers, taking turns."""

import argparse
import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import read_rows, rouge, run_command, take_turns, timed
from runtimes import CORES, Runtimes

import tuum
from tuum.engines.seams import Request
from tuum.rewriting.writing import ground


def systems_of(runtimes):
    summarizer, text_of = tuum.Summarizer(runtimes.model), runtimes.dialect.decode
    return {
        "Tuum, Python API": lambda text: summarizer.summarize(text).text,
        "Tuum engine, greedy": lambda text: text_of(runtimes.tuum(text)),
        "Tuum engine, beam 4": lambda text: text_of(runtimes.tuum(text, 4)),
        "CTranslate2, greedy": lambda text: text_of(runtimes.ctranslate2([text])[0]),
        "CTranslate2, beam 4": lambda text: text_of(runtimes.ctranslate2([text], 4)[0]),
        "transformers, beam 4": lambda text: text_of(runtimes.transformers(text, 4)),
    }


def speed(runtimes, rows, places):
    systems = list(systems_of(runtimes).items())
    take_turns(dict(systems[place] for place in places), rows)


def batch(runtimes, rows):
    """The whole `tuum batch` command, start-up too, against CTranslate2 already loaded."""
    texts = [row["text"] for row in rows]
    with TemporaryDirectory() as folder:
        table, one, output = (Path(folder, name) for name in ("in.jsonl", "one.txt", "out.jsonl"))
        table.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        one.write_text(texts[0], encoding="utf-8")
        seconds, megabytes = run_command("summarize", one, "--model", runtimes.model)
        print(f"one article from a cold start: {seconds:.2f} s, {megabytes:.0f} MB")
        ours, megabytes = run_command("batch", table, "-o", output, "--model", runtimes.model)
        summaries = [row["summary"] for row in read_rows(output)]
    print(f"tuum batch: {ours / len(rows):.3f} s, {megabytes:.0f} MB, {rouge(rows, summaries)}")

    def peer(count, streams, size):
        runtimes.translator(streams)
        return timed(runtimes.ctranslate2, texts[:count], 4, streams, size)

    trials = {way: peer(16, *way)[1] / 16 for way in ((1, 8), (CORES, 2), (CORES, 4), (CORES, 8))}
    print(
        "CTranslate2 on 16 articles, by streams and batch size:",
        {w: round(t, 2) for w, t in trials.items()},
    )
    tokens, theirs = peer(len(texts), *min(trials, key=trials.get))
    quality = rouge(rows, list(map(runtimes.dialect.decode, tokens)))
    print(f"CTranslate2 at its best: {theirs / len(rows):.3f} s, {theirs / ours:.2f}x, {quality}")


def parity(runtimes, rows):
    equal = np.zeros(3, int)
    for text in (row["text"] for row in rows):
        greedy = runtimes.transformers(text)
        equal[:2] += [runtimes.tuum(text, 1, "fp32", drafts) == greedy for drafts in (True, False)]
        equal[2] += runtimes.tuum(text, 4, "fp32") == runtimes.transformers(text, 4)
    print(f"Of {len(rows)}, equal to transformers with drafts, without, and with beams: {equal}")


def precision(runtimes, rows):
    changes = []
    for row in rows[:20]:
        pair = runtimes.source(row["text"]), runtimes.target(row["summary"])
        scores = [runtimes.tuum_scores(*pair, "int8"), runtimes.ctranslate2_scores(*pair)]
        changes.append(np.abs(scores - runtimes.tuum_scores(*pair, "fp32")))
    ours, theirs = np.hstack(changes).mean(axis=1)
    print(f"int8 moves the references' log-probabilities by {ours:.3f}; CTranslate2 {theirs:.3f}")
    for form in ("fp32", "int8"):
        texts = [runtimes.dialect.decode(runtimes.tuum(row["text"], 1, form)) for row in rows]
        print(form, rouge(rows, texts), flush=True)


def grounding(runtimes, rows):
    """On the articles that fit the window, so that grounding is the only difference."""
    writer = runtimes.writer("int8")
    rows = [row for row in rows if writer.count_tokens([row["text"]])[0] < writer.window_tokens]
    written = writer.write([Request(" ".join(row["text"].split()), "en") for row in rows])
    points = [
        list(ground(sentences, tuum.read(row["text"]).sentences, "en"))
        for row, sentences in zip(rows, written, strict=True)
    ]
    kept = sum(point.kind == "generated" for summary in points for point in summary)
    total = sum(map(len, written))
    print(f"{len(rows)} articles; {total - kept} of {total} sentences replaced or dropped")
    print("as written:", rouge(rows, ["\n".join(sentences) for sentences in written]))
    print("grounded:  ", rouge(rows, ["\n".join(p.text for p in summary) for summary in points]))


MEASURES = {
    "speed": partial(speed, places=(0, 1, 3, 4)),
    "greedy": partial(speed, places=(1, 3)),
    "beams": partial(speed, places=(2, 4)),
    "transformers": partial(speed, places=(0, 5)),
    "batch": batch,
    "parity": parity,
    "precision": precision,
    "grounding": grounding,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pairs/")
    parser.add_argument("measures", choices=MEASURES, nargs="+")
    parser.add_argument("--model", default="facebook/bart-large-cnn")
    parser.add_argument("--articles", type=int, default=100, help="settings were tuned past 150")
    arguments = parser.parse_args()
    rows = read_rows(arguments.data / "pairs" / "en_cnndm.jsonl")[: arguments.articles]
    runtimes = Runtimes(arguments.model)
    for measure in arguments.measures:
        MEASURES[measure](runtimes, rows)


if __name__ == "__main__":
    main()
