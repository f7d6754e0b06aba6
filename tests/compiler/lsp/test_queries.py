"""What the server's workers answer, called directly."""

import asyncio
import os
import re
import weakref
from collections import defaultdict
from itertools import count
from pathlib import Path

import pytest

import humec
from humec._lsp import (
    checking,
    child,
    colours,
    completion,
    hover,
    index,
    navigation,
    outline,
    rename,
)
from humec._lsp.files import Buffer, Files, path_of
from humec._lsp.searching import Answer
from humec._lsp.verdicts import Verdicts, summary
from humec._source.diagnostic import UsageError
from support.lsp import CURSOR, INVERTER, MAIN, PARTS, covered, edited, position
from support.paths import EXAMPLES

EPOCHS = count()


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.save(main=MAIN, parts=PARTS)

    def save(self, **texts):
        for name, text in texts.items():
            (self.folder / f"{name}.hume").write_text(text)

    def path(self, name):
        return str(self.folder / f"{name}.hume")

    def text(self, name):
        return Path(self.path(name)).read_text()

    @property
    def files(self):
        return Files(folders=(str(self.folder),), epoch=next(EPOCHS))

    def ask(self, function, name, marked, *more):
        return function(self.files, self.path(name), position(self.text(name), marked), *more)

    def rename(self, name, marked, new):
        for uri, edits in self.ask(rename.rename, name, marked, new).items():
            path = Path(path_of(uri))
            path.write_text(edited(path.read_text(), edits))

    def lines(self, locations):
        paths = [Path(path_of(each["uri"])) for each in locations]
        return [
            f"{p.stem}:{e['range']['start']['line'] + 1}"
            for p, e in zip(paths, locations, strict=True)
        ]

    def check(self, name):
        return checking.check(lambda _: None, self.files, self.path(name))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize(
    ("name", "marked", "expected"),
    [
        ("main", "(§job :: ", ["job :: p.Job", "input", "`{op :: p.Op, size :: p.Byte}`, 9 bits"]),
        ("main", "size = §s,", ["s :: p.Byte", "`word 8`, 8 bits, 0 to 255"]),
        ("main", "post §count'", ["count :: word 3", "state", "3 bits"]),
        ("main", "chain.add2.§y", ["y :: T", "output", "8 bits"]),
        ("main", "replies.§size", ["size :: word 4", "field", "4 bits"]),
        ("main", "stream §jobs", ['stream jobs from "std_in";', "9 bits"]),
        ("main", "p.§grown", ["grown j = if", "The size after one step."]),
        ("main", "p.§Keep", ["data Op = Keep | Grow;", "constructor", "1 bit"]),
        ("main", "std.§Lossy", ["template Lossy (T)\nin (x :: T) out (y :: T)\n```"]),
        ("main", "as §chain", ["as chain;\n```\n\ninstance"]),
        ("main", "§p.Chain", ['import "parts.hume" as p']),
        ("main", "count = count §+ 1", ["count + 1", "`word 3`"]),
        ("parts", "(T, §STEP)", ["constant STEP = 2;", "constant = 2"]),
        ("parts", "type §Reply", ["5 bits"]),
        ("parts", "match §v", ["8 bits"]),  # Only an importer gives it a type.
    ],
)
def test_hover(project, name, marked, expected):
    text = project.ask(hover.hover, name, marked, True)["contents"]["value"]
    assert [each for each in expected if each not in text] == [], text


def test_hover_gives_the_type_in_each_instance_and_in_a_repeated_box(project):
    body = "in (a :: word 5) out (b :: word 5) match n -> n;\n"
    added = f"instantiate Add (word 3, 1) as s; instantiate Add (int 4, 1) as t;\nbox u {body}"
    project.save(parts=f"{PARTS}{added}box v {body}-- end")
    text = project.ask(hover.hover, "parts", "match §v", True)["contents"]["value"]
    assert "- `word 3`, 3 bits, 0 to 7\n- `int 4`, 4 bits, -8 to 7" in text
    assert "5 bits" in project.ask(hover.hover, "parts", "§n;\n-- end", True)["contents"]["value"]


