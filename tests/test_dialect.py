"""Prefixes, language codes and line breaks, with tokenizers laid out as the real ones are."""

import json

import pytest
import sentencepiece
from samples import DEBATE, REPORT
from tokenizers import Tokenizer, processors

import tuum
from tuum.engines.checkpoint import Checkpoint
from tuum.engines.dialect import Dialect

BULLETS = "- Sõda ja söök, šokk ja žürii.\n- Hind tõusis 3.5% ☃"


def dialect(folder, name="small", **config):
    (folder / "config.json").write_text(json.dumps({"eos_token_id": 2} | config))
    return Dialect(Checkpoint(name, folder))


def with_tokens(tokenizer_file, folder, tokens, template=None):
    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    tokenizer.add_special_tokens(tokens)
    if template:
        special = [(token, tokenizer.token_to_id(token)) for token in ("</s>", "en_XX")]
        tokenizer.post_processor = processors.TemplateProcessing(template, special_tokens=special)
    tokenizer.save(str(folder / "tokenizer.json"))
    return tokenizer


def train_pieces(folder, corpus, **settings):
    layout = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1, "minloglevel": 2}
    sentencepiece.SentencePieceTrainer.train(
        input=corpus, model_prefix=folder / "spiece", **layout | settings
    )
    return sentencepiece.SentencePieceProcessor(str(folder / "spiece.model"))


def test_mbart_25_ends_the_source_with_the_language_and_starts_from_it(tokenizer_file, tmp_path):
    tokenizer = with_tokens(tokenizer_file, tmp_path, ["en_XX", "et_EE"], "$A </s> en_XX")
    mbart, code = dialect(tmp_path, model_type="mbart"), tokenizer.token_to_id("et_EE")
    assert mbart.encode("Tere", "et") == [*tokenizer.encode("Tere").ids[:-1], code]
    assert mbart.rules_for("et").opening == (code,)
    with pytest.raises(tuum.ModelError, match="no code for the language 'lv'"):
        mbart.encode("Labdien", "lv")


def test_mbart_50_begins_with_the_language_and_forces_it(tokenizer_file, tmp_path):
    tokenizer = with_tokens(tokenizer_file, tmp_path, ["en_XX", "et_EE"], "en_XX $A </s>")
    mbart, code = dialect(tmp_path, model_type="mbart"), tokenizer.token_to_id("et_EE")
    assert mbart.encode("Tere", "et") == [code, *tokenizer.encode("Tere").ids[1:]]
    assert mbart.rules_for("et").opening == (2, code)


def test_pegasus_line_breaks(tokenizer_file, tmp_path):
    tokenizer = with_tokens(tokenizer_file, tmp_path, ["<n>"])
    assert (
        dialect(tmp_path, model_type="pegasus").decode(tokenizer.encode("One<n>Two").ids)
        == "One\nTwo"
    )


def test_mlongt5_keeps_its_bytes_and_line_breaks_from_spiece_alone(tmp_path):
    pieces = train_pieces(
        tmp_path, DEBATE, vocab_size=700, byte_fallback=True, normalization_rule_name="identity"
    )
    name = "rristo/mlong-t5-tglobal-base-et-riigikogu-summary"
    long_t5 = dialect(tmp_path, name, model_type="longt5", vocab_size=896, eos_token_id=1)
    assert long_t5.encode(BULLETS, "et") == [*pieces.encode(f"summarize: {BULLETS}"), 1]
    assert long_t5.decode(pieces.encode(BULLETS)) == BULLETS
    assert (long_t5.window, long_t5.rules.max_length) == (2048, 512)
    assert [long_t5.is_sentinel(token) for token in (699, 700, 799)] == [False, True, True]


def test_a_tokenizer_with_no_o_tilde_is_refused_for_estonian_but_not_for_one_name(tmp_path):
    train_pieces(tmp_path, REPORT, vocab_size=400, character_coverage=1)
    t5 = dialect(tmp_path, model_type="t5", vocab_size=512)
    t5.check_alphabet(f"Mr Mõis wrote this. {REPORT.read_text(encoding='utf-8')}", "en")
    with pytest.raises(tuum.ModelError, match=r"has no .*õ.*; use --model rristo/"):
        t5.check_alphabet(DEBATE.read_text(encoding="utf-8"), "et")


def test_a_model_that_answers_with_a_gap_marker_needs_fine_tuning(
    scripted, tokenizer_file, tmp_path
):
    with_tokens(tokenizer_file, tmp_path, ["<extra_id_0>"])
    scripted("<extra_id_0> night buses.", tokenizer=tmp_path / "tokenizer.json")
    with pytest.raises(tuum.ModelError, match="needs fine-tuning"):
        tuum.summarize(REPORT, model="scripted")
