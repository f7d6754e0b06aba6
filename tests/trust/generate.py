"""Random programs with checks, chosen so that verdicts are mixed and depend on fine points."""

import random
from contextlib import suppress
from functools import lru_cache
from itertools import count

from trust.cycles import Runs
from trust.evaluate import Undecided
from trust.model import CONNECTIVES, FAIRNESS, TEMPORAL, Check, Free, Ghost, uses
from trust.naive import VIOLATED, Checker
from trust.random_expressions import BIT, OP, WORD, Writer, pick, random_value
from trust.random_networks import control_network, data_network
from trust.standard import IN_ORDER, as_part
from trust.tables import box_tables, value_table
from trust.values import BOOL, EXACT, Number


def condition_writer(rng, serial, program):
    """One that can name the program's ghosts, and its signals or at times just those of one box."""
    scope, flags, is_local = [], [], rng.random() < 0.25
    boxes = [rng.choice(program.boxes)] if is_local else program.boxes
    owners = {box.name for box in boxes} | ({""} if not (is_local or program.layout.top) else set())
    ends = [(wire[:2], wire.type) for wire in program.wires]
    ends += [([f"{box.name}.{each.name}"], each.type) for box in boxes for each in box.state]
    for names, type_ in ends:
        if names := [name for name in names if name.rpartition(".")[0] in owners]:
            port = rng.choice([name for name in names if "." in name])
            scope += [(("signal", name, type_), type_) for name in names]
            scope += [(("peek", port, type_), type_)] * (rng.random() < 0.3)
            scope += [(("held", names[0], type_), type_)] * (
                ".o" in names[0] and rng.random() < 0.4
            )
            flags += [("present", rng.choice(names)), *[("full", port)] * (rng.random() < 0.5)]
    flags += [(flag, box.name) for box in boxes for flag in ("fired", "blocked")]
    scope += [(("ghost", ghost.name, ghost.type), ghost.type) for ghost in program.ghosts]
    scope += [(("signal", free.name, free.type), free.type) for free in program.frees] * 2
    scope += [(flag, BOOL) for flag in rng.sample(flags, min(len(flags), 4))]
    rng.shuffle(scope)
    joins = (*CONNECTIVES, "&&", "||", "implies")
    return Writer(rng, serial, scope, exact=True, joins=joins, past=0.6, defines=0.5)


def _ghost(writer, name, depth):
    rng, type_ = writer.rng, writer.rng.choice([WORD, WORD, BIT, Number(2, True)])
    if depth > 1 and rng.random() < 0.3:
        type_ = rng.choice([each for _, each in writer.scope])
        return Ghost(name, type_, random_value(rng, type_), writer.expression(type_, depth))
    itself = ("ghost", name, type_)
    writer = writer.but(scope=[*writer.scope, (itself, type_)])
    test, value = writer.expression(BOOL, depth), writer.expression(EXACT, depth - 1)
    counted = ("+", itself, 1)
    updates = [
        ("as", type_, value),
        ("mod", ("+", itself, value), type_.high + 1),
        ("if", test, 0, ("as", type_, counted)),
        ("if", test, ("as", type_, value), itself),
        ("if", test, 0, counted),
    ]
    return Ghost(name, type_, random_value(rng, type_), rng.choices(updates, [4, 4, 4, 4, 3])[0])


def _formula(writer, depth):
    rng = writer.rng
    if depth == 0 or rng.random() < 0.15:
        return writer.expression(BOOL, rng.choice([0, 0, 1, 2]))
    operator = rng.choice([*TEMPORAL, *TEMPORAL[:2], "!", *CONNECTIVES])
    if operator == "within":
        return (operator, rng.randrange(4), _formula(writer, depth - 1))
    operands = 1 if operator in ("always", "eventually", "next", "!") else 2
    return (operator, *(_formula(writer, depth - 1) for _ in range(operands)))


def _temporal_check(writer, depth):
    rng, name = writer.rng, writer.name("t")
    a, b = (writer.expression(BOOL, rng.randint(0, depth)) for _ in "ab")
    if rng.random() < 0.25:
        return Check("progress", name, a)
    familiar = [
        ("always", ("implies", a, ("eventually", b))),
        ("always", ("implies", a, _formula(writer, 1))),
        ("eventually", a),
        ("eventually", ("always", a)),
        ("implies", ("always", ("eventually", a)), ("always", ("eventually", b))),
    ]
    body = rng.choice(familiar) if rng.random() < 0.4 else _formula(writer, rng.randint(1, 3))
    body = body if uses(body, TEMPORAL) else ("always", body)
    return Check(rng.choice(["property", "never"]), name, body)


def _safety_check(writer):
    rng, name = writer.rng, writer.name("c")
    plain = writer.but(joins=("&&", "&&", "||", "||", "<->"))

    def condition(source=writer):
        return source.expression(BOOL, rng.randint(1, 3))

    return pick(
        rng,
        *(4, lambda: Check("invariant", name, condition(plain))),
        *(2, lambda: Check("invariant", name, ("&&", condition(plain), plain.leaf(BOOL)))),
        *(3, lambda: Check("invariant", name, condition())),
        *(1, lambda: Check("invariant", name, ("implies", writer.leaf(BOOL), condition()))),
        *(2, lambda: Check("cover", name, condition())),
    )


