import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Saves a file in a fresh current folder, and gives its name."""
    monkeypatch.chdir(tmp_path)

    def save(text, name="program.hume"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    return save
