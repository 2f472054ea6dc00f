"""Finds a model's fast form in the cache, building it there on first use."""

import hashlib
import json
import logging
import os
import re
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path

from tuum.engines.checkpoint import SETTINGS_FILES, Checkpoint, weight_files
from tuum.engines.local import LocalWriter
from tuum.engines.onnx.engine import DECODER_FILE, ENCODER_FILE, OnnxEngine, Session
from tuum.engines.onnx.processor import safe_weight_bits
from tuum.engines.rules import Rules
from tuum.errors import ModelError, TuumError

Precision = Literal["int8", "fp32"]

# Part of each cached folder's name: raise it when the graphs change, and they are built anew.
_BUILD_VERSION = 1
_REPORT_FILE = "build.json"

_log = logging.getLogger(__name__)


def load_writer(model: str | Path, precision: Precision = "int8", threads: int = 0) -> LocalWriter:
    """`model` is a checkpoint's folder or its name on the hub. Once built, it needs no network."""
    folder = built_folder(str(model), precision)
    built = Checkpoint(str(model), folder)
    try:
        sessions = [Session(folder / file, threads) for file in (ENCODER_FILE, DECODER_FILE)]
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise ModelError(f"The build of {model} is damaged; delete {folder} to redo it.") from error
    rules = Rules.from_config(built.config)
    return LocalWriter(OnnxEngine(*sessions), built.load_tokenizer(), rules, built.window_tokens)


def built_folder(model: str, precision: Precision) -> Path:
    cache = Path(os.environ.get("TUUM_CACHE") or user_cache_path("tuum")) / "models"
    form = f"w{safe_weight_bits()}a8" if precision == "int8" else precision
    folder = cache / f"{_identity(model)}-{form}-v{_BUILD_VERSION}"
    if not folder.is_dir():
        checkpoint = _fetch(model)
        try:
            _build_atomically(checkpoint, folder, precision)
        except OSError as error:
            raise ModelError(
                f"{model} cannot be built in {cache} ({error.strerror}); "
                "make room, or set TUUM_CACHE to another folder."
            ) from error
        except (TuumError, MemoryError):
            raise
        except Exception as error:  # a missing setting, or shapes that ONNX Runtime refuses
            cause = f"{type(error).__name__}: {str(error)[-120:].strip()}"
            raise ModelError(
                f"The config.json of {model} does not fit its weights ({cause}); get a new copy."
            ) from error
    return folder


def _identity(model: str) -> str:
    """Changes when a local checkpoint does. A hub name stays with what was first downloaded."""
    folder = Path(model)
    marks = [model]
    if folder.is_dir():
        files = [*weight_files(folder), *(folder / name for name in SETTINGS_FILES)]
        stats = [file.stat() for file in files if file.is_file()]
        marks = [str(folder.resolve()), *(f"{s.st_size} {s.st_mtime_ns}" for s in stats)]
    digest = hashlib.sha256(repr(marks).encode()).hexdigest()[:12]
    return f"{re.sub(r'[^A-Za-z0-9-]', '_', folder.name)[:60]}-{digest}"


def _fetch(model: str) -> Checkpoint:
    from tuum.engines.onnx.build import FAMILIES

    def find(with_weights: bool) -> Checkpoint:
        if Path(model).is_dir():
            return Checkpoint(model, Path(model))
        from tuum.engines.hub import download

        return Checkpoint(model, download(model, with_weights))

    # Settings first, so that nobody waits for gigabytes that we cannot run.
    kind = find(with_weights=False).config.get("model_type")
    if kind not in FAMILIES:
        raise ModelError(
            f"{model} is a {kind} model, and Tuum runs {', '.join(FAMILIES)} models; "
            "name one such as facebook/bart-large-cnn."
        )
    return find(with_weights=True)


def _build_atomically(checkpoint: Checkpoint, folder: Path, precision: Precision) -> None:
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    unfinished = folder.with_name(f".{folder.name}.unfinished")
    with FileLock(folder.parent / ".lock"):
        if folder.is_dir():  # another process built it while we waited
            return
        shutil.rmtree(unfinished, ignore_errors=True)  # left by a process that was killed
        try:
            unfinished.mkdir()
            _build(checkpoint, unfinished, precision)
            unfinished.rename(folder)
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)


def _build(checkpoint: Checkpoint, folder: Path, precision: Precision) -> None:
    from tuum.engines.onnx.build import DamagedBuildError, build_fp32, build_int8

    report: dict[str, object] = {"model": checkpoint.name, "precision": "fp32"}
    if precision == "int8":
        try:
            agreement = build_int8(checkpoint, folder, safe_weight_bits())
            report |= {"precision": "int8", **asdict(agreement)}
        except DamagedBuildError as refusal:
            _log.warning("%s It will run in fp32, which is slower.", refusal)
    if report["precision"] == "fp32":
        build_fp32(checkpoint, folder)
    checkpoint.load_tokenizer().save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps(checkpoint.config, indent=2))
    (folder / _REPORT_FILE).write_text(json.dumps(report, indent=2))
