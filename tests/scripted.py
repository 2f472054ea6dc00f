"""A test double at the engine seam: a model that writes a fixed text, whatever it reads."""

import json
import shutil

import numpy as np
from tokenizers import Tokenizer

from tuum.engines.checkpoint import Checkpoint
from tuum.engines.dialect import Dialect
from tuum.engines.local import LocalWriter

END = 2


class ScriptedEngine:
    batch_rows = 4

    def __init__(self, tokenizer, script):
        self.tokenizer = tokenizer
        self.script = script  # a text, or a function from the source's text to one
        self.sources = []
        self.steps = 0
        self.furthest = 0

    @property
    def source_texts(self):
        return [self.tokenizer.decode(source) for source in self.sources]

    def encode(self, sources):
        self.sources += sources
        texts = [self.tokenizer.decode(source) for source in sources]
        scripts = [self.script(text) if callable(self.script) else self.script for text in texts]
        return ScriptedDecoding(self, [self.tokenizer.encode(script).ids for script in scripts])


class ScriptedDecoding:
    def __init__(self, engine, scripts):
        self.engine = engine
        self.scripts = scripts
        self.lengths = [0] * len(scripts)

    def step(self, tokens):
        self.engine.steps += 1
        logits = np.zeros((*tokens.shape, self.engine.tokenizer.get_vocab_size()), np.float32)
        for row, (script, length) in enumerate(zip(self.scripts, self.lengths, strict=True)):
            for place in range(tokens.shape[1]):
                logits[row, place, script[min(length + place, len(script) - 1)]] = 20
        self.lengths = [length + tokens.shape[1] for length in self.lengths]
        return logits

    def roll_back(self, lengths):
        assert all(new <= old for new, old in zip(lengths, self.lengths, strict=True))
        self.lengths = list(lengths)
        self.engine.furthest = max(self.engine.furthest, *lengths)

    def reorder(self, rows):
        self.scripts = [self.scripts[row] for row in rows]
        self.lengths = [self.lengths[row] for row in rows]


def scripted_writer(folder, tokenizer_file, script, beams, settings):
    config = {"decoder_start_token_id": END, "eos_token_id": END, "forced_bos_token_id": 0}
    (folder / "config.json").write_text(
        json.dumps(config | {"max_length": 140 if callable(script) else 600} | settings)
    )
    shutil.copy(tokenizer_file, folder / "tokenizer.json")
    engine = ScriptedEngine(Tokenizer.from_file(str(tokenizer_file)), script)
    return LocalWriter(engine, Dialect(Checkpoint("scripted", folder)), beams)
