"""Each rule of the verifier, with the real Boogie: a program that keeps it, and one that doesn't.

In `rules/`, `«a¦b»` is `a` in the first and `b` in the second, and `//! words` marks each line
where the second fails.
"""

import re
from pathlib import Path

import pytest

import humec

CHOICE = re.compile("«(.*?)¦(.*?)»")
CASES = {
    f"{path.stem}: {title}": text
    for path in sorted(Path(__file__).with_name("rules").glob("*.txt"))
    for title, text in re.findall(r"== (.*)\n((?:.+\n)+)", path.read_text("utf-8"))
}


def verify(text):
    return humec.verify(humec.loads(text, "t.harpo"), timeout=60, jobs=1)


@pytest.mark.parametrize("title", CASES)
def test_kept(title):
    results = verify(CHOICE.sub(r"\1", CASES[title]))
    assert [(each.name, each.reason) for each in results if each.exit_code or each._warnings] == []


@pytest.mark.parametrize("title", CASES)
def test_broken(title):
    text = CHOICE.sub(r"\2", CASES[title])
    lines = enumerate(text.splitlines(), 1)
    expected = [(number, line.partition("//! ")[2]) for number, line in lines if "//! " in line]
    failed = [each.to_json() for each in verify(text) if each.verdict == "violated"]
    found = [(each["line"], each["reason"]) for each in failed]
    assert [line for line, _ in found] == [line for line, _ in expected] != [], found
    for (_, reason), (_, words) in zip(found, expected, strict=True):
        assert words in reason
