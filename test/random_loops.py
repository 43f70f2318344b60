#!/usr/bin/env python3
"""Hold specc against Clang on seeded programs, each with one loop under test.

Declarations, attributes, pragmas, dependences and library state are combined at random around and
inside that loop. Every program must behave like its sequential build, and in most the loop must
run in parallel.
"""

import argparse
import re
import shlex
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from generator import FEATURES
from generator.feature import compose
from generator.trial import run_trial

# For each kind of tracking, features that go wrong without it.
NEED_TRACKING = {"read": ["aliasing"], "write": ["aliasing"], "add_4": ["integer_sum"]}


def feature_names(text):
    names = text.split(",")
    if unknown := [name for name in names if name not in FEATURES]:
        raise argparse.ArgumentTypeError(f"no feature is called '{unknown[0]}'; see --list")
    return names


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specc", nargs="?",
                        help="the compiler, or 'print' to show the first program")
    parser.add_argument("first", nargs="?", type=int, default=0, help="seed")
    parser.add_argument("count", nargs="?", type=int, default=1)
    parser.add_argument("--list", action="store_true", help="name the features, and stop")
    parser.add_argument("--only", type=feature_names, default=[], metavar="A,B",
                        help="draw from these features alone")
    parser.add_argument("--exclude", type=feature_names, default=[], metavar="A,B",
                        help="take these features out of the programs that were drawn")
    parser.add_argument("--reduce", action="store_true",
                        help="exclude from a failing program each feature that it fails without")
    parser.add_argument("--keep-going", action="store_true", help="do not stop at a failure")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--flags", default="", help="for both compilers")
    parser.add_argument("--specc-flags", default="")
    parser.add_argument("--timeout", type=float, default=20, help="seconds for each run")
    parser.add_argument("--without", choices=NEED_TRACKING,
                        help="turn this tracking off, and succeed only if a result is then wrong")
    options = parser.parse_args()
    if not options.specc and not options.list:
        parser.error("name the compiler")
    if options.count < 1 or options.jobs < 1:
        parser.error("the count and --jobs must be at least 1")
    options.only = options.only or NEED_TRACKING.get(options.without, [])
    return options


def list_features():
    families = {}
    for feature in FEATURES.values():
        families.setdefault(feature.add_to.__module__.rpartition(".")[2], []).append(feature.name)
    for family, names in families.items():
        print(f"{family}: {' '.join(names)}")


def generate(seed, options, excluded):
    return compose(seed, [FEATURES[name] for name in options.only or FEATURES], excluded)


def attempt(seed, options, excluded):
    with tempfile.TemporaryDirectory() as folder:
        return run_trial(seed, generate(seed, options, excluded), Path(folder), options)


def examine(seed, options):
    """Returns the outcome, and the features that were excluded for it."""
    excluded = options.exclude
    outcome = attempt(seed, options, excluded)
    if outcome.failure and options.reduce:
        for name in dict.fromkeys(generate(seed, options, excluded).features):
            smaller = attempt(seed, options, [*excluded, name])
            if smaller.failure:
                outcome, excluded = smaller, [*excluded, name]
    return outcome, excluded


def report_failure(seed, failure, options, excluded):
    program = generate(seed, options, excluded)
    with tempfile.NamedTemporaryFile("w", prefix=f"random-loops-{seed}-", suffix=".c",
                                     delete=False) as kept:
        kept.write(program.source())
    given = {"only": ",".join(options.only), "exclude": ",".join(excluded), "flags": options.flags,
             "specc-flags": options.specc_flags, "timeout": f"{options.timeout:g}"}
    command = [sys.argv[0], options.specc, str(seed), "1",
               *(f"--{name}={value}" for name, value in given.items() if value)]
    print(f"seed {seed}: {failure}\n  features: {' '.join(program.features)}\n"
          f"  program: {kept.name}\n  repeat: {shlex.join(command)}", flush=True)


def run_seeds(options):
    """Returns the outcome of each seed."""
    seeds, outcomes = range(options.first, options.first + options.count), {}
    pool, rejected = ThreadPoolExecutor(options.jobs), 0
    try:
        for seed, (outcome, excluded) in zip(seeds, pool.map(lambda s: examine(s, options), seeds)):
            # A few combinations of features are not valid C.
            if (outcome.failure or "").startswith("clang build failed") and rejected < 1 + options.count // 100:
                rejected += 1
                print(f"seed {seed} is left out: {outcome.failure}", flush=True)
                continue
            outcomes[seed] = outcome
            if outcome.failure and not options.without:
                report_failure(seed, outcome.failure, options, excluded)
                if not options.keep_going:
                    break
    finally:
        pool.shutdown(cancel_futures=True)
    return outcomes


def summarize(outcomes):
    """Returns whether all were identical, and most of them parallel."""
    identical = sum(not outcome.failure for outcome in outcomes.values())
    sequential = defaultdict(list)
    for seed, outcome in outcomes.items():
        if outcome.why_sequential:
            sequential[outcome.why_sequential].append(seed)
    parallel = identical - sum(map(len, sequential.values()))
    print(f"{len(outcomes)} programs, {identical} identical, {parallel} of them parallel")
    for reason, seeds in sorted(sequential.items(), key=lambda entry: -len(entry[1])):
        print(f"{len(seeds):6} {reason} (as in seed {', '.join(map(str, seeds[:3]))})")
    return identical == len(outcomes) and 2 * parallel > len(outcomes)


def main():
    options = parse_options()
    if options.list:
        list_features()
        return 0
    if options.specc == "print":
        print(generate(options.first, options, options.exclude).source(), end="")
        return 0
    outcomes = run_seeds(options)
    passed = summarize(outcomes)
    if options.without:
        passed = any(re.search("wrong .*stdout", each.failure or "") for each in outcomes.values())
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
