"""Writes a file whole, or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from tuum.errors import OptionError, OutputError


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """A stream that becomes `path` if the block ends well. It never replaces one of `inputs`."""
    try:
        if path.is_file() and any(one.exists() and path.samefile(one) for one in inputs):
            raise OptionError(f"{path} is the input; give the output another name.")
        if path.exists() and not path.is_file():  # a device or pipe must stay what it is
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        with TemporaryDirectory(prefix=".tuum-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"{path} cannot be written ({error.strerror}); choose another.") from None
