"""`python benchmarks [NAME...]` runs the benchmarks, and prints their tables as Markdown."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

NAMES = ["paper", "scaling"]

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"choose from: {' '.join(NAMES)}")
    with tempfile.TemporaryDirectory() as folder:
        import_module(name).main(Path(folder))
