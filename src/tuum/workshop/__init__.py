"""Making models. The workshop imports the core, never the reverse."""
