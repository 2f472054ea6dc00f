"""Results as text, Markdown or JSON. Whatever a document says stays text in each."""
