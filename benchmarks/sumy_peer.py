"""sumy's methods, given Tuum's sentences, stems and stop words, as it has none for Estonian."""

from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.summarizers.lsa import LsaSummarizer
from sumy.summarizers.text_rank import TextRankSummarizer

from tuum.languages import load_language
from tuum.text.words import count_words, split_words, stem_words

METHODS = {"LexRank": LexRankSummarizer, "TextRank": TextRankSummarizer, "LSA": LsaSummarizer}


class Tokenizer:
    to_words = staticmethod(split_words)


def summarize(method, sentences, language, words):
    """The best sentences, in document order, until they reach `words`."""

    def enough(ranked):
        taken, length = [], 0
        for info in ranked:
            if length < words:
                taken.append(info)
                length += count_words(str(info.sentence))
        return taken

    vocabulary = sorted({word.lower() for text in sentences for word in split_words(text)})
    stems = dict(zip(vocabulary, stem_words(vocabulary, language), strict=True))
    summarizer = METHODS[method](lambda word: stems.get(word, word))
    summarizer.stop_words = load_language(language).stop_words
    document = ObjectDocumentModel([Paragraph([Sentence(text, Tokenizer) for text in sentences])])
    return " ".join(map(str, summarizer(document, enough)))
