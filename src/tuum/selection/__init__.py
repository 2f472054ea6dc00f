"""Choosing sentences: what each is worth, and which of them fit a budget."""
