"""Each name is bound to the declaration that the elaborator uses, even in code it never reaches."""

import re

import pytest
from trust.generate import random_program
from trust.layout import source

from humec._elaborate.expressions.builtins import BUILT_IN
from humec._frontend.analysis import Analysis
from humec._hooks.components import LoadOptions
from humec._source.source import Source, Span
from humec._syntax import nodes
from humec._syntax.vocabulary import BUILT_IN_FUNCTIONS
from support.paths import ROOT

BASE = """
stream input from "std_in"; stream output to "std_out";
box b in (x :: word 2) out (y :: word 2) match n -> n;
wire b (input) (output);
"""


def analyse(text):
    return Analysis(Source("test.hume", text), LoadOptions())


def found(diagnostics):
    return [(each.code, each.source.excerpt(each.labels[0].span)) for each in diagnostics]


@pytest.mark.parametrize(
    "marked",
    [
        "constant ^k = 1; f n = n + $k;",
        "constant k = 1; f n = let ^k = n in $k;",
        "constant ^k = 1; f $k = $k;",
        "f ^n = let n = $n + 1 in n;",
        "f n = case n of (^n, _) -> $n | _ -> n;",
        "f n = <<$i for ^i = 1 to 2>>;",
        "^f 0 = 1; $f n = n; $f :: bool -> bool; g n = $f n;",
        "^length v = 1; g n = $length n;",
        "data D = ^A bool | B; f ($A n) = $A n;",
        "type T = bool; template P (^T) in (x :: $T) out (y :: $T) match n -> n;",
        "type ^T = bool; template P (N) in (x :: $T) out (y :: word N) match n -> n as $T;",
        "template P (^k) in (x :: bool) out (y :: bool) match $k -> $k;",
        "template P in (^x :: bool) out (y :: bool) pre $x; match x -> x;",
        "template P in (x :: bool) out (^y :: bool) match n -> n;"
        "instantiate P as p * 2; replicate p1 as q; wire p2.$y to q.x; cover c: q.$y;",
        "for i = 1 to 2 replicate b as ^c{i}; wire $c1.y to $c{1 + 1}.x;",
        "for ^i = 1 to 2 for j = $i to 2 cover c{$i}x{j}: output == $i;",
        "ghost ^g :: bool initially false = $g; define d = $g;",
        "define ^d = true; f n = $d; property p: always $d;",
        "box c in (x :: word 2) out (^y :: word 2) match n -> n; wire c.$y to c.x;",
        "box c state (^n :: word 2) match ($n = 0) -> ($n = $n + 1); cover v: c.$n == 1;",
        "template P in (^x{i} :: bool for i = 1 to 2) out (y :: bool) match ($x1 = v) -> v;",
        "network N in (^x :: bool) { cover c: $x; }; instantiate N as n; cover c: n.$x;",
        "network N { instantiate P as ^b; cover c: fired($b); }; cover c: fired(b);",
        "K = 1; network N { constant ^K = 2; cover c: $K == 2; }; J = K;",
        "f v = fold ^c = v for i = 1 to 2 in $c + i;",
        "f {a = ^v} = {$v with v = $v.v[$v:0]};",
    ],
)
def test_a_use_finds_its_declaration(marked):
    """`^` marks a declaration, and `$` each of its uses."""
    marked = BASE + marked
    starts = {"^": [], "$": []}
    for earlier, mark in enumerate(re.finditer(r"[$^]", marked)):
        starts[mark[0]].append(mark.start() - earlier)
    resolution = analyse(re.sub(r"[$^]", "", marked)).resolve()
    (symbol,) = (each for at, each in resolution.symbols.items() if [at.start] == starts["^"])
    uses = [at.start for at, symbols in resolution.references.items() if symbol in symbols]
    assert sorted(uses) == starts["$"]


@pytest.mark.parametrize(
    ("unused", "name"),
    [
        ("_f n = nosuch + n;", "nosuch"),
        ("_f n = nosuch n;", "nosuch"),
        ("_f (Nosuch n) = n;", "Nosuch"),
        ("_f n = n as Nosuch;", "Nosuch"),
        ("_f n = (let m = n in m) + m;", "m"),
        ("template _T (N) in (x :: word N) out (y :: bool) match n -> input;", "input"),
        ("for i = 1 to 0 wire b.z to b.x;", "z"),
        ("for i = 1 to 0 cover c: fired(c{i});", "c{i}"),
        ("for i = 1 to 0 instantiate T as t;", "T"),
        ("constant _C = if 1 > 2 then D else 0;", "D"),
    ],
)
def test_an_unknown_name_in_unused_code_is_a_warning(unused, name):
    assert found(analyse(BASE + unused).lint()) == [("W0208", name)]


