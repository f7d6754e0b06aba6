import tempfile

import pytest

from support.tools import assert_nothing_left


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Where the tools work. Every test must leave it with no file and no process."""
    folder = tmp_path / 'odd; $name "tmp'
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    yield folder
    assert_nothing_left(folder)