# The timer may go off in a finalizer, and then goes off again.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_slow_design_gets_the_types_found_so_far(project):
    slow = "for i = 1 to 100000 box b{i} in (x :: word 30) out (y :: word 30) match v -> v + i;"
    project.save(main=INVERTER + slow)
    found = index.Index(project.files, project.path("main"))
    found.elaborate(0.01)
    assert found.is_cut_short


@pytest.mark.parametrize(
    ("name", "marked", "expected"),
    [
        ("main", "p.§Job", ["parts:5"]),
        ("main", "§p.Job", ["main:1"]),
        ("main", 'import "§parts', ["parts:1"]),
        ("main", "chain.§add2.y", ["parts:19"]),
        ("main", "chain.add2.y§", ["parts:13"]),
        ("main", "jobs.§size", ["parts:5"]),
        ("main", "replies.§size", ["parts:6"]),
        ("main", "-> (§size = s", ["main:5"]),
        ("main", "§match", []),
    ],
)
def test_definition(project, name, marked, expected):
    assert project.lines(project.ask(navigation.definition, name, marked)) == expected


def test_definition_in_the_standard_library(project):
    (found,) = project.ask(navigation.definition, "main", "std.§Lossy")
    assert covered(Path(path_of(found["uri"])).read_text(), found["range"]) == "Lossy"


def test_references_tell_fields_of_one_name_apart(project):
    found = project.ask(navigation.references, "parts", "§size :: Byte", False)
    assert project.lines(found) == ["main:9", "main:21", "parts:10", "parts:10"]


@pytest.mark.parametrize(
    ("name", "marked", "new", "changes"),
    [
        ("main", "(§count ::", "n", ["post n' == n + 1", "n = n + 1"]),
        ("main", "post §count'", "n'", ["state (n ::", "post n' == n"]),
        ("main", "chain.§add2", "sum", ["chain.sum2.y", "as sum * N", "sum{i - 1}.y", "sum1.x"]),
        ("main", "as §p;", "lib", ["as lib;", "lib.Job", "op = lib.Keep", "(lib.Byte, 2)"]),
        ("main", "out (§size", "n", ["(n = s,", "(n = p.grown j, reply = {size = 1"]),
        ("parts", "§size :: word 4", "n", ["{n = 1", "replies.n <= jobs.size", "j.size + STEP"]),
        ("parts", "§Keep |", "Hold", ["p.Hold"]),
        ("parts", "out (§y :: T)\nmatch", "z", ["chain.add2.z", "add{N}.z to y", "chain.y"]),
    ],
)
def test_rename(project, name, marked, new, changes):
    project.rename(name, marked, new)
    text = project.text("main") + project.text("parts")
    assert [each for each in changes if each not in text] == []
    humec.load(project.path("main"))


@pytest.mark.parametrize(
    ("name", "marked", "new", "reason"),
    [
        ("main", "box §work", "match", "word of the language"),
        ("main", "box §work", "a b", "not a name"),
        ("main", "box §work", "lossy", "declared twice"),
        ("main", "std.§Lossy", "Leaky", "standard library"),
        ("main", "lossy.§x", "z", "standard library"),
        ("main", "import §std", "s", "standard library"),
        ("main", "§word 3", "w", "no declared name"),
        ("main", "(job = §j)", "count", "hide the state"),
        ("main", "size = §s}", "S", "unknown constructor"),
        ("parts", "§size :: Byte", "op", "twice"),
        ("parts", "(T, §K)", "v", "cannot rename"),
        ("parts", "constant §STEP", "N", "parts.hume:19:23 would come to mean something else"),
        ("parts", "constant §STEP", "v", "cannot rename"),
        ("spare", "(§a,", "b", "that name is taken"),
        ("spare", "§f x", "g", "would come to mean"),
    ],
)
def test_rename_is_refused(project, name, marked, new, reason):
    project.save(
        spare="template T (N) in (a, b :: word N) out (c :: bool) match (_, _) -> true;\n"
        "f x = 1; g x = 2;"
    )
    with pytest.raises(UsageError, match=reason):
        project.ask(rename.rename, name, marked, new)


