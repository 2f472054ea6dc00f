"""Progress on standard error, shown on a terminal only and cleared when the work is done."""

from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


def progress(description: str, total: int | None = None, **options: Any) -> "tqdm[NoReturn]":
    from tqdm import tqdm

    if total is not None:
        options.setdefault("bar_format", "{desc} {percentage:3.0f}% |{bar:24}| {elapsed}")
    return tqdm(desc=description, total=total, disable=None, leave=False, **options)
