"""Counterexamples of designs with state, records, networks and imports, in the designer's names."""

import json
from xml.etree import ElementTree

import pytest

import humec
from humec._reports.wording import trace_text
from support.reports import CORE, bench, column, copier, read_waves
from support.running import forked_command

COUNTER = """
box counter in (tick :: bool) out (shown :: word 4) state (n :: word 4 initially 1)
match (tick = _) -> (shown = n, n = n + 1);
stream input from "std_in"; stream output to "std_out" may stall;
wire counter (input) (output);
"""


def counterexample(text, check="p", **options):
    design = humec.loads(text, **options)
    (result,) = humec.verify(design, engine="abc", only=[check])
    return result.trace, trace_text(design._loaded, result.trace)


def test_state_is_shown_once_as_the_cycle_begins():
    trace, text = counterexample(COUNTER + "invariant p: counter.n < 3;")
    assert column(text, "counter.n") == ["1", "2", "3"]
    cycles = trace.to_json()["cycles"]
    assert [cycle.pop("state") for cycle in cycles] == [{"counter.n": n} for n in (1, 2, 3)]
    assert "counter.n" not in json.dumps(cycles)
    assert "n'" not in text


@pytest.mark.parametrize("schedule", ["sequential", "superstep"])
def test_a_blocked_box_shows_its_state_and_what_it_holds(schedule):
    check = "invariant p: held(counter.shown) == 2 implies counter.n != 3;"
    trace, text = counterexample(COUNTER + check, schedule=schedule)
    assert column(text, "held(counter.shown)") == ["·", "2", "2"]
    assert column(text, "counter.n") == ["1", "2", "3"]
    held = [cycle.get("held") for cycle in trace.to_json()["cycles"]]
    assert held == [None, {"counter.shown": 2}, {"counter.shown": 2}]
    assert not any(cycle.ghosts for cycle in trace.cycles)


def test_state_as_the_cycle_ends_is_shown_where_it_is_read():
    trace, text = counterexample(COUNTER + "invariant p: peek(counter.n) < 3;")
    assert column(text, "peek(counter.n)") == ["2", "3"]
    assert trace.cycles[-1].waiting["counter.n"] == 3
    text = COUNTER.replace("match", "post n' < 3; match")
    assert column(counterexample(text, "counter.post")[1], "peek(counter.n)") == ["2", "3"]


def test_the_table_has_the_ports_fields_and_items_that_the_check_names():
    trace, text = counterexample(bench("invariant p: t.y.value < 5;", CORE))
    assert column(text, "t.y.value") == column(text, "t.core.exec.o.value")
    assert int(column(text, "t.y.value")[-1]) == trace.cycles[-1].ports["t.y"].value >= 5
    _, text = counterexample(bench("invariant p: t.core.exec.regs @ 0 != 3;", CORE))
    assert column(text, "t.core.exec.regs@0") == ["0", "3"]
    assert column(text, "value")[0] == "3"
    assert "regs@1" not in text


def test_state_that_changes_gets_the_room_first():
    idle = "box idle state (s{i} :: bool for i = 1 to 20) match () -> ();"
    _, text = counterexample(idle + COUNTER + "invariant p: output < 3;")
    assert column(text, "counter.n") == ["1", "2", "3"]


def test_a_record_that_the_check_reads_leaves_room_for_the_rest():
    text = """type I = {op, rd, ra, rb, imm :: word 2};
    invariant p: output.instruction == b.x.instruction && output.value < 3;"""
    _, text = counterexample(copier(text, "{instruction :: I, value, tag :: word 2}"))
    assert column(text, "output.value") == ["3"]
    assert column(text, "output.instruction") == column(text, "imm") == ["0"]


def test_a_long_vector_shows_the_items_that_change():
    text = """box b in (at :: word 5) state (m :: vector 0..31 of bool)
    match (at = i) -> (m = update m i true);
    stream input from "std_in"; wire input to b.at;
    assume only: input == 17; invariant p: !(vecany b.m);"""
    _, text = counterexample(text)
    assert column(text, "b.m@17") == ["false", "true"]
    assert text.count("b.m@") == 1


