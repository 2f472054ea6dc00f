"""What reaches a model, and what of its writing reaches the reader."""

import pytest
from samples import CONTRACT, REPORT, filler, in_paragraphs

import tuum
from tuum.engines.loops import LoopDetector
from tuum.text.words import count_words

LEASE = (
    "Üürileping sõlmiti Tartus ja see kehtib kolm aastat. Mari Tamm toetas 2 miljoni euro "
    "eraldamist. Üürnik võib lepingu lõpetada, välja arvatud talvekuudel. Garantii aluseks on "
    "võlaõigusseaduse § 158 ja see kehtib kogu maja kohta. Leppetrahvi nõuab üürileandja siis, kui "
    "võlaõigusseaduse § 158 seda lubab. Korter 22 jääb remondi ajaks tühjaks."
)
SOUND = "Üürileping kehtib kolm aastat."


def summarize(text, **options):
    return tuum.summarize(text, model="scripted", **options)


def first_sentences(source):
    return ". ".join(source.split(". ")[:5]).rstrip(".") + "."


def test_generated_points_are_sentences_aligned_to_their_sources(scripted):
    scripted(f"{SOUND} Korter 22 jääb tühjaks.")
    summary = summarize(LEASE)
    assert summary.model == "scripted"
    assert [(point.kind, point.text, point.sources[0].text[:9]) for point in summary.points] == [
        ("generated", SOUND, "Üürilepin"),
        ("generated", "Korter 22 jääb tühjaks.", "Korter 22"),
    ]


@pytest.mark.parametrize(
    "loop",
    [
        f"{SOUND} " * 20,
        "Eraldamist toetas " + "Mari Tamm, " * 60,
        "Eraldamist toetas " + "Mari Tamm ja " * 60,
        "Tühjaks jääb korter " + ", ".join(map(str, range(22, 200))),
        "Korter jääb t" + "ü" * 300,
    ],
    ids=["sentence", "name", "name and", "count", "letter"],
)
def test_a_loop_is_stopped_early_and_never_shown(scripted, loop):
    engine = scripted(f"{SOUND} {loop}")
    assert summarize(LEASE).text == SOUND
    assert engine.furthest < 70


def test_a_term_may_occur_twice(scripted):
    script = [
        "Garantii aluseks on võlaõigusseaduse § 158.",
        "Leppetrahvi nõuab üürileandja, kui võlaõigusseaduse § 158 lubab.",
    ]
    scripted(" ".join(script), no_repeat_ngram_size=3)
    assert summarize(LEASE).text.split("\n") == script


def test_what_the_source_repeats_or_counts_is_no_loop():
    source = "Rooms 22, 23, 24 and 25 in Walla Walla Walla cost 1000000000000 dollars......"
    assert not any(
        LoopDetector(source).is_looping(source[:end], False) for end in range(len(source))
    )


@pytest.mark.parametrize(
    "half", ["Üürnik võib lepingu lõpetada, välja arvatud", "Tühjaks jääb 22."]
)
def test_a_sentence_cut_by_the_length_limit_is_never_shown(scripted, half):
    limit = len(scripted("").tokenizer.encode(f"{SOUND} {half}").ids)
    scripted(f"{SOUND} {half} talvekuudel.", max_length=limit)
    assert summarize(LEASE).text == SOUND


def test_a_short_input_is_never_lengthened(scripted):
    scripted("The meeting moved to Friday, says the mayor of London. " * 9, min_length=56)
    summary = summarize("The meeting moved to Friday.")
    assert summary.text == "The meeting moved to Friday."
    assert summary.messages
    with pytest.raises(tuum.InputError, match="empty"):
        summarize("")


def test_a_sentence_with_a_false_name_or_sum_gives_way_to_its_source(scripted):
    scripted(f"{SOUND} Jaan Kask toetas 20 miljoni euro eraldamist. Subscribe to our channel.")
    assert [(point.kind, point.text) for point in summarize(LEASE).points] == [
        ("generated", SOUND),
        ("extracted", "Mari Tamm toetas 2 miljoni euro eraldamist."),
    ]


def test_letters_numbers_and_addresses_reach_the_model_and_the_summary(scripted):
    special = [
        "Sõda ja söök, šokk ja žürii.",
        "Hind tõusis 3.5% kuni 31.12.2026, teatas err.ee lehel.",
    ]
    engine = scripted(" ".join(special))
    summary = summarize(" ".join([*special, LEASE]))
    assert engine.source_texts[0].startswith(" ".join(special))
    assert [(p.kind, p.text) for p in summary.points] == [("generated", text) for text in special]


def test_a_special_token_in_a_document_is_text(scripted):
    engine = scripted(SOUND)
    summarize(f"Märk </s> on siin tavaline tekst. {LEASE}")
    assert engine.sources[0].count(2) == 1


