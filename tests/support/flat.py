"""Running a Promela model through the real SPIN, and terms that try every operation."""

import re
import subprocess

from humec._ir.terms import ordered

WIDTHS = (1, 2, 7, 8, 9, 15, 16, 17, 24, 30, 31, 32, 33, 63, 64, 65, 130)


def run_tool(folder, *command, may_fail=False):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert may_fail or done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def build_pan(folder, model, *flags):
    (folder / "m.pml").write_text(model)
    said = run_tool(folder, "spin", "-o2", "-o3", "-o7", "-a", "m.pml")
    assert "rror" not in said, said
    run_tool(folder, "gcc", "-O0", "-DNOREDUCE", "-DVECTORSZ=16384", *flags, "-o", "pan", "pan.c")


def search(folder, *options):
    """The first error of a search, or None after a complete one; and the states stored."""
    said = run_tool(folder, "./pan", "-w16", "-m100000", "-n", *options)
    assert "too small" not in said, said
    error = re.search(r"^pan:1: (.*) \(at depth", said, re.MULTILINE)
    assert error or "errors: 0" in said, said
    return error and error[1], int(re.search(r"(\d+) states, stored", said)[1])


def awkward(rng, width):
    """A word that is likely to sit on a carry, a sign or a byte's edge."""
    edge = 1 << rng.randrange(width + 1)
    octets = bytes(rng.choice((0, 0, 1, 127, 128, 254, 255, 255)) for _ in range(width // 8 + 1))
    word = rng.choice(
        [
            rng.choice((0, 1, -1, 1 << (width - 1), (1 << (width - 1)) - 1)),
            edge + rng.choice((-1, 0, 1)),
            rng.randrange(width + 2),
            rng.getrandbits(width),
            rng.getrandbits(rng.randint(1, width)),
            int.from_bytes(octets, "little"),
        ]
    )
    return word % (1 << width)


def every_operation(graph, rng, width, constants=2):
    """Each word operation at one width, on variables and on constants."""
    a, b = graph.var(f"a{width}", width), graph.var(f"b{width}", width)
    amount = graph.var(f"n{width}", rng.choice((3, 5, 8, 12, 40)))
    pairs = [(a, b)]
    for _ in range(constants):
        constant = graph.const(awkward(rng, width), width)
        pairs += [(a, constant), (constant, b)]
    shifts = (graph.shl, graph.lshr, graph.ashr)
    binary = (graph.and_, graph.or_, graph.xor, graph.add, graph.sub, graph.mul, graph.udiv)
    binary += (graph.urem, graph.eq, graph.ult, graph.slt, graph.concat, *shifts)
    roots = [operation(x, y) for operation in binary for x, y in pairs]
    roots += [shift(a, amount) for shift in shifts]
    roots += [graph.not_(a), graph.ite(graph.ult(a, b), a, b), graph.concat(amount, a)]
    for divisor in (graph.const(10, width), graph.resize(amount, width)):
        roots += [graph.udiv(a, divisor), graph.urem(a, divisor)]
    for _ in range(constants):
        low, wider = rng.randrange(width), width + rng.randint(1, 40)
        roots.append(graph.slice(a, low, rng.randint(1, width - low)))
        roots += [graph.resize(a, wider), graph.resize(a, wider, signed=True)]
    return roots


def random_terms(graph, rng, width, count):
    """Operations on each other's results."""
    pool = [graph.var(f"a{width}", width), graph.var(f"b{width}", width)]
    pool.append(graph.const(awkward(rng, width), width))
    binary = (graph.and_, graph.or_, graph.xor, graph.add, graph.sub, graph.mul, graph.udiv)
    binary += (graph.urem, graph.shl, graph.lshr, graph.ashr)
    for _ in range(count):
        narrowed = graph.resize(rng.choice(pool), rng.randint(1, width))
        operand = graph.resize(narrowed, width, signed=rng.random() < 0.3)
        pool.append(rng.choice(binary)(*rng.sample([rng.choice(pool), operand], 2)))
    return ordered(pool)
