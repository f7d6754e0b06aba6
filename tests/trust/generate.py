"""Random programs and checks, chosen so that verdicts are mixed and fairness often matters."""

import random
from contextlib import suppress

from trust.cycles import COMPARISONS, Runs, TooLarge
from trust.model import FAIRNESS, Box, Check, Ghost, Program, Rule, Stream, Wire
from trust.naive import TEMPORAL, answer, uses


def _rule(rng, width, takes, gives, fair, risky):
    def literal():
        return rng.randrange(2**width)

    patterns = [
        rng.choices([f"v{n}", literal(), "_", "*", "_*"], [8, 4, 2, 2, 2])[0] for n in range(takes)
    ]
    bound = [each for each in patterns if str(each).startswith("v")]

    def result():
        if not bound:
            return "*" if rng.random() < 0.15 else literal()
        a, b = rng.choice(bound), rng.choice(bound)
        options = [literal(), a, ("+", a, 1), ("-", a, b), "*"]
        return rng.choices([*options, ("div", a, b)], [5, 4, 4, 1, 1.5, 3 * risky])[0]

    guard = None
    if bound and rng.random() < 0.15:
        guard = (rng.choice([*COMPARISONS]), rng.choice(bound), rng.choice([*bound, literal()]))
    results = tuple(result() for _ in range(gives))
    return Rule(tuple(patterns), guard, results, fair and rng.random() < 0.2)


def _network(rng):
    width, count, risky = rng.choice([1, 1, 2]), rng.choice([1, 2, 2, 3]), rng.random() < 0.12
    links = [(box, box) for box in range(count) if rng.random() < 0.6]
    links += [(box, box + 1) for box in range(count - 1) if rng.random() < 0.9]
    links += [(rng.randrange(count), rng.randrange(count)) for _ in range(rng.randrange(2))]
    links += [(f"src{n}", rng.randrange(count)) for n in range(rng.choice([0, 0, 1, 1, 1, 2]))]
    links += [(rng.randrange(count), "sink")] * (rng.random() < 0.6)
    links += [(f"feed{b}", b) for b in range(count) if all(b != link[1] for link in links)]
    links += [(b, f"drain{b}") for b in range(count) if all(b != link[0] for link in links)]
    takes, gives = [[] for _ in range(count)], [[] for _ in range(count)]
    wires, inputs, outputs = [], [], []
    for number, (source, target) in enumerate(links):
        loops = isinstance(source, int) and isinstance(target, int) and source >= target
        lazy = rng.random() < 0.3
        if isinstance(source, str):
            limit = (rng.choice(["==", "!=", ">="]), source, rng.randrange(2**width))
            inputs.append(Stream(source, number, lazy, limit if rng.random() < 0.3 else None))
        else:
            gives[source].append(number)
            source = f"b{source}.o{len(gives[source]) - 1}"
        if isinstance(target, str):
            outputs.append(Stream(target, number, lazy))
        else:
            takes[target].append(number)
            target = f"b{target}.i{len(takes[target]) - 1}"
        filled = rng.random() < (0.9 if loops else 0.15)
        wires.append(Wire(source, target, rng.randrange(2**width) if filled else None))
    boxes = []
    for n in range(count):
        fair = rng.random() < 0.65
        shape = (rng, width, len(takes[n]), len(gives[n]), fair, risky)
        rules = tuple(_rule(*shape) for _ in range(rng.randint(1 + fair, 4)))
        boxes.append(Box(f"b{n}", tuple(takes[n]), tuple(gives[n]), fair, rules))
    schedule = rng.choice(["sequential", "superstep"])
    return Program(width, schedule, *map(tuple, (boxes, wires, inputs, outputs)))


