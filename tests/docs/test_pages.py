"""Every block of every page is carried out, and every link and source path leads somewhere."""

import pytest

import humec
from support.marks import in_ci

from .pages import PAGES, ROOT, blocks, broken_links, links, missing_paths, name_of
from .reader import Reader

# The programs that show diagnostics are wrong on purpose; test_diagnostics.py runs them.
FOLLOWED = [page for page in PAGES if not page.name.endswith("diagnostics.md")]


def follow(page, scratch):
    reader = Reader(scratch)
    for block in blocks(page):
        reader.follow(block)


SLOW = ("write-a-back-end.md", "testing.md", "contracts.md", "harpo.md", "parts.md")


@pytest.mark.parametrize(
    "page", in_ci(FOLLOWED, [each for each in FOLLOWED if each.name not in SLOW]), ids=name_of
)
def test_a_reader_can_follow_the_page(page, tmp_path):
    follow(page, tmp_path)


def test_links_resolve():
    assert [(name_of(page), link) for page in PAGES for link in broken_links(page)] == []


def test_source_paths_exist():
    assert [(name_of(page), path) for page in PAGES for path in missing_paths(page)] == []


@pytest.mark.parametrize("group", ["guide", "reference", "internals"])
def test_the_readme_links_the_group_and_its_index_links_every_page(group):
    index = ROOT / "docs" / group / "README.md"
    assert name_of(index) in links(ROOT / "README.md")
    assert {page.name for page in index.parent.glob("*.md")} - set(links(index)) == {index.name}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```\nhumec list\n```", "kind ``"),
        ("    humec list", "kind ``"),
        ("```ruby\n1\n```", "kind `ruby`"),
        ("```sh skip\ntrue\n```", "unknown marks"),
        ("```hume\nbox b;\n```", "expected"),
        ("```sh\nfalse | cat\n```", "exited with 1"),
        ("```sh\ntrue  # exit 1\n```", "exited with 0"),
        ("```sh\nmake nothing\n```", "exited with 2"),
        ("```console\n$ seq 3\n1\n3\n```", "printed"),
        ("```console\n$ seq 3\n...\n2\n```", "printed"),
        ("```python\nassert False\n```", "exited with 1"),
        ("```python\ndef test_it(): assert False\n```", "1 failed"),
        ("```promela from=examples/not.hume\ninit\n```", "is not in"),
        ("```text\nhumec run FILE\n    [--cycle N]\n```", "has no {'--cycle'}"),
    ],
)
def test_a_wrong_block_is_caught(text, complaint, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(text)
    with pytest.raises((AssertionError, humec.CompileError), match=complaint):
        follow(page, tmp_path)


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`\n[1](#a-b) [2](page.md#c) ![3](gone.png) [4](page.md)")
    assert broken_links(page) == ["page.md#c", "gone.png"]


def test_a_missing_path_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("`compiler/ir.py`, `compiler/gone.py`, `tests/gone/` and `mine/file.py`")
    assert missing_paths(page) == ["compiler/gone.py", "tests/gone/"]
