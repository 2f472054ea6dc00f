"""BART on news articles: Tuum's engine and Python API beside CTranslate2, taking turns."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import read_rows, timed

import tuum
from tuum.engines.decoding import Row, decode
from tuum.engines.seams import Request
from tuum.engines.store import load_writer

BART = "facebook/bart-large-cnn"


def source_of(writer, text):
    """Cut to the window, which is all that a peer can do."""
    tokens = writer.tokenizer.encode(text).ids
    return tokens[:1023] + tokens[-1:] if len(tokens) > 1024 else tokens


def engine_tokens(writer, text, drafts=True):
    """By the checkpoint's own rules: no repeated trigram, 56 to 142 tokens."""
    row = Row(source_of(writer, text), writer.rules)
    decode(writer.engine, [row], drafts)
    return row.tokens


def ctranslate2_system(folder, writer, threads):
    import ctranslate2

    if not folder.exists():
        ctranslate2.converters.TransformersConverter(BART).convert(str(folder), quantization="int8")
    translator = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=threads)
    tokenizer = writer.tokenizer

    def summarize(text, beams):
        (result,) = translator.translate_batch(
            [list(map(tokenizer.id_to_token, source_of(writer, text)))],
            target_prefix=[["<s>"]],
            beam_size=beams,
            length_penalty=2.0,
            no_repeat_ngram_size=3,
            min_decoding_length=55,
            max_decoding_length=141,
        )
        return tokenizer.decode(list(map(tokenizer.token_to_id, result.hypotheses[0])))

    return summarize


def rouge(rows, texts):
    scores = [tuum.rouge(row["summary"], text, "en") for row, text in zip(rows, texts, strict=True)]
    first, second = (np.mean([one[name].f1 for one in scores]) for name in ("rouge1", "rouge2"))
    words = np.mean([len(text.split()) for text in texts])
    return f"ROUGE {first * 100:.2f}/{second * 100:.2f}, {words:.0f} words"


def speed(rows, arguments):
    writer = load_writer(BART, threads=arguments.threads)
    peer = ctranslate2_system(arguments.ctranslate2, writer, arguments.threads)
    summarizer = tuum.Summarizer(BART)
    systems = {
        "Tuum engine": lambda text: writer.tokenizer.decode(engine_tokens(writer, text)),
        "Tuum API": lambda text: summarizer.summarize(text).text,
        "CTranslate2 beam 4": lambda text: peer(text, 4),
        "CTranslate2 greedy": lambda text: peer(text, 1),
    }
    for system in systems.values():
        system(rows[0]["text"])
    results = defaultdict(list)
    for row in rows:
        for name, system in systems.items():
            results[name].append(timed(system, row["text"]))
    seconds = {name: np.mean([taken for _, taken in runs]) for name, runs in results.items()}
    for name, runs in results.items():
        ratios = (f"{seconds[name] / seconds[ours]:.2f}" for ours in ("Tuum engine", "Tuum API"))
        quality = rouge(rows, [text for text, _ in runs])
        print(f"{name:20}{seconds[name]:.3f} s, {' and '.join(ratios)} times Tuum's; {quality}")


def parity(rows, arguments):
    import torch
    from transformers import AutoModelForSeq2SeqLM

    writer, model = load_writer(BART, "fp32"), AutoModelForSeq2SeqLM.from_pretrained(BART)
    equal = np.zeros(2, int)
    for row in rows:
        source = torch.tensor([source_of(writer, row["text"])])
        expected = model.generate(source, num_beams=1)[0].tolist()
        equal += [
            engine_tokens(writer, row["text"], drafts) == expected for drafts in (True, False)
        ]
    print(f"Of {len(rows)}, equal to transformers: {equal[0]} with drafts, {equal[1]} without")


def grounding(rows, arguments):
    """On the articles that fit the window, so that grounding is the only difference."""
    from tuum.rewriting.rewrite import ground

    writer = load_writer(BART)
    rows = [row for row in rows if writer.count_tokens([row["text"]])[0] < writer.window_tokens]
    written = list(writer.write([Request(" ".join(row["text"].split()), "en") for row in rows]))
    points = [
        list(ground(sentences, tuum.read(row["text"]).sentences, "en"))
        for row, sentences in zip(rows, written, strict=True)
    ]
    kept = sum(point.kind == "generated" for summary in points for point in summary)
    total = sum(map(len, written))
    print(f"{len(rows)} articles; {total - kept} of {total} sentences replaced or dropped")
    print("as written:", rouge(rows, ["\n".join(sentences) for sentences in written]))
    print("grounded:  ", rouge(rows, ["\n".join(p.text for p in summary) for summary in points]))


def main():
    measures = {"speed": speed, "parity": parity, "grounding": grounding}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path, help="the folder that holds pairs/")
    parser.add_argument("--articles", type=int, default=30)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--ctranslate2", type=Path, default=Path(".venv/bart-ctranslate2"))
    arguments = parser.parse_args()
    rows = read_rows(arguments.data / "pairs" / "en_cnndm.jsonl")[: arguments.articles]
    measures[arguments.measure](rows, arguments)


if __name__ == "__main__":
    main()
