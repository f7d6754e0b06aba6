"""Verdicts by brute force, read straight from properties.md and contracts.md in docs/reference."""

from functools import cache
from typing import NamedTuple

from trust.environment import in_environment
from trust.evaluate import KLEENE, TWO_VALUED, Undecided
from trust.expand import Scope, expand, read
from trust.model import FAIRNESS, TEMPORAL_KINDS, has_implies, joined, parts, rewritten
from trust.monitor import FIRST_STUCK, Monitor
from trust.standard import IN_ORDER, first_disorder
from trust.temporal import Search, conditions_in
from trust.vacuity import is_vacuous, types_allow
from trust.values import leaves


class Answer(NamedTuple):
    """`verdicts` has several where the manual leaves a choice. `cycles` is a least length."""

    verdicts: frozenset
    cycles: int | None = None


HOLDS, VIOLATED, UNKNOWN = (frozenset([each]) for each in ("holds", "violated", "unknown"))


def _ports(e):
    return {part[1] for part in parts(e) if part[0] == "read"}


def _clauses(program, check):
    """A contract as conditions, each of which is true unless a firing has all of its ports."""
    [box] = [box for box in program.boxes if check.name == f"{box.name}.{check.kind}"]
    scope = Scope(dict(box.arguments), prefix=f"firing {box.name}.")
    for clause in map(scope.expand, getattr(box, check.kind)):
        for _, test, yes, no in (part for part in parts(clause) if part[0] == "if"):
            # It is open whether a branch names a port if only a type rules it out: `bit == 2`.
            is_settled = not (types_allow(program, test) and types_allow(program, ("!", test)))
            if is_settled and _ports(yes) != _ports(no):
                raise Undecided
        ports = sorted(_ports(clause))
        applies = joined("&&", [("flag", name) for name in (f"fired {box.name}", *ports)])
        yield ("if", applies, clause, True)


class Checker:
    """Its methods raise `Undecided` for a question that they cannot answer."""

    def __init__(self, runs):
        self.runs, self.program = in_environment(runs), runs.program
        self.assumed = [expand(a.body) for a in self.program.assumptions if a.kind == "property"]
        self.finals = [expand(each) for each in self.program.finals]
        self.final = joined("||", self.finals)
        self.written, self.monitor = cache(self._written), cache(self._monitor)

    def answers(self, check):
        """The answer at each level of fairness."""
        if check.kind in TEMPORAL_KINDS:
            search = self._search(self._refutation(check))
            return {level: self._temporal(check, search, level) for level in FAIRNESS}
        if check.kind in IN_ORDER:
            cycles = first_disorder(self.runs, check)
            return dict.fromkeys(FAIRNESS, Answer(VIOLATED if cycles else HOLDS, cycles))
        answer = self._runtime() if check.kind == "runtime" else self._safety(check)
        return dict.fromkeys(FAIRNESS, answer)

    def vacuous(self, check, fairness):
        """Whether a proof of the check must be marked, or None if that is open."""
        if check.kind in IN_ORDER:
            return None
        if check.kind != "cover" and self.program.assumptions:
            if not self._search(("always", True)).is_satisfiable(fairness):
                return True
            if self.assumed:
                return None
        if check.kind in ("cover", "runtime"):
            return False
        return is_vacuous(self.runs, self.written(check), self._reading(check), fairness)

    def _search(self, formula):
        """Only an infinite run must satisfy the formulas that are assumed."""
        search = Search(self.runs, formula)
        if self.assumed:
            search.edges = Search(self.runs, joined("&&", [formula, *self.assumed])).edges
        return search

    def _written(self, check):
        """All that the check reads, written out."""
        match check.kind:
            case "pre" | "post":
                return list(_clauses(self.program, check))
            case "deadlock":
                return self.finals
            case "progress":
                return [expand(check.body), *self.finals]
            case "property" | "never":
                return [("formula", expand(check.body))]
        return [expand(check.body)]

    def _reading(self, check):
        is_kleene = check.kind == "invariant" and not has_implies(self.written(check)[0])
        return KLEENE if is_kleene else TWO_VALUED

    def _monitor(self, check):
        conditions = self.written(check)
        if check.kind == "deadlock":
            conditions = [("||", ("!", FIRST_STUCK), self.final), *conditions]
        elif check.kind in ("property", "never"):
            conditions = conditions_in(conditions[0][1])
        return Monitor(self.runs, conditions, self._reading(check))

    def _runtime(self):
        can_fail = [each for each in self.program.checks if each.kind not in ("runtime", *IN_ORDER)]
        monitors = [self.monitor(each) for each in can_fail]
        for ghost in self.program.ghosts:
            leaf = leaves(read(ghost.name, ghost.type, "ghost"))[0]
            monitors.append(Monitor(self.runs, [("==", leaf, 0)]))
        lengths = [Monitor(self.runs, self.finals).first_box_error()]
        lengths += [monitor.first_error() for monitor in monitors]
        length = min(filter(None, lengths), default=None)
        return Answer(VIOLATED if length else HOLDS, length)

    def _safety(self, check):
        monitor, is_cover = self.monitor(check), check.kind == "cover"
        found, otherwise = (HOLDS, VIOLATED) if is_cover else (VIOLATED, HOLDS)
        if monitor.first_error() and not is_cover:
            otherwise = UNKNOWN | HOLDS if self._holds_whatever_the_past(monitor) else UNKNOWN

        def is_hit(step):
            return is_cover in (step.truths[:1] if check.kind == "deadlock" else step.truths)

        # It is open whether a cycle counts in which one of the check's own errors also comes.
        surely = monitor.first(lambda step: is_hit(step) and step.after is not None)
        perhaps = monitor.first(is_hit)
        if surely:
            return Answer(found, surely if surely == perhaps else None)
        return Answer(found | otherwise if perhaps else otherwise)

    def _holds_whatever_the_past(self, monitor):
        """If so, it is open whether it reads a `past` that fails, as in `past(c) == past(c)`."""
        for truth in (False, True):
            conditions = rewritten(
                tuple(monitor.conditions), dict.fromkeys(monitor.pasts, truth).get
            )
            blind = Monitor(self.runs, conditions, monitor.reading)
            if blind.first(lambda step: step.after is None or False in step.truths):
                return False
        return True

    def _refutation(self, check):
        if check.kind != "progress":
            [(_, formula)] = self.written(check)
            return formula if check.kind == "never" else ("!", formula)
        ways = [("always", ("eventually", self.written(check)[0]))]
        if self.finals:
            ways.append(("eventually", ("&&", FIRST_STUCK, self.final)))
            ways.append(("eventually", ("always", self.final)))
        return ("!", joined("||", ways))

    def _temporal(self, check, search, fairness):
        otherwise = UNKNOWN if search.monitor.first_error() else HOLDS
        match search.is_satisfiable(fairness):
            case True:
                return Answer(VIOLATED)
            case None if check.kind != "progress":
                return Answer(VIOLATED | otherwise)
        return Answer(otherwise)
