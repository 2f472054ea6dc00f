"""Measures of a summary: ROUGE, BERTScore, BLANC, plain statistics and their intervals."""
