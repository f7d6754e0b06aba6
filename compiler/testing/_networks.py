"""Random programs, with loops, back-pressure and every kind of wildcard."""

import random

Type = str | tuple["Type", ...]
Named = list[tuple[str, Type]]

TYPES: list[Type] = ["word 1", "word 2", "word 2", "int 2", ("word 1", "word 1")]
WIDE_TYPES: list[Type] = ["word 9", "int 33", "word 64", "char", ("int 8", ("word 1", "word 17"))]


def spell_type(type_: Type) -> str:
    return type_ if isinstance(type_, str) else f"({', '.join(map(spell_type, type_))})"


def constant(rng: random.Random, type_: Type) -> str:
    if not isinstance(type_, str):
        return f"({', '.join(constant(rng, item) for item in type_)})"
    if type_ == "char":
        return rng.choice(["'a'", "'\\n'", "'\\xFF'"])
    kind, width = type_.split()
    lowest = -(2 ** (int(width) - 1)) if kind == "int" else 0
    highest = lowest + 2 ** int(width) - 1
    return str(rng.choice([lowest, lowest + 1, highest - 1, highest]))


def pattern(rng: random.Random, type_: Type, variables: Named, catch_all: bool) -> str:
    roll = rng.random()
    if not catch_all and roll < 0.5:
        return constant(rng, type_)
    if roll > 0.9:
        return "_"
    if not isinstance(type_, str) and roll > 0.7:
        return f"({', '.join(pattern(rng, item, variables, catch_all) for item in type_)})"
    variables.append((f"v{len(variables)}", type_))
    return variables[-1][0]


def result(rng: random.Random, type_: Type, variables: Named) -> str:
    fitting = [name for name, its_type in variables if its_type == type_]
    return rng.choice(fitting) if fitting and rng.random() < 0.7 else constant(rng, type_)


def rule(rng: random.Random, inputs: list[Type], outputs: list[Type], catch_all: bool) -> str:
    variables: Named = []
    patterns = [
        rng.choice(["*", "_*"]) if rng.random() < 0.12 else pattern(rng, each, variables, catch_all)
        for each in inputs
    ]
    results = ["*" if rng.random() < 0.08 else result(rng, each, variables) for each in outputs]
    return f"({', '.join(patterns)}) -> ({', '.join(results)})"


def random_network(
    seed: int, *, max_boxes: int = 4, streams: bool = True, fair: bool = True, wide: bool = False
) -> tuple[str, Named]:
    """A program's text, and the names and types of its ports. Inputs are always narrow."""
    rng = random.Random(seed)
    count = rng.randint(1, max_boxes)
    ring = rng.sample(range(count), count)
    links: list[tuple[int | str, int | str]] = [
        (box, ring[(place + 1) % count]) for place, box in enumerate(ring)
    ]
    links += [(rng.randrange(count), rng.randrange(count)) for _ in range(rng.randint(0, count))]
    links.append((rng.randrange(count), "output"))
    for name in ["input", "input2"][: rng.choice([0, 1, 1, 2]) if streams else 0]:
        links.append((name, rng.randrange(count)))
    if streams and links[-1][0] in ("input", "input2") and rng.random() < 0.4 and count > 1:
        # Open the ring into a pipeline.
        links[count - 1 : count] = [("feed", ring[0]), (ring[-1], "drain")]
    palette = rng.sample(TYPES, 2) + (rng.sample(WIDE_TYPES, 2) if wide else [])
    inputs: list[list[Type]] = [[] for _ in range(count)]
    outputs: list[list[Type]] = [[] for _ in range(count)]
    lines, wires, ports = [], [], []
    for source, target in links:
        type_ = rng.choice(palette[:2] if isinstance(source, str) else palette)
        ends = []
        for end, sides, letter, direction in [
            (source, outputs, "o", 'from "std_in"'),
            (target, inputs, "i", 'to "std_out"'),
        ]:
            if isinstance(end, str):
                lines.append(f"stream {end} {direction};")
                ends.append(end)
            else:
                ends.append(f"b{end}.{letter}{len(sides[end])}")
                sides[end].append(type_)
        ports += [(end, type_) for end in ends]
        backward = not isinstance(source, str) and not isinstance(target, str) and source >= target
        filled = rng.random() < (0.85 if backward else 0.15)
        initial = f" initially {constant(rng, type_)}" if filled else ""
        wires.append(f"wire {ends[0]} to {ends[1]}{initial};")
    for box in range(count):
        rules = [rule(rng, inputs[box], outputs[box], False) for _ in range(rng.randint(0, 3))]
        if not rules or rng.random() < 0.85:
            rules.append(rule(rng, inputs[box], outputs[box], True))
        takes = ", ".join(f"i{n} :: {spell_type(each)}" for n, each in enumerate(inputs[box]))
        gives = ", ".join(f"o{n} :: {spell_type(each)}" for n, each in enumerate(outputs[box]))
        discipline = "fair" if fair and rng.random() < 0.35 else "match"
        lines.append(f"box b{box} in ({takes}) out ({gives}) {discipline} {' | '.join(rules)};")
    return "\n".join([*lines, *wires, ""]), ports