def _with_contracts(writer, program):
    rng, boxes, shared = writer.rng, [], {}
    for box in program.boxes:
        scope = []
        for letter, wires, prime in (("i", box.inputs, ""), ("o", box.outputs, "'")):
            ports = [(f"{letter}{n}", program.wires[wire].type) for n, wire in enumerate(wires)]
            ports += [(each.name + prime, each.type) for each in box.state]
            scope += [(("signal", *port), port[1]) for port in ports]
        if box.template:
            scope = [(signal, EXACT) for signal, _ in scope] + [("K", EXACT)]

        def clauses(visible):
            inner = writer.but(scope=visible, unknowns=visible, past=0, defines=0)
            return tuple(inner.expression(BOOL, 2) for _ in range(rng.choice([0, 1, 1, 2])))

        pre, post = clauses(scope[: len(box.inputs + box.state)]), clauses(scope)
        pre, post = shared.setdefault(box.template or box.name, (pre, post))
        boxes.append(box._replace(pre=pre, post=post))
    contracts = [
        Check(kind, f"{box.name}.{kind}")
        for box in boxes
        for kind in ("pre", "post")
        if getattr(box, kind)
    ]
    return program._replace(boxes=tuple(boxes), checks=(*program.checks, *contracts))


def _furnish(rng, serial, program, depth):
    """Adds ghosts, finals and the checks that every program has. Gives a writer for more."""
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        writer = condition_writer(rng, serial, program)
        ghost = _ghost(writer, writer.name("g"), depth)
        program = program._replace(ghosts=(*program.ghosts, ghost))
    writer = condition_writer(rng, serial, program)
    plain = writer.but(joins=("&&", "||"))
    finals = tuple(
        plain.expression(BOOL, rng.randrange(2)) for _ in range(rng.choice([0, 0, 1, 2]))
    )
    checks = tuple(Check(kind, kind) for kind in ("deadlock", "runtime"))
    return program._replace(finals=finals, checks=checks), writer


def _control_program(rng, levels, network=control_network):
    """Of ten temporal checks, it keeps one for each pattern of verdicts over the three levels.

    If two `levels` are given, some verdict differs between them.
    """
    program = network(rng)
    runs = Runs(program, 120 if levels else 300)
    turns = {turn for cycles in runs.cycles for cycle in cycles for turn in cycle.turns}
    choices = {turn[:2] for turn in turns if len(turn[1]) > 1 and program.boxes[turn[0]].fair}
    if len(choices) < 2 if levels else len(runs.cycles) < rng.choice([3, 6, 10]):
        return None
    runs.program, writer = _furnish(rng, count(), program, depth=1)
    checker, by_verdicts = Checker(runs), {}
    for check in (_temporal_check(writer, 1) for _ in range(10)):
        by_verdicts.setdefault(
            tuple(each.verdicts for each in checker.answers(check).values()), check
        )
    if levels and all(len({each[FAIRNESS.index(n)] for n in levels}) == 1 for each in by_verdicts):
        return None
    safety = [_safety_check(writer) for _ in range(3)]
    tables = [[*box_tables(rng, runs, box)][-1] for box in program.boxes]
    safety += [Check("invariant", writer.name("c"), table) for table in tables]
    return runs.program._replace(checks=(*runs.program.checks, *safety, *by_verdicts.values()))


def _data_program(rng, has_wide_inputs):
    serial = count()
    program = data_network(rng, serial, has_wide_inputs)
    runs = Runs(program, 150)
    facts = {item for cycles in runs.cycles for cycle in cycles for item in cycle.facts.items()}
    values = [name for name, _ in facts if name.startswith("firing") and ".i" not in name]
    if len(values) < len(program.boxes) + 2:
        return None
    program, writer = _furnish(rng, serial, program, depth=2)
    writer = writer.but(risk=0.15 * (rng.random() < 0.25))
    runs.program = program = _with_contracts(writer, program)
    checker, checks = Checker(runs), list(program.checks)
    tables = [table for box in program.boxes[:2] for table in box_tables(rng, runs, box)]
    timeless = [each for each in writer.scope if each[0][0] != "ghost"]
    timeless = writer.but(scope=timeless, unknowns=timeless, past=0, risk=0, joins=("&&", "||"))
    for type_ in (EXACT, EXACT, BOOL, timeless.some_type()):
        tables.append(
            value_table(rng, runs, timeless.expression(type_, 3), type_, writer.name("v"))
        )
    checks += [Check("invariant", writer.name("c"), table) for table in tables if table]
    for check in (_safety_check(writer) for _ in range(24)):
        # Most random invariants fail at once, which says little.
        answer = checker.answers(check)["none"]
        if answer != (VIOLATED, 1) or rng.random() < 0.4:
            checks.append(check)
    checks += [_temporal_check(writer, 2) for _ in range(5)]
    return program._replace(checks=tuple(checks))


