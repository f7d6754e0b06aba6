"""Digests of code. The version alone seldom changes, so it does not tell two builds apart."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

_PACKAGES = ("humec", "humec.passes", "humec.backends", "humec.plugins")  # See setup.py.
_SUFFIXES = (".py", ".json", ".hume", ".c", ".h")
_SAMPLES = "humec/testing/"  # A wheel has copies of files that a checkout only links to.


@cache
def code_digest(*modules: str) -> str:
    """Of the files of these modules or packages, or else of humec's, wherever they are installed.

    It is of the files as they were at the first call.
    """
    files = dict(each for module in modules or _PACKAGES for each in _files(module))
    digest = sha256()
    for name in sorted(each for each in files if not each.startswith(_SAMPLES)):
        digest.update(os.fsencode(name) + b"\0" + sha256(files[name].read_bytes()).digest())
    return digest.hexdigest()


def _files(module: str) -> Iterator[tuple[str, Path]]:
    try:
        specification = find_spec(module)
    except (ImportError, ValueError):  # As for a module that was made without a file.
        return
    if specification is None or specification.submodule_search_locations is None:
        if specification and specification.origin and os.path.isfile(specification.origin):
            yield module, Path(specification.origin)
        return
    for root in specification.submodule_search_locations:
        for folder, folders, names in os.walk(root):
            folders[:] = [each for each in folders if each.isidentifier()]
            for path in (Path(folder, each) for each in names if each.endswith(_SUFFIXES)):
                if path.stem.isidentifier():  # An editor's lock or backup is no code.
                    yield "/".join((*module.split("."), *path.relative_to(root).parts)), path
