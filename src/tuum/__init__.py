"""Tuum summarizes long documents on your own machine, and cites the source of every point."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tuum.errors import InputError, ModelError, OptionError, TuumError
from tuum.version import __version__

if TYPE_CHECKING:
    from tuum.document import Document, Sentence
    from tuum.metrics.rouge import rouge
    from tuum.readers import read
    from tuum.summarizer import Summarizer, summarize
    from tuum.summary import Point, Summary
    from tuum.verification import Verdict, verify

__all__ = [
    "Document",
    "InputError",
    "ModelError",
    "OptionError",
    "Point",
    "Sentence",
    "Summarizer",
    "Summary",
    "TuumError",
    "Verdict",
    "__version__",
    "read",
    "rouge",
    "summarize",
    "verify",
]

# Imported on first use, so that `tuum --help` does not wait for NumPy.
_MODULES = {
    "document": ("Document", "Sentence"),
    "metrics.rouge": ("rouge",),
    "readers": ("read",),
    "summarizer": ("Summarizer", "summarize"),
    "summary": ("Point", "Summary"),
    "verification": ("Verdict", "verify"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"tuum.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'tuum' has no attribute {name!r}")
