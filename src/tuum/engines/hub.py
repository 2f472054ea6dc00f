"""Downloads a checkpoint from huggingface.co. No document goes there, only the model's name."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import errors, snapshot_download
from huggingface_hub.utils.tqdm import disable_progress_bars

from tuum.errors import ModelError


def download(name: str, patterns: Sequence[str]) -> Path:
    """The folder in the hub's own cache. The hub's client finishes each file before it shows."""
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if not sys.stderr.isatty():
        disable_progress_bars()
    try:
        return Path(snapshot_download(name, allow_patterns=list(patterns)))
    except errors.HFValidationError:
        raise ModelError(
            f"{name} is neither a folder nor a model's name, such as facebook/bart-large-cnn."
        ) from None
    except Exception as error:  # the client passes on the errors of whichever HTTP library it has
        raise ModelError(_explain(name, error)) from error


def _explain(name: str, error: BaseException) -> str:
    response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
    if response is not None and response.status_code in (401, 403, 404):
        return (
            f"{name} is not a folder here or a model that huggingface.co will give; "
            "check the name, or set HF_TOKEN if it is private."
        )
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return f"{name} cannot be saved ({error.strerror}); make room, or set HF_HOME."
    return (
        f"{name} cannot be downloaded, as huggingface.co is out of reach; "
        "connect once, or give --model a folder that holds a copy."
    )