def test_rename_is_refused_if_a_use_may_be_in_text_that_does_not_parse(project):
    project.save(main=MAIN + "define d = p.STEP + + ;")
    with pytest.raises(UsageError, match=r"first mend main\.hume:23"):
        project.ask(rename.rename, "parts", "constant §STEP", "N2")
    project.rename("parts", "type §Byte", "Octet")
    assert "p.Octet" in project.text("main")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_rename_is_refused_if_an_importer_cannot_be_read(project, encoding):
    Path(project.path("main")).write_text("-- é\n" + MAIN, encoding)
    with pytest.raises(UsageError, match=r"first mend main\.hume: this file is not UTF-8"):
        project.ask(rename.rename, "parts", "§grown", "bigger")
    project.rename("parts", "constant §STEP", "STRIDE")


def test_rename_reaches_every_bench_that_supplies_a_name(project):
    bench = 'import "part.hume"; constant N = 1;'
    project.save(part=INVERTER.replace("== 1", "== N"), one=bench, two=bench)
    project.rename("one", "constant §N", "M")
    assert "== M" in project.text("part") and "constant M" in project.text("two")


def machine(path):
    """The bits of the circuit that is verified, with no names."""
    circuit = humec.load(path).emit("aiger")
    return re.split(rb"[ilobcjf]0 [ -~]+\n", circuit)[0]


@pytest.mark.parametrize("example", ["german/bench", "cpu/bench", "ours"])
def test_renaming_every_symbol_leaves_the_circuit_the_same(project, example):
    name = "main"
    if example != "ours":
        for each in project.folder.iterdir():
            each.unlink()
        main = EXAMPLES / f"{example}.hume"
        name, part = main.stem, main.with_stem(main.parent.name)
        project.save(**{each.stem: each.read_text() for each in (main, part)})
    before, files, edits = machine(project.path(name)), project.files, defaultdict(dict)
    whole = index.index_of(files, project.path(name))
    for number, each in enumerate(whole.occurrences):
        file, at = whole.places.file(each.span), whole.places.range(each.span)["start"]
        if each.is_declaration and file.name != "<std>" and each.text != "std":
            # All at once, and without the trial that would refuse a missed use.
            uses, _, stem = rename._find(files, whole.places.path(file), tuple(at.values()))
            for use in uses:
                edit = use.index.places.edit(rename._start_of(use, stem), f"{stem}_{number}_")
                edits[Path(use.place.identity)][use.place.offset] = edit
    for path, found in edits.items():
        path.write_text(edited(path.read_text(), found.values()))
    assert sum(map(len, edits.values())) > 50
    assert machine(project.path(name)) == before


def completions(project, name, text):
    plain, path = text.replace(CURSOR, ""), project.path(name)
    files = project.files._replace(buffers=(Buffer(Path(path).as_uri(), path, plain, 1),))
    return [each["label"] for each in completion.complete(files, path, position(plain, text))]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("invariant i: work.§", "job size reply count"),
        ("invariant i: present(chain.add1.§", "x y"),
        ("invariant i: 1 == (if true then chain.a§", "x y add even"),
        ("wire chain.§", "x y"),
        ("invariant i: jobs.§", "op size"),
        ("invariant i: peek(work.reply).§ == 1;", "size done"),
        ("invariant i: {jobs with §", "op size"),
        ("box b in (r :: p.Reply) out (y :: bool) match\n  v -> let a = 1; c = v.§", "size done"),
        ("box b in (r :: p.Reply) out (y :: bool) match {done = true, §", "size done"),
        ("box b in (r :: p.Reply) out (y :: bool) post r.§", "size done"),
        ("box b in (r, s :: bool) out (y :: bool) match (r = _, §", "r s y"),
        ("box b in (r :: p.§", "Byte Job Reply Op"),
        ("instantiate p.§", "Add Chain"),
        ("define d = p.§", "STEP Keep Grow grown Byte Job Reply Op"),
        ("unused r = r.§", "size done op"),
        ("box b in (; invariant i: work.§", "job size reply count"),
        ("-- work.§", ""),
        ('stream s from "work.§', ""),
    ],
)
def test_completion_in_text_that_does_not_parse(project, typed, expected):
    text = MAIN.replace("box work", f"{typed}\n\nbox work")
    assert sorted(completions(project, "main", text)) == sorted(expected.split())


