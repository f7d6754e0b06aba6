"""`make soak`: the tests of docs/internals/trust.md on many seeds. Needs tests/ on the path."""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import count, islice, repeat

from trust.compare import compare_environment, compare_seed, compare_std
from trust.edits import try_edits
from trust.fuzz import FUZZERS, fuzz
from trust.harpo.soak import soak_harpo
from trust.laws import LAWS, try_laws_on_seed
from trust.memories import COMPARISONS
from trust.model import FAIRNESS
from trust.simulators import compare_simulators

ENGINES = ("explicit", "abc", "induction", "random", "spin", "spin-processes")
VERDICTS = ("holds", "violated", "unknown")


def _compare(seed, engine):
    """Unless one engine is asked for, the slow ones get few programs, and SPIN few checks of each.

    The periods are odd, so that each engine gets both sorts of program.
    """
    compare = {0: compare_environment, 1: compare_environment, 2: compare_std}.get(
        seed % 7, compare_seed
    )
    if engine:
        return compare(seed, engine)
    if seed % 101 == 1:
        return compare(seed, "spin-processes", limit=4)
    if seed % 11 == 3:
        return compare(seed, "induction")
    if seed % 13 == 4:
        return compare(seed, "random", limit=8)
    if seed % 31 == 2:
        return compare(seed, "spin", limit=4)
    return compare(seed, "abc" if seed % 9 == 0 else "explicit")


def table(comparisons):
    """The one in docs/internals/trust.md."""
    counts, levels = (
        Counter((e.engine, e.fairness, e.verdict) for e in comparisons),
        ("-", *FAIRNESS),
    )
    rows = [["Engine", "Safety and covers", *(f"`{level}`" for level in FAIRNESS), "All"]]
    rows.append(["---"] * len(rows[0]))
    for engine, total in Counter(each.engine for each in comparisons).most_common():
        cells = (" / ".join(f"{counts[engine, level, v]:,}" for v in VERDICTS) for level in levels)
        rows.append([f"`{engine}`", *cells, f"{total:,}"])
    return "\n".join(
        [f"Each cell is {' / '.join(VERDICTS)}.", *(f"| {' | '.join(r)} |" for r in rows)]
    )


def _gather(batches):
    """Joins them, and prints each fault as it comes."""
    done = []
    for batch in batches:
        done += batch
        for each in batch:
            if each.fault:
                print(each.fault, flush=True)
    return done


def soak_parsers(pool, first_seed, mutants):
    seeds, total = range(first_seed, first_seed + mutants), 0
    outcomes = pool.map(fuzz, FUZZERS, repeat(seeds))
    for name, (codes, faults) in zip(FUZZERS, outcomes, strict=True):
        summary = f"{name}: {mutants} mutants, {codes[2]} refused, {len(faults)} faults"
        print(*faults, summary, sep="\n", flush=True)
        total += len(faults)
    return total


def soak_laws(pool, first_seed, programs, engine):
    seeds = range(first_seed, first_seed + programs)
    trials = _gather(pool.map(try_laws_on_seed, seeds, repeat(engine or "explicit")))
    for law in LAWS:
        faults = [bool(each.fault) for each in trials if each.law == law]
        print(f"{law}: {len(faults)} trials on {programs} programs, {sum(faults)} faults")
    return sum(bool(each.fault) for each in trials)


def soak_simulators(pool, first_seed, programs):
    seeds = range(first_seed, first_seed + programs)
    trials = _gather(pool.map(compare_simulators, seeds, (seed % 5 == 0 for seed in seeds)))
    faults = sum(bool(each.fault) for each in trials)
    print(f"C against Python: {len(trials)} runs of {programs} programs, {faults} faults")
    return faults


def soak_cache(pool, first_seed, programs):
    trials = _gather(pool.map(try_edits, range(first_seed, first_seed + programs)))
    faults, reused = sum(bool(each.fault) for each in trials), sum(each.cached for each in trials)
    print(f"cache: {len(trials)} verdicts on {programs} programs, {reused} reused, {faults} faults")
    return faults


def _compare_memories(seed):
    faults = 0
    for each in COMPARISONS:
        try:
            each(seed)
        except AssertionError:
            print(f"{each.__name__}({seed}) fails", flush=True)
            faults += 1
    return faults


def soak_memories(pool, first_seed, programs):
    faults = sum(pool.map(_compare_memories, range(first_seed, first_seed + programs)))
    print(f"memories: {programs} programs, {faults} faults")
    return faults


def soak_verdicts(pool, first_seed, wanted, engine):
    seeds, done, programs = count(first_seed), [], 0
    while len(done) < wanted:
        # A program gives about 25 verdicts. Large batches keep all cores busy.
        size = min(200, (wanted - len(done)) // 25 + 2)
        done += _gather(pool.map(_compare, islice(seeds, size), repeat(engine)))
        programs += size
        print(f"{len(done)} verdicts on {programs} programs", file=sys.stderr, flush=True)
    faults, marks = sum(bool(each.fault) for each in done), Counter(each.vacuous for each in done)
    print(table(done))
    kinds = Counter(each.kind for each in done).most_common()
    print("by kind:", ", ".join(f"{kind} {number}" for kind, number in kinds))
    print(f"{sum(each.delicate for each in done)} verdicts depend on the level of fairness")
    print(f"{sum(each.measured for each in done)} shortest runs were measured")
    print(f"{marks[True]} proofs had to be marked vacuous, and {marks[False]} had not to be")
    print(f"{faults} of {len(done)} verdicts on {programs} programs disagree", flush=True)
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--verdicts", type=int, default=20_000, help="against the naive checker")
    parser.add_argument("--laws", type=int, default=60, help="programs for the metamorphic tests")
    parser.add_argument("--harpo", type=int, default=40, help="programs for the interpreter")
    parser.add_argument("--simulators", type=int, default=200, help="programs, in C and Python")
    parser.add_argument("--memories", type=int, default=200, help="programs with long vectors")
    parser.add_argument("--edited", type=int, default=20, help="programs for the cache")
    parser.add_argument("--mutants", type=int, default=1000, help="for each fuzzer")
    parser.add_argument("--engine", choices=ENGINES, help="the one engine to use, if not a mix")
    options = parser.parse_args()
    parts = [
        (soak_parsers, options.mutants),
        (soak_harpo, options.harpo),
        (soak_simulators, options.simulators),
        (soak_memories, options.memories),
        (soak_cache, options.edited),
        (soak_laws, options.laws, options.engine),
        (soak_verdicts, options.verdicts, options.engine),
    ]
    faults, start = 0, time.monotonic()
    with ProcessPoolExecutor() as pool:
        for part, size, *more in parts:
            if size:
                faults += part(pool, options.first_seed, size, *more)
                print(f"{faults} faults after {time.monotonic() - start:.0f} s\n", flush=True)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