def test_a_wide_word_is_given_whole(tmp_path):
    number = 2**1023 + 5
    text = copier(f"invariant p: output != {number};", "word 1024")
    trace, shown = counterexample(text)
    assert "".join(column(shown, "output")) == hex(number)
    (tmp_path / "p.hume").write_text(text)
    (tmp_path / "t.json").write_text(json.dumps(trace.to_json()))
    done = forked_command("run", "p.hume", "--replay", "t.json", "--vcd", "w.vcd", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, f"{number}\n")
    assert read_waves(tmp_path / "w.vcd")["streams/output"] == [number]


def test_a_record_is_an_object_in_json_wherever_it_is():
    text = """type R = {from :: bool, x' :: word 2}; data D = None | Some R;
    invariant p: output != (Some {from = true, x' = 2}, <<{from = false, x' = 1}>>);"""
    trace, _ = counterexample(copier(text, "(D, vector 1 of R)"))
    expected = [["Some", {"from": True, "x'": 2}], [{"from": False, "x'": 1}]]
    assert trace.to_json()["cycles"][0]["inputs"] == {"input": expected}


def test_a_deadlock_names_the_state_the_field_and_each_rule_of_a_loop():
    text = """type U = {valid :: bool, pc :: word 2};
    box m in (x{i} :: U for i = 1 to 2) out (y :: word 2) state (n :: word 2)
    fair (x{i} = {valid = true, pc = p}) -> (y = p) for i = 1 to 2 | (n = 3) -> (n = 0);
    stream a from "std_in"; stream b from "std_in"; stream o to "std_out"; wire m (a, b) (o);"""
    _, text = counterexample(text, "deadlock")
    assert "x2 = {valid = false, pc = 0}, state n = 0, and no rule fits" in text
    remarks = [line.rpartition("^ ")[2] for line in text.split("\n") if "^" in line]
    assert remarks[1:] == [
        "rule 1: but x1.valid is false",
        "rule 2: but x2.valid is false",
        "but n is 0",
    ]


def test_a_box_with_state_is_blocked_by_its_reader_and_not_by_itself():
    text = """box a out (y :: bool) state (n :: word 2) match () -> (y = true, n = n + 1);
    box b in (x :: bool) state (full' :: bool) match (x = _, full' = false) -> (full' = true);
    wire a.y to b.x;"""
    _, text = counterexample(text, "deadlock")
    assert "Box `b` has x = true, state full' = true, and no rule fits" in text
    assert "Waiting as a result: a." in text