@pytest.mark.parametrize(
    ("name", "old", "new", "offered", "left_out"),
    [
        ("main", "size = s,", "size = §", "s count p lshl if", "j work jobs box"),
        ("main", "cover second", "co§\ncover second", "cover constant box", "work"),
        ("main", "chain.add2.y == 4;", "§", "work chain jobs present true", "s count"),
        ("main", "(job = j)", "(§", "job count", "size lshl"),
        ("parts", "add1.y == x + STEP;", "add1.§", "x y", "add"),
        ("parts", "x + STEP;\n};", "§", "x N STEP add grown", "v"),
        ("parts", "then j.size + STEP else j.size;", "then j.§", "op size", ""),
    ],
)
def test_completion_of_names_in_scope(project, name, old, new, offered, left_out):
    found = set(completions(project, name, project.text(name).replace(old, new)))
    assert set(offered.split()) <= found and not found & set(left_out.split())


@pytest.mark.parametrize(
    ("old", "wrong"),
    [
        ("(job = j) -> (size = p.grown", "(job = j) -> (size = p.grwn"),
        ("chain.add2.y", "chain.ad2.y"),
        ("chain.y to", "chian.y to"),
        ("work (jobs)", "work (job)"),
        ("replies.size", "replies.siez"),
        ("p.Byte, reply", "p.Bite, reply"),
        ("p.Chain", "p.Chian"),
        ("to sizes;", "to sizes"),
        ("import std;\n", ""),
        ("import std;", 'import "std";'),
        ('"parts.hume"', '"parts"'),
        ("y == 4", "y = 4"),
        ("y == 4", "y/4 == 1"),
        ("y == 4", "y == 4 => true"),
        ("cover second", "cver second"),
        ("cover second", "cover deadlock"),
        ("cover second", "property second"),
        ("chain.add2.y == 4", "fired(work.job)"),
        ("size = s,", "size = count,"),
    ],
)
def test_a_quick_fix_mends_the_program(project, old, wrong):
    project.save(main=(text := MAIN.replace(old, wrong)))
    first = project.check("main").problems[0]
    assert "\nhelp: " in first.diagnostic["message"]
    project.save(main=edited(text, [first.fixes[0][1]]))
    assert not project.check("main").has_errors


def test_a_misspelt_state_variable_is_offered_as_the_fix(project):
    project.save(main=MAIN + "cover full: work.cuont == 7;")
    assert project.check("main").problems[0].fixes[0][0] == "Change to `work.count`"


def test_a_part_is_checked_in_its_importer(project):
    part = INVERTER.replace("== 1", "== N")
    project.save(part=part)
    assert project.check("part").has_errors
    project.save(bench='import "part.hume"; constant N = 1;')
    report = project.check("part")
    assert report.problems == [] and [e.path for e in report.programs] == [project.path("bench")]


def test_a_keystroke_reads_no_unchanged_file_to_find_importers(project, monkeypatch):
    files, read = project.files, []
    assert files.importers(parts := project.path("parts")).all_of(parts) == [project.path("main")]
    project.save(main="")
    monkeypatch.setattr("humec._lsp.files.text_on_disk", read.append)
    assert files.importers(parts).all_of(parts) == []
    assert read == [project.path("main")]


def test_a_fix_keeps_the_files_line_ends(project):
    path = project.path("main")
    buffer = Buffer("", path, MAIN.replace("import std;", ""), 1, "\r\n")
    report = checking.check(lambda _: None, project.files._replace(buffers=(buffer,)), path)
    assert report.problems[0].fixes[0][1]["newText"] == "import std;\r\n"


