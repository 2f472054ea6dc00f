"""Scores methods, or their predictions, against reference summaries."""