@lru_cache(64)
def random_program(seed, has_wide_inputs=True):
    """An even seed gives a program that is rich in data, and an odd one in choices."""
    rng = random.Random(seed)
    levels = [(), ("strong", "weak"), (), ("weak", "none"), ()][seed % 5]
    while True:
        with suppress(Undecided):
            if seed % 2:
                program = _control_program(rng, levels)
            else:
                program = _data_program(rng, has_wide_inputs)
            if program:
                return program


def _network_with_parts(rng):
    program = control_network(rng)
    boxes = tuple(as_part(rng, box) or box for box in program.boxes)
    if not any(box.part for box in boxes):
        raise Undecided
    return program._replace(boxes=boxes)


def _order_checks(rng, program):
    """`InOrder` watches the ends of a wire, and the ways into and out of each standard part."""
    wires, type_ = program.wires, program.wires[0].type
    pairs = [rng.choice(wires)[:2]]
    for box in (box for box in program.boxes if box.part):
        into, out = wires[rng.choice(box.inputs)], wires[rng.choice(box.outputs)]
        pairs.append((rng.choice(into[:2]), rng.choice(out[:2])))
    for number, pair in enumerate(pairs):
        if not program.layout.top or all("." in name for name in pair):
            body = ("queue", rng.randint(1, 3), *(("signal", name, type_) for name in pair))
            yield from (Check(kind, f"{kind}{number}", body) for kind in IN_ORDER)


def random_program_with_std(seed):
    """One that is rich in choices, with a standard part wherever one fits."""
    rng = random.Random(seed)
    while True:
        with suppress(Undecided):
            if program := _control_program(rng, (), _network_with_parts):
                return program._replace(checks=(*program.checks, *_order_checks(rng, program)))


def _watching(writer):
    """A writer for a checker's body. What that watches is absent at times."""
    scope = []
    scalars = [each for each in writer.scope if isinstance(each[1], Number) or each[1] == BOOL]
    for signal, type_ in writer.rng.choices(scalars, k=2):
        body = ("only", writer.expression(BOOL, 1), signal) if writer.rng.random() < 0.7 else signal
        scope.append((("watch", writer.name("w"), type_, body), type_))
    return writer.but(scope=scope, unknowns=scope, defines=0)


def _with_environment(rng, program):
    serial = count(1000)
    types = [BOOL, BIT, WORD, OP]
    frees = (Free(f"f{n}", rng.choice(types), rng.random() < 0.5) for n in range(rng.randrange(3)))
    program = program._replace(frees=tuple(frees))
    ghost = _ghost(condition_writer(rng, serial, program), "g999", depth=1)
    program = program._replace(ghosts=(*program.ghosts, ghost))
    writer, assumptions = condition_writer(rng, serial, program).but(risk=0), []
    for _ in range(rng.choice([0, 1, 1, 2, 3])):
        # The flag keeps it from being about the value of one stream alone.
        fires = ("fired", rng.choice(program.boxes).name)
        either = (rng.choice(["||", "implies"]), fires, writer.expression(BOOL, 2))
        kind, body = rng.choice(
            [
                *[("invariant", either)] * 2,
                ("property", ("always", ("eventually", writer.expression(BOOL, 1)))),
                ("property", ("always", ("||", _formula(writer, 2), fires))),
            ]
        )
        assumptions.append(Check(kind, writer.name("a"), body))
    checks = [each for each in program.checks if each.body is None]
    for each in (writer, writer, _watching(writer)):
        checks += [_safety_check(each), _safety_check(each), _temporal_check(each, 1)]
    return program._replace(assumptions=tuple(assumptions), checks=tuple(checks))


def random_program_to_run(seed):
    """One of any size, with few checks, as most random ones would end a run at once."""
    rng = random.Random(seed)
    while True:
        with suppress(Undecided):
            serial = count()
            program = control_network(rng) if seed % 2 else data_network(rng, serial, True)
            program, writer = _furnish(rng, serial, program, depth=2)
            if rng.random() < 0.15 and not seed % 2:
                program = _with_contracts(writer, program)
            kept = program.checks
            if rng.random() < 0.3:
                program = _with_environment(rng, program)
            checks = [*program.checks[len(kept) :], *(_safety_check(writer) for _ in range(3))]
            return program._replace(checks=(*kept, *(c for c in checks if rng.random() < 0.15)))


def random_program_in_environment(seed):
    """One with free variables, assumptions and checkers, and with no wide input."""
    rng = random.Random(seed)
    while True:
        with suppress(Undecided):
            serial = count()
            program = control_network(rng) if seed % 2 else data_network(rng, serial, False)
            Runs(program, 100)
            program, writer = _furnish(rng, serial, program, depth=1)
            program = program if seed % 2 else _with_contracts(writer, program)
            program = _with_environment(rng, program)
            Checker(Runs(program))
            return program
