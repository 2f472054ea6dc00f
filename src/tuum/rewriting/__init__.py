"""Select, then rewrite: what the model reads, and which of its sentences are kept."""
