"""Writing output files without ever leaving half of one."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ._source.diagnostic import UsageError


@contextmanager
def reporting_errors(path: str | os.PathLike[str]) -> Iterator[None]:
    """Report a failure of the file system as one to write `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a path to write to. It takes the place of `path` only if the block succeeds."""
    target = Path(path)
    if target.is_dir():
        raise UsageError(f"cannot write {path}: it is a folder")
    if target.exists() and not target.is_file():
        yield target  # A device or a pipe has no contents to protect.
        return
    target = Path(os.path.realpath(target))
    draft = target.with_name(f".humec-{os.urandom(6).hex()}")
    try:
        try:
            draft.touch(exist_ok=False)
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error.strerror}") from None
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    with reporting_errors(path), replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def make_folder(path: str, option: str) -> None:
    if not path:
        raise UsageError(f"{option} needs the name of a folder")
    if os.path.lexists(path) and not os.path.isdir(path):
        raise UsageError(f"cannot save in {path}: it is not a folder")
    with reporting_errors(path):
        os.makedirs(path, exist_ok=True)