class _Writer:
    """Writes conditions and formulas about one program."""

    def __init__(self, rng, program):
        self.rng, self.program = rng, program
        self.ends = [end for wire in program.wires for end in wire[:2]]
        self.ports = [end for end in self.ends if "." in end]
        self.pasts = []
        for _ in range(rng.choice([0, 0, 1, 2])):
            self.pasts.append(("past", self.atom()))

    def value(self):
        rng = self.rng
        ghosts = [ghost.name for ghost in self.program.ghosts]
        return rng.choice([*rng.choices(self.ends, k=3), ("peek", rng.choice(self.ports)), *ghosts])

    def atom(self):
        rng = self.rng
        box, literal = rng.choice(self.program.boxes).name, rng.randrange(2**self.program.width)
        comparison = rng.choice([*COMPARISONS])
        return rng.choice(
            [
                *[("==", self.value(), literal)] * 3,
                (comparison, self.value(), rng.choice([literal, self.value()])),
                (comparison, (rng.choice("+-"), self.value(), self.value()), literal),
                ("present", rng.choice(self.ends)),
                ("full", rng.choice(self.ports)),
                ("fired", box),
                ("blocked", box),
                *self.pasts,
            ]
        )

    def condition(self, depth=1, joins=("&&", "||", "implies", "<->")):
        roll = self.rng.random()
        if depth == 0 or roll < 0.45:
            return self.atom()
        if roll < 0.65:
            return ("!", self.condition(depth - 1, joins))
        return (self.rng.choice(joins), *(self.condition(depth - 1, joins) for _ in "ab"))

    def ghost(self, name):
        rng = self.rng
        test, counted = self.condition(joins=("&&", "||")), ("+", name, 1)
        updates = [
            self.value(),
            ("mod", ("+", name, self.value()), 4),
            ("if", test, 0, ("mod", counted, 4)),
            ("if", test, self.value(), name),
            ("if", test, 0, counted),
        ]
        return Ghost(name, rng.randrange(4), rng.choices(updates, [2, 2, 2, 2, 1])[0])

    def formula(self, depth):
        rng = self.rng
        if depth == 0 or rng.random() < 0.15:
            return self.condition()
        operator = rng.choice([*TEMPORAL, *TEMPORAL[:2], "!", "&&", "||", "implies", "<->"])
        if operator == "within":
            return (operator, rng.randrange(4), self.formula(depth - 1))
        count = 1 if operator in ("always", "eventually", "next", "!") else 2
        return (operator, *(self.formula(depth - 1) for _ in range(count)))

    def temporal_check(self, name):
        rng, a, b = self.rng, self.condition(), self.condition()
        if rng.random() < 0.25:
            return Check("progress", name, a)
        familiar = [
            ("always", ("implies", a, ("eventually", b))),
            ("always", ("implies", a, self.formula(1))),
            ("eventually", a),
            ("eventually", ("always", a)),
            ("implies", ("always", ("eventually", a)), ("always", ("eventually", b))),
        ]
        body = rng.choice(familiar) if rng.random() < 0.4 else self.formula(rng.randint(1, 3))
        body = body if uses(body, TEMPORAL) else ("always", body)
        return Check(rng.choice(["property", "never"]), name, body)


def _is_promising(rng, program, levels):
    cycles = Runs(program, 120 if levels else 300).cycles
    turns = {turn for each in cycles.values() for cycle in each for turn in cycle.turns}
    choices = {turn[:2] for turn in turns if len(turn[1]) > 1 and program.boxes[turn[0]].fair}
    return len(choices) > 1 if levels else len(cycles) >= rng.choice([3, 6, 10])


def _attempt(rng, levels):
    """A program, or None. If two `levels` are given, some verdict differs between them."""
    program = _network(rng)
    if not _is_promising(rng, program, levels):
        return None
    writer = _Writer(rng, program)
    for number in range(rng.choice([0, 0, 1, 1, 2])):
        program = program._replace(ghosts=(*program.ghosts, writer.ghost(f"g{number}")))
        writer.program = program
    finals = tuple(writer.condition() for _ in range(rng.choice([0, 0, 1, 1, 2])))
    safety = [Check(kind, kind) for kind in ("deadlock", "runtime")]
    safety += [Check(kind, f"{kind}0", writer.condition(2)) for kind in ("invariant", "cover")]
    candidates = [writer.temporal_check(f"t{number}") for number in range(10)]
    program = program._replace(finals=finals, checks=(*safety, *candidates))
    runs = Runs(program, 500)
    by_verdicts = {}
    for check in candidates:
        verdicts = tuple(answer(runs, check, level).verdict for level in FAIRNESS)
        if None not in verdicts:
            by_verdicts.setdefault(verdicts, check)
    if levels and all(len({each[FAIRNESS.index(n)] for n in levels}) == 1 for each in by_verdicts):
        return None
    return program._replace(checks=(*safety, *by_verdicts.values()))


def random_program(seed):
    """Of ten temporal checks, it keeps one for each pattern of verdicts over the three levels."""
    rng = random.Random(seed)
    levels = [(), ("strong", "weak"), (), ("weak", "none"), ()][seed % 5]
    while True:
        with suppress(TooLarge):
            if program := _attempt(rng, levels):
                return program