@pytest.mark.parametrize("tokens", [1023, 1024, 1025, 30_000])
def test_inputs_around_the_window_all_finish(scripted, tokens):
    engine = scripted(first_sentences)

    def count(text):
        return len(engine.tokenizer.encode(text).ids)

    sentences = filler(tokens // 20)
    while (excess := count(" ".join(sentences)) - tokens + 20) > 0:
        del sentences[-1 - excess // 60 :]
    text = " ".join(sentences) + " It was"
    text += " a" * (tokens - count(f"{text}.")) + "."
    assert count(text) == tokens
    assert any(point.kind == "generated" for point in summarize(text).points)
    assert max(map(len, engine.sources)) <= 1024


def test_a_line_with_no_punctuation_finishes(scripted):
    scripted(lambda source: " ".join(source.split()[:12]))
    summary = summarize(" ".join(filler(450)).replace(".", "").lower())
    assert any(point.kind == "generated" for point in summary.points)


def test_a_long_summary_takes_one_window_for_each_part(scripted):
    engine = scripted(first_sentences)
    text = in_paragraphs(filler(3000))
    summary = summarize(text, words=270)
    assert len(engine.sources) == 6
    assert all(900 < len(source) <= 1024 for source in engine.sources)
    assert 230 <= count_words(summary.text) <= 270
    assert {point.sources[0].start * 6 // len(text) for point in summary.points} == set(range(6))


def test_a_model_that_writes_too_little_is_made_up_for_with_quotations(scripted):
    scripted("The night buses carried 212,000 passengers.")
    summary = summarize(REPORT, words=60)
    assert {point.kind for point in summary.points} == {"generated", "extracted"}
    assert 45 <= count_words(summary.text) <= 60
    assert summary.text.count("212,000") == 1


def test_a_focus_too_short_to_rewrite_is_quoted_beside_one_that_is_not(scripted):
    scripted("The Supplier shall host the ordering system.")
    summary = summarize(CONTRACT, focus=["supplier", "interest"])
    assert [(point.group, point.kind) for point in summary.points] == [
        ("supplier", "generated"),
        ("interest", "extracted"),
    ]


def test_drafts_save_steps(scripted):
    engine = scripted(first_sentences)
    summarize(LEASE)
    assert engine.steps < engine.furthest / 3


def test_a_language_with_no_default_model_says_what_to_do():
    with pytest.raises(tuum.TuumError, match="--model"):
        tuum.summarize("Kokous siirrettiin perjantaille.", abstractive=True)


def test_map_reduce_reads_every_word_and_ends_even_if_the_model_only_echoes(scripted):
    engine = scripted(lambda source: source, window_tokens=256, max_length=256)
    sentences = filler(1000)
    summary = summarize(in_paragraphs(sentences), words=30, strategy="map-reduce")
    first_round = sum(" ".join(engine.source_texts).count(s) > 0 for s in sentences)
    assert first_round == len(sentences)
    assert 200 <= len(engine.sources) < 500
    assert 0 < count_words(summary.text) <= 30
    assert all(point.sources[0].text in sentences for point in summary.points)


def test_whole_reads_everything_at_once_or_refuses(scripted):
    engine = scripted(SOUND)
    summarize(f"Tere!\n\n{LEASE}", strategy="whole")
    assert engine.source_texts == [f"Tere! {LEASE}"]
    with pytest.raises(tuum.InputError, match="--strategy select"):
        summarize(LEASE * 20, strategy="whole")


@pytest.mark.parametrize(
    ("answer", "language"),
    [
        ("The lease was signed in Tartu and it is valid for three years.", "English"),
        ("Vuokrasopimus allekirjoitettiin Tartossa ja se on voimassa kolme vuotta.", "Finnish"),
    ],
)
def test_an_answer_in_another_language_is_refused(scripted, answer, language):
    scripted(answer)
    with pytest.raises(tuum.ModelError, match=f"in {language}, not Estonian; use --model rristo/"):
        summarize(LEASE)


@pytest.mark.parametrize("separator", ["\n- ", " - "])
def test_bullets_become_points(scripted, separator):
    bullets = ["Üürileping kehtib kolm aastat", "Korter 22 jääb tühjaks"]
    scripted(f"- {separator.join(bullets)}")
    assert summarize(LEASE).text.split("\n") == bullets


def test_the_checkpoints_prefix_is_sent(scripted):
    engine = scripted(SOUND, task_specific_params={"summarization": {"prefix": "summarize: "}})
    summarize(LEASE)
    assert engine.source_texts == [f"summarize: {LEASE}"]


def test_beam_search_shows_no_loop_either(scripted):
    scripted(f"{SOUND} " * 20, beams=3, max_length=80)
    assert summarize(LEASE).text.count("kolm aastat") == 1


@pytest.mark.parametrize(
    "options", [{"beams": 4}, {"strategy": "whole"}, {"context": 9}, {"model": "m", "beams": 99}]
)
def test_an_option_that_would_do_nothing_is_refused(options):
    with pytest.raises(tuum.OptionError):
        tuum.summarize(LEASE, **options)


def test_many_documents_are_written_together_and_each_gets_its_own_result(scripted):
    engine = scripted(first_sentences)
    texts = [" ".join(filler(12, seed=seed)) for seed in range(9)]
    summarizer = tuum.Summarizer("scripted", words=40)
    alone = list(map(summarizer.summarize, texts))
    steps, engine.steps = engine.steps, 0
    first, empty, *rest = summarizer.summarize_many([texts[0], " ", *texts[1:]])
    assert [first, *rest] == alone
    assert isinstance(empty, tuum.InputError)
    assert engine.steps < steps


@pytest.mark.parametrize(
    "claim", ["Anna: The library must close.", "Anna wants the library to close."]
)
def test_words_put_in_the_wrong_mouth_give_way_to_their_source(scripted, claim):
    scripted(claim)
    talk = [f"Anna: {' '.join(filler(3))}", "Bob: I think that the old town library must close."]
    (point,) = summarize("\n".join([*talk, talk[0].replace("library", "shop")])).points
    assert (point.kind, point.sources[0].speaker) == ("extracted", "Bob")
