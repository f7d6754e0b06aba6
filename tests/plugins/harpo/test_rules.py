"""Each rule of the verifier, with the real Boogie: a program that keeps it, and one that doesn't.

In `rules/`, `«a¦b»` is `a` in the first and `b` in the second, and `//! words` marks each line
where the second fails. Boogie is slow to start, so a file's programs are verified as one.
"""

import re
from pathlib import Path

import pytest

import humec
from humec.plugins.boogie import prover
from support.marks import in_ci

CHOICE = re.compile("«(.*?)¦(.*?)»")
DECLARED = re.compile(r"(?:\(class|\(interface|\bobj|\bconst) (\w+)")
SUFFIX = "_case"
TOPICS = {path.stem: path for path in sorted(Path(__file__).with_name("rules").glob("*.txt"))}


def with_own_names(program, number):
    names = "|".join(DECLARED.findall(program))
    return re.sub(rf"\b({names})\b", rf"\1{SUFFIX}{number}", program)


def joined(topic, choice):
    """One program, and the title of the rule that each of its lines belongs to."""
    lines, titles = [], []
    cases = re.findall(r"== (.*)\n((?:.+\n)+)", TOPICS[topic].read_text("utf-8"))
    for number, (title, program) in enumerate(cases):
        assert "//! " in program, title
        own = with_own_names(CHOICE.sub(choice, program), number).splitlines()
        lines += own
        titles += [title] * len(own)
    return lines, titles


def as_written(text):
    return re.sub(rf"{SUFFIX}\d+", "", text)


def verify(lines):
    return humec.verify(humec.loads("\n".join(lines), "t.harpo"), timeout=120, jobs=1)


@pytest.mark.parametrize("topic", in_ci(TOPICS, ["arithmetic", "methods"]))
def test_kept(topic):
    lines, titles = joined(topic, r"\1")
    results = verify(lines)
    failed = [each.to_json() for each in results if each.verdict == "violated"]
    assert [(titles[each["line"] - 1], each["reason"]) for each in failed] == []
    assert [(each.name, each.reason) for each in results if each.exit_code or each._warnings] == []


@pytest.fixture
def no_smoke_tests(monkeypatch):
    """Take them to fail, as `test_kept` shows that they do. Each is a query of its own."""
    failing, asserting = prover._failing, prover._asserting

    def without(theory, smoke_tests, budget):
        def rest(procedure, is_kept):
            return asserting(procedure, lambda n: n not in smoke_tests and is_kept(n))

        monkeypatch.setattr(prover, "_asserting", rest)
        found, unfinished = failing(theory, smoke_tests, budget)
        return found | smoke_tests, unfinished

    monkeypatch.setattr(prover, "_failing", without)


@pytest.mark.parametrize("topic", TOPICS)
def test_broken(topic, no_smoke_tests):
    lines, titles = joined(topic, r"\2")
    marked = [index for index, line in enumerate(lines) if "//! " in line]
    failed = [each.to_json() for each in verify(lines) if each.verdict == "violated"]
    found = [each["line"] - 1 for each in failed]
    assert [(titles[at], at) for at in found] == [(titles[at], at) for at in marked]
    for at, each in zip(marked, failed, strict=True):
        assert as_written(lines[at]).partition("//! ")[2] in as_written(each["reason"]), titles[at]
