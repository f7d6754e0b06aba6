"""`make soak`: thousands of verdicts against the naive checker. Run it with tests/ on the path."""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import count, islice, repeat

from trust.compare import compare_seed
from trust.fuzz import FUZZERS, fuzz


def engine_for(seed):
    return "spin-processes" if seed % 100 == 1 else "spin" if seed % 14 == 0 else "abc"


def _compare(seed):
    return compare_seed(seed, engine_for(seed))


def table(comparisons):
    counts = Counter(each[:4] for each in comparisons)
    verdicts = ("holds", "violated", "unknown")
    lines = [f"{'engine':16}{'fairness':10}{'kind':11}" + "".join(f"{v:>10}" for v in verdicts)]
    for row in sorted({key[:3] for key in counts}):
        numbers = "".join(f"{counts[*row, verdict]:10}" for verdict in verdicts)
        lines.append("{:16}{:10}{:11}".format(*row) + numbers)
    return "\n".join(lines)


def soak_parsers(pool, first_seed, mutants):
    seeds, total = range(first_seed, first_seed + mutants), 0
    outcomes = pool.map(fuzz, FUZZERS, repeat(seeds))
    for name, (codes, faults) in zip(FUZZERS, outcomes, strict=True):
        summary = f"{name}: {mutants} mutants, {codes[2]} refused, {len(faults)} faults"
        print(*faults, summary, sep="\n", flush=True)
        total += len(faults)
    return total


def soak_verdicts(pool, first_seed, wanted):
    seeds, done, programs = count(first_seed), [], 0
    while len(done) < wanted:
        for comparisons in pool.map(_compare, islice(seeds, 50)):
            done += comparisons
            programs += 1
            for each in comparisons:
                if each.fault:
                    print(each.fault, flush=True)
        print(f"{len(done)} verdicts on {programs} programs", file=sys.stderr, flush=True)
    faults = sum(bool(each.fault) for each in done)
    print(table(done))
    print(f"{sum(each.delicate for each in done)} verdicts depend on the level of fairness")
    print(f"{sum(each.measured for each in done)} shortest runs were measured")
    print(f"{faults} of {len(done)} verdicts disagree")
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verdicts", type=int, default=5000)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--mutants", type=int, default=1000, help="for each fuzzer")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        faults = soak_parsers(pool, options.first_seed, options.mutants)
        faults += soak_verdicts(pool, options.first_seed, options.verdicts)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