def test_a_name_is_unused_though_another_is_spelt_like_it():
    assert found(analyse(BASE + "x n = n;").lint()) == [("W0204", "x")]


def programs():
    yield from (path.read_text("utf-8") for path in sorted(ROOT.glob("examples/*.hume")))
    texts = (source(random_program(seed)) for seed in range(24))
    yield from (text for text in texts if "import " not in text)


def test_every_name_in_a_good_program_is_bound():
    for text in programs():
        analysis = analyse(text)
        resolution = analysis.resolve()
        tree = [node for each in analysis.tree.declarations for node in nodes.walk(each)]
        # Which record a field belongs to depends on types, which the resolver does not know.
        groups = [each for node in tree if isinstance(node, nodes.RecordOf) for each in node.fields]
        fields = {name.text for group in groups for name in group.names}
        records = [node for node in tree if isinstance(node, nodes.Record)]
        fields |= {part.name.text for record in records for part in record.parts}
        spans = {n.span for n in tree if isinstance(n, nodes.Name) and n.text not in fields}
        assert spans <= resolution.symbols.keys() | resolution.references.keys(), text


def test_the_resolver_knows_the_elaborators_built_in_functions():
    assert BUILT_IN.keys() == BUILT_IN_FUNCTIONS


def test_expressions_keep_their_types_beside_an_error():
    text = BASE + "cover c: output == 1; constant C = ;"
    types, at = analyse(text).types, text.index("output ==")
    assert (str(types[Span(at, at + 6)]), str(types[Span(at, at + 11)])) == ("word 2", "bool")


@pytest.mark.parametrize(
    "broken",
    [
        "constant N = ; constant M = N + 1;",
        "type T = (; ghost g :: T initially 0 = g;",
        "data D = A | | B;\nf :: D -> bool; f A = true;",
        "f :: bool -> bool;\nf n = + n;",
        "template T in (x) out (y :: bool) match n -> n;\ninstantiate T as t; wire t.y to t.x;",
        "box c in (x :: bool) out (y :: bool) match n n;\nwire c.y to c.x; cover f: fired(c);",
        "replicate b as c;\nwire c.y c.x;",
        "constant N = ;\nfor i = 1 to N replicate b as c{i}; wire c1.y to c1.x;",
        "for i = 1 to 2 {\nconstant;\nreplicate b as c{i};\n}\nwire c1.y to c2.x;",
    ],
)
def test_a_syntax_error_neither_hides_other_errors_nor_causes_any(broken):
    text = f"cover before: nosuch1;{BASE}{broken}\ncover after: output == true;"
    assert [each.code for each in analyse(text).diagnostics] == ["E0201", "E0102", "E0212"]


@pytest.mark.parametrize(
    "text",
    [
        "for i = 1 to 2 {\n  cover p{i}: b.x == ;\n  cover q{i}: b.x == i + nosuch;\n}",
        "for i = 1 to 2 { cover q{i}: b.x == i + nosuch; cover p{i}: b.x == ; }",
        "for i = 1 to 2 { cover p{i}: b.x == ; } cover q: nosuch;",
        "cover p: b.x == ; cover q: nosuch;",
        "cover p: b.x == ;\n  cover q: nosuch;",
    ],
)
def test_a_syntax_error_hides_nothing_in_its_block_or_on_its_line(text):
    assert sorted(each.code for each in analyse(BASE + text).diagnostics) == ["E0102", "E0201"]


def test_two_syntax_errors_in_one_block_are_both_found():
    text = "for i = 1 to 2 {\n  cover p{i}: b.x == ;\n  cover q{i}: ) ;\n  cover r{i}: b.x == i;\n}"
    assert found(analyse(BASE + text).diagnostics) == [("E0102", ";"), ("E0102", ")")]


@pytest.mark.parametrize(
    "text",
    [
        "constant g9 = 3; for i = 1 to 2 ghost g{i} :: word 2 initially 0 = b.x; cover p: g9 == 3;",
        "constant a2 = 1; f a1 = vecsum <<a{i} for i = 1 to 2>>; cover p: f 0 == 1;",
        "ghost g :: word 2 initially 0 = let g = b.x in g; cover p: g >= 0;",
    ],
)
def test_a_name_that_resembles_another_still_counts_as_used(text):
    assert found(analyse(BASE + text).lint()) == []
