"""Parts of the standard library, read straight from docs/reference/std.md."""

from collections import deque

from trust.model import Rule

IN_ORDER = ("fits", "was_sent", "in_order")
"""Kinds of check, whose body is `("queue", capacity, sent, received)`, with two signals."""


def as_part(rng, box):
    """A standard part in its place, if one has as many ports. All its wires have one type."""
    takes, gives = len(box.inputs), len(box.outputs)
    box = box._replace(state=(), fair=True)
    if takes == gives == 1 and rng.random() < 0.6:
        rules = Rule(("v",), None, ("v",)), Rule(("_",), None, ("*",), unfair=True)
        return box._replace(part="Lossy", rules=rules)
    if takes == 1 and gives and (gives > 1 or rng.random() < 0.5):
        return box._replace(part="Fork", fair=False, rules=(Rule(("v",), None, ("v",) * gives),))
    if takes and gives == 1:
        sides = [tuple("v" if n == port else "*" for n in range(takes)) for port in range(takes)]
        return box._replace(part="Merge", rules=tuple(Rule(each, None, ("v",)) for each in sides))
    return None


def port_names(box):
    """What the library calls each port of a part."""
    takes = [f"x{n + 1}" for n in range(len(box.inputs))] if box.part == "Merge" else ["x"]
    gives = [f"y{n + 1}" for n in range(len(box.outputs))] if box.part == "Fork" else ["y"]
    sides = (("i", takes), ("o", gives))
    return {f"{box.name}.{io}{n}": name for io, side in sides for n, name in enumerate(side)}


def first_disorder(runs, check):
    """The fewest cycles that break a check of `InOrder`. Unlike it, this keeps every item."""
    _, capacity, (_, sent, _), (_, received, _) = check.body
    seen, waiting = {(0, ())}, deque([(0, (), 1)])
    while waiting:
        state, items, length = waiting.popleft()
        for facts, after, *_ in runs.cycles[state]:
            offered = (*items, facts[sent]) if sent in facts else items
            left = offered[received in facts :]
            broken = {
                "fits": len(left) > capacity,
                "was_sent": received in facts and not offered,
                "in_order": received in facts and offered and offered[0] != facts[received],
            }
            if broken[check.kind]:
                return length
            if not broken["fits"] and (after, left) not in seen:
                seen.add((after, left))
                waiting.append((after, left, length + 1))
    return None