def test_lenses_tell_apart_importers_of_one_name(project):
    for folder in "ab":
        (project.folder / folder).mkdir()
        project.save(**{f"{folder}/bench": MAIN.replace('"parts', '"../parts')})
    path, verdicts = project.path("parts"), Verdicts(None, None)
    lenses = verdicts.lenses(Path(path).as_uri(), path, project.check("parts"), with_verdicts=False)
    titles = sorted(each["command"]["title"].removeprefix("▶ verify in ") for each in lenses)
    assert titles == ["a/bench.hume", "b/bench.hume", "main.hume"]


def test_a_worker_frees_old_garbage_too():
    graph = type("Graph", (), {})()
    graph.cycle, alive = graph, weakref.ref(graph)
    child.collect_garbage()
    del graph
    for _ in range(32):
        child.collect_garbage()
    assert alive() is None


def test_a_burst_of_answers_is_one_piece_of_news(project, monkeypatch):
    (program,) = project.check("main").programs

    async def call(*_, listener):
        for each in program.checks:
            listener(Answer(each.name, "unknown", "", ""))

    async def verify():
        Verdicts(None, news.append).start(project.files, program, None)
        await asyncio.sleep(0)

    monkeypatch.setattr("humec._lsp.verdicts.Worker.call", call)
    news = []
    asyncio.run(verify())
    assert [*map(len, news)] == [0, 0, len(program.checks)]


def test_a_mistake_with_a_standard_part_is_shown_in_the_users_file(project):
    project.save(main=MAIN + "instantiate std.Fifo (word 2, 0) as empty;")
    problems = project.check("main").problems
    assert {os.path.basename(each.uri) for each in problems} == {"main.hume"}
    assert covered(project.text("main"), problems[0].diagnostic["range"]) == "empty"


def test_outline(project):
    project.save(parts=PARTS + "box broken in (;\nfree constant k :: bool")
    text, found = project.text("parts"), outline.outline(project.files, project.path("parts"), True)
    by_name = {each["name"]: each for each in found}
    assert [*by_name] == ["STEP", "Byte", "Job", "Reply", "Op", "grown", "Add", "Chain", "k"]
    assert [each["name"] for each in by_name["Chain"]["children"]] == ["x", "y", "add", "even"]
    assert re.fullmatch(r"(?s)network Chain.*STEP;\n}", covered(text, by_name["Chain"]["range"]))
    assert covered(text, by_name["k"]["range"]) == "free constant k :: bool"


def test_semantic_tokens(project):
    project.save(main=(text := "{- 😀\n😀 -} " + MAIN))
    data = colours.semantic_tokens(project.files, project.path("main"))["data"]
    found, line, column = [], 0, 0
    for down, across, width, kind, _ in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, across + (0 if down else column)
        ends = [{"line": line, "character": column + each} for each in (0, width)]
        found.append((covered(text, {"start": ends[0], "end": ends[1]}), colours.TYPES[kind]))
    assert {
        ("import", "keyword"), ('"parts.hume"', "string"), ("p", "namespace"), ("work", "struct"),
        ("Keep", "enumMember"), ("grown", "function"), ("count'", "property"), ("4", "number"),
    } <= set(found)  # fmt: skip


@pytest.mark.parametrize(
    ("verdicts", "total", "title"),
    [
        ("holds holds", 2, "✓ holds (all 2)"),
        ("holds", 2, "1 not verified, 1 of 2 proved"),
        ("holds vacuous", 2, "! 1 vacuous, 1 of 2 proved"),
        ("holds unknown violated", 3, "✗ 1 violated, 1 unknown, 1 of 3 proved"),
        ("unknown", 1, "? unknown"),
    ],
)
def test_only_a_full_set_of_proofs_is_called_holds(verdicts, total, title):
    assert summary([Answer("", each, "", "") for each in verdicts.split()], total) == title
