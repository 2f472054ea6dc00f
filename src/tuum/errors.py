"""Failures that a user can act on. Each message is one line, and says what to do."""

from collections.abc import Iterator
from contextlib import contextmanager


class TuumError(Exception):
    """The base of every error that Tuum raises on purpose."""


class InputError(TuumError):
    """A document or table is missing, empty, too large or unreadable."""


class OptionError(TuumError, ValueError):
    """An option has a value that makes no sense."""


class ModelError(TuumError):
    """A model cannot be found, built or run."""


class OutputError(TuumError):
    """A result cannot be written."""


def missing_extra(feature: str, extra: str) -> TuumError:
    return TuumError(f'{feature} needs more packages; in Tuum\'s folder: pip install ".[{extra}]"')


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Puts the name of the file or row before any InputError raised within."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None
