"""Failures that a user can act on. Each message is one line, and says what to do."""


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
