"""What Tuum knows of each language: one TOML file each. A language with no file still works."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from tuum.errors import OptionError

UNKNOWN = "und"  # ISO 639's code for an undetermined language

_FOLDER = Path(__file__).parent
_ALIASES = {"nb": "no", "nn": "no", "est": "et", "eng": "en"}
_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")


@dataclass(frozen=True)
class Language:
    """Word lists are lower-case. docs/languages.md explains each field."""

    code: str
    default_model: str | None = None
    ordinal_period: bool = True
    abbreviations: frozenset[str] = frozenset()
    closing_abbreviations: frozenset[str] = frozenset()
    before_numbers: frozenset[str] = frozenset()
    after_ordinals: frozenset[str] = frozenset()
    stop_words: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()
    labels: frozenset[str] = frozenset()
    procedure: tuple[str, ...] = ()
    dangling: tuple[str, ...] = ()

    @cached_property
    def procedure_pattern(self) -> re.Pattern[str]:
        return _any_of(self.procedure)

    @cached_property
    def dangling_pattern(self) -> re.Pattern[str]:
        return _any_of(self.dangling)


def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b" if patterns else "(?!)")


def language_code(tag: str) -> str:
    """The language part of a tag such as `et`, `ET` or `et-EE`."""
    match = _CODE.fullmatch(tag.strip().lower()) if isinstance(tag, str) else None
    if not match:
        raise OptionError(f"{tag!r} is not a language code; use one such as et or en.")
    return match[1]


@cache
def load_language(code: str) -> Language:
    code = _ALIASES.get(code, code)
    path = _FOLDER / f"{code}.toml"
    if not path.is_file():
        return Language(code)
    fields = tomllib.loads(path.read_text(encoding="utf-8"))
    word_lists = {name: frozenset(words.split()) for name, words in fields.pop("words", {}).items()}
    patterns = {name: tuple(entries) for name, entries in fields.pop("patterns", {}).items()}
    return Language(code, **fields, **word_lists, **patterns)  # type: ignore[arg-type]
