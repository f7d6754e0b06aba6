"""Verdicts by brute force, read straight from docs/properties.md.

A formula is unrolled cycle by cycle into what it still demands. A run satisfies it if it puts off
no `until` for ever, and fair runs are sought in strongly connected components.
"""

from functools import cache, reduce
from typing import NamedTuple

from trust.cycles import RESTED, TooLarge, evaluate
from trust.model import parts

TEMPORAL = ("always", "eventually", "next", "until", "within")


class Answer(NamedTuple):
    """`verdict` is None where the manual leaves it open. `cycles` is the shortest run's length."""

    verdict: str | None
    cycles: int | None = None


def uses(expression, operators):
    return any(isinstance(part, tuple) and part[0] in operators for part in parts(expression))


def answer(runs, check, fairness):
    body = check.body
    match check.kind:
        case "runtime":
            length = min((runs.depth[state] + 1 for state in runs.failing), default=None)
        case "deadlock":
            length = _first(runs, lambda cycle: cycle.deadlock)
        case "cover":
            length = _first(runs, lambda cycle: evaluate(body, cycle.facts))
            return Answer("holds" if length else "violated", length)
        case "invariant":
            needed = set() if uses(body, ["implies"]) else set(_values_read(body))
            length = _first(
                runs, lambda cycle: needed <= cycle.facts.keys() and not evaluate(body, cycle.facts)
            )
        case "never":
            return _search(runs, _normal(body, True), fairness)
        case "property":
            return _search(runs, _normal(body, False), fairness)
        case "progress":
            ways = [("always", ("eventually", body)), ("eventually", RESTED)]
            ways.append(("eventually", ("always", _any_of(runs.program.finals))))
            formula = _normal(_any_of(ways), False)
            return Answer(_search(runs, formula, fairness).verdict or "holds")
    return Answer("violated" if length else "holds", length)


def _any_of(formulas):
    return reduce(lambda a, b: ("||", a, b), formulas, 0)


def _first(runs, is_wanted):
    found = (state for state, cycles in runs.cycles.items() if any(map(is_wanted, cycles)))
    return next((runs.depth[state] + 1 for state in found), None)


def _values_read(e):
    if isinstance(e, str) or (isinstance(e, tuple) and e[0] == "peek"):
        yield e
    elif isinstance(e, tuple) and e[0] not in ("present", "full", "fired", "blocked", "past"):
        for operand in e[1:]:
            yield from _values_read(operand)


def _normal(formula, positive):
    """The formula or its negation, with every `!` inside a condition."""
    if not uses(formula, TEMPORAL):
        return ("now", formula if positive else ("!", formula))
    match formula:
        case ("!", a):
            return _normal(a, not positive)
        case ("implies", a, b):
            return _normal(("||", ("!", a), b), positive)
        case ("<->", a, b):
            return _normal(("||", ("&&", a, b), ("&&", ("!", a), ("!", b))), positive)
        case ("eventually", a):
            return _normal(("until", 1, a), positive)
        case ("always", a):
            return _normal(("eventually", ("!", a)), not positive)
        case ("within", 0, a):
            return _normal(a, positive)
        case ("within", n, a):
            return _normal(("||", a, ("next", ("within", n - 1, a))), positive)
    name, *operands = formula
    dual = {"&&": "||", "||": "&&", "until": "release", "next": "next"}[name]
    return (name if positive else dual, *(_normal(each, positive) for each in operands))


def _both(these, those):
    return {(a | c, b | d) for a, b in these for c, d in those}


def _ways(formula, true):
    """Each way to meet a formula now: what the next cycle must meet, and the `until`s put off."""
    nothing, itself = frozenset(), frozenset([formula])
    match formula:
        case ("now", _):
            return {(nothing, nothing)} if formula in true else set()
        case ("next", a):
            return {(frozenset([a]), nothing)}
    left, right = _ways(formula[1], true), _ways(formula[2], true)
    match formula[0]:
        case "&&":
            return _both(left, right)
        case "||":
            return left | right
        case "until":
            return right | _both(left, {(itself, itself)})
    return _both(right, left | {(itself, nothing)})


def _search(runs, formula, fairness, limit=8000):
    """`violated` if a fair run satisfies the formula."""
    atoms = {part for part in parts(formula) if isinstance(part, tuple) and part[0] == "now"}

    @cache
    def ways(demands, true):
        return reduce(_both, (_ways(each, true) for each in demands), {(frozenset(),) * 2})

    @cache
    def moves(state):
        return [
            (
                cycle.after,
                frozenset(atom for atom in atoms if evaluate(atom[1], cycle.facts)),
                *_promises(runs.program, cycle, fairness),
            )
            for cycle in runs.cycles[state]
        ]

    queue = [(runs.start, frozenset([formula]))]
    numbers, edges, settled, cut_short = {queue[0]: 0}, [], False, False
    for number, (state, demands) in enumerate(queue):
        cut_short |= state in runs.failing
        for after, true, owed, paid in moves(state):
            for later, put_off in ways(demands, true):
                settled |= not later and after is not None
                if after is not None:
                    if (after, later) not in numbers:
                        numbers[after, later] = len(queue)
                        queue.append((after, later))
                    edges.append(Edge(number, numbers[after, later], put_off, owed, paid))
        if len(edges) > limit:
            raise TooLarge
    if _has_fair_loop(edges):
        return Answer("violated")
    # Before a run-time error, a prefix may settle a formula in ways that only logic shows.
    if cut_short:
        return Answer("violated" if settled else None)
    return Answer("holds")


class Edge(NamedTuple):
    source: int
    target: int
    put_off: frozenset
    owed: set
    paid: set


def _promises(program, cycle, fairness):
    """A run is fair if whatever it owes infinitely often, it pays infinitely often."""
    owed = {each.name for each in program.inputs if not each.lazy}
    owed |= {each.name for each in program.outputs}
    paid = set(cycle.served)
    for number, fitting, taken in cycle.turns:
        box = program.boxes[number]
        for index, rule in enumerate(box.rules):
            if box.fair and not rule.unfair and fairness != "none":
                if fairness == "weak" or index in fitting:
                    owed.add((number, index))
                if index == taken or (fairness == "weak" and index not in fitting):
                    paid.add((number, index))
    return owed, paid


def _has_fair_loop(edges):
    for inside in _components(edges):
        if frozenset.intersection(*(edge.put_off for edge in inside)):
            continue
        paid = set().union(*(edge.paid for edge in inside))
        kept = [edge for edge in inside if edge.owed <= paid]
        if len(kept) == len(inside) or _has_fair_loop(kept):
            return True
    return False


def _components(edges):
    """The edges inside each strongly connected component, by Kosaraju's method."""
    forward, backward = {}, {}
    for edge in edges:
        forward.setdefault(edge.source, []).append(edge.target)
        backward.setdefault(edge.target, []).append(edge.source)
    finished, seen, stack = [], set(), [(node, False) for node in forward]
    while stack:
        node, is_done = stack.pop()
        if is_done:
            finished.append(node)
        elif node not in seen:
            seen.add(node)
            stack += [(node, True), *((each, False) for each in forward.get(node, ()))]
    roots, found = {}, {}
    for root in reversed(finished):
        stack = [root]
        while stack:
            if (node := stack.pop()) not in roots:
                roots[node] = root
                stack += backward.get(node, ())
    for edge in edges:
        if roots[edge.source] == roots[edge.target]:
            found.setdefault(roots[edge.source], []).append(edge)
    return found.values()
