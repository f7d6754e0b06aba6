"""`python benchmarks [NAME...]` runs the benchmarks, and prints their tables as Markdown.

`designs:ROW` runs one row of that group, and `native:ROW` one table.
"""

import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

NAMES = [
    "wide",
    "examples",
    "designs",
    "cache",
    "simulation",
    "native",
    "startup",
    "editor",
    "memory",
    "paper",
    "scaling",
    "parts",
    "synthesis",
]

names = sys.argv[1:] or NAMES
if not all(name in NAMES or name.startswith(("designs:", "native:")) for name in names):
    sys.exit(f"choose from: {' '.join(NAMES)}")
# Measure what users get: compiled modules are kept, and output is buffered.
for variable in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
    os.environ.pop(variable, None)
if len(names) > 1:
    # A command's peak memory starts from its parent's, so each group gets a new parent.
    sys.exit(max(subprocess.call([sys.executable, __file__, name]) != 0 for name in names))
with tempfile.TemporaryDirectory() as folder:
    group, *rows = names[0].split(":")
    import_module(group).main(Path(folder), *rows)
