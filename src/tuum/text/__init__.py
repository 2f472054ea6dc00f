"""Language, sentences, words and stems."""