@pytest.fixture
def files(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/core.inc").write_text(CORE)
    (tmp_path / "p.hume").write_text(
        bench("invariant p: t.y.value < 5;", 'import "parts/core.inc";')
    )
    return tmp_path


def test_saved_traces_of_several_files_replay_and_have_scopes_and_fields(files):
    options = "--engine", "abc", "--only", "t.core.few", "--out", "out", "--junit", "j.xml"
    assert forked_command("verify", "p.hume", *options, cwd=files).returncode == 1
    assert "parts/core.inc:11:13" in ElementTree.parse(files / "j.xml").findtext(".//failure")
    options = "--replay", "out/p.t_core_few.json", "--trace", "--vcd", "w.vcd"
    done = forked_command("run", "p.hume", *options, cwd=files)
    assert (done.returncode, done.stderr.count("  t.core.exec.count = ")) == (1, 3)
    assert "count'" not in done.stderr
    waves = read_waves(files / "w.vcd")
    assert waves == read_waves(files / "out/p.t_core_few.vcd")
    assert waves["boxes/t/core/exec/count"] == [1, 2, 3]
    assert waves["boxes/t/y.valid"] == waves["boxes/t/core/exec/o.valid"] == [1, 1, None]
    own = {name.rpartition("/")[2] for name in waves if "/exec/" in name and "." not in name}
    assert own == {"count"}
    assert [name[-1] for name in waves if "/regs." in name] == ["0", "1", "2", "3"]
    ghosts = [name for name in waves if name.startswith("ghosts")]
    assert ghosts == [f"ghosts/t/core/last.{field}" for field in ("valid", "dest", "value")]


def test_a_trace_remembers_top(files):
    options = "--top", "Core", "--engine", "abc", "--only", "top.few", "--json"
    (files / "t.json").write_text(
        forked_command("verify", "parts/core.inc", *options, cwd=files).stdout
    )
    done = forked_command("run", "parts/core.inc", "--replay", "t.json", cwd=files)
    assert "`top.few` is violated in this replay" in done.stderr


def test_places_in_an_imported_file_name_it(tmp_path):
    (tmp_path / "lib.hume").write_text("""network N in (x :: word 2) out (y :: word 2) {
    box b in (x :: word 2) out (y :: word 2)
    match v when i == 1 && v == 3 -> 1 div (v - 3) for i = 0 to 2 | _ -> *;
    wire x to b.x; wire b.y to y;
    invariant empty: x > 3 implies y == 0; };""")
    (tmp_path / "p.hume").write_text("""import "lib.hume"; instantiate N as t;
    stream input from "std_in"; stream output to "std_out"; wire t (input) (output);""")
    done = forked_command(
        "verify", "p.hume", "--engine", "abc", "--coverage", "--json", cwd=tmp_path
    )
    report = json.loads(done.stdout)
    results = {each["name"]: each for each in report["results"]}
    error = results["runtime"]["trace"]["error"]
    assert (error["file"], error["line"]) == ("lib.hume", 3)
    assert "(line 5 of lib.hume)" in results["t.empty"]["notes"][-1]
    dead = [(e["file"], e["line"], e["rule"], e["boxes"]) for e in report["coverage"][0]["dead"]]
    assert {rule for _, _, rule, _ in dead} >= {1, 3}
    assert all((file, line, boxes) == ("lib.hume", 3, ["t.b"]) for file, line, _, boxes in dead)


@pytest.mark.parametrize(
    "arguments",
    [
        ("verify", "p.hume", "--junit"),
        ("verify", "p.hume", "-D", "Unknown=1", "--junit"),
        ("run", "p.hume", "--vcd"),
    ],
)
def test_no_report_overwrites_an_imported_file(files, arguments):
    done = forked_command(*arguments, "parts/core.inc", cwd=files, input="")
    assert done.returncode == 2
    assert "would overwrite the source, parts/core.inc" in done.stderr
    assert (files / "parts/core.inc").read_text() == CORE


def test_coverage_of_a_program_with_no_box(tmp_path):
    (tmp_path / "p.hume").write_text("expression 1 + 2;")
    done = forked_command("verify", "p.hume", "--engine", "abc", "--coverage", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "0 of 0 rules can fire" in done.stdout


@pytest.mark.parametrize(
    ("path", "cycles"), [("t.core.busy", 1), ("t.y.valid", 1), ("t.core.last.valid", 2)]
)
def test_a_claim_names_paths_and_fields(tmp_path, path, cycles):
    (claim := tmp_path / "p.pml").write_text(f"never {{ do :: {path} -> break :: else od }}")
    trace, _ = counterexample(bench("", CORE), never=[claim])
    assert len(trace.cycles) == cycles


@pytest.mark.parametrize(("path", "problem"), [("t.y.value", "one cycle"), ("t.y.vlid", "field")])
def test_a_claim_tests_only_what_is_true_or_false(tmp_path, path, problem):
    (claim := tmp_path / "p.pml").write_text(f"never {{ {path} }}")
    with pytest.raises(humec.CompileError, match=f"E0503.*{problem}"):
        humec.loads(bench("", CORE), never=[claim])
